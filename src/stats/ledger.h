/* Who caused the counts: each thread's share of the latest frame and of all so far. */
#ifndef PMTOP_STATS_LEDGER_H
#define PMTOP_STATS_LEDGER_H

#include "stats/sample.h"

/* Past this many threads, those that have been quiet longest become unattributed. */
enum {
    LEDGER_ACCOUNT_LIMIT = 16384
};

enum ledger_by {
    LEDGER_BY_PROCESS,
    LEDGER_BY_THREAD,
    LEDGER_BY_CGROUP,
    LEDGER_BY_COUNT
};

/* One thread under one name, the idle task, or what has no owner. */
struct account {
    enum task_kind kind;
    pid_t pid, tid;
    char comm[COMM_SIZE], process_comm[COMM_SIZE];
    char *cgroup; /* NULL when not known */
    uint64_t last_frame;
};

/* How far some counts can be trusted. */
struct ledger_state {
    enum state state;
    float coverage;
    uint32_t gaps; /* a hash of where and when counts are missing; 0 if none are */
};

/* One counter's counts over some frames. */
struct ledger_counts {
    uint64_t span_ns;
    bool lacks_span;           /* a log did not tell that of some frame, so `span_ns` is 0 */
    struct ledger_state whole; /* over all the places */
    bool lost_attribution;     /* any task may lack some counts */
    uint64_t *counts;          /* by account */

    /* By account, where each process is counted by itself and not on the CPUs; else NULL. */
    struct ledger_state *states;
};

struct ledger_column {
    uint32_t counter;
    uint64_t last_frame;
    char *unattributed_reason; /* set when there are no counts */
    struct ledger_counts latest, total;
};

/* The accounts of one process, thread or cgroup. */
struct ledger_row {
    const struct account *account; /* the one seen last, for its names; NULL in a row of all */
    const uint32_t *members;
    size_t member_count;
    bool lost_accounts; /* some of its counts may have become unattributed, past the limit */
};

/* A zeroed one is empty and takes every place. */
struct ledger {
    uint64_t frame_count;
    bool has_tasks;  /* the latest frame had them */
    bool overflowed; /* and more than there was room for */
    VEC(struct account) accounts;
    VEC(struct ledger_column) columns;
    VEC(size_t) aggr_ids; /* where set, only owners at these places are taken */
    uint32_t *table;      /* a hash table of account numbers */
    uint8_t *closed;      /* a bit for the hash of each row that lost an account; or NULL */
    VEC(uint32_t) order;  /* behind `rows` */
    VEC(struct ledger_row) rows;
};

/* Starts with the first frame that has owners. A later one without them is a gap in the totals. */
void ledger_add(struct ledger *ledger, const struct frame *frame);

/* Empties it, and from now on takes only these places; with a count of 0, all. */
void ledger_restart(struct ledger *ledger, const size_t *aggr_ids, size_t aggr_count);

/* NULL for a counter that the latest frame lacked. */
const struct ledger_column *ledger_find(const struct ledger *ledger, uint32_t counter);

/* Fills `rows`, by rising pid or cgroup, then idle and unattributed. With `only_latest`, only
 * for the accounts in the latest frame. They last until the ledger changes. */
void ledger_gather(struct ledger *ledger, enum ledger_by by, bool only_latest);

/* A row's part of a column, in the latest frame or in all. Two columns' parts cover the same places
 * and times if `*gaps` is the same for both. */
struct sample ledger_share(const struct ledger *ledger, const struct ledger_column *column,
                           const struct ledger_row *row, bool total, uint32_t *gaps);

/* Replaces what a zeroed or filled `copy` holds; its rows are to be gathered again. */
void ledger_copy(struct ledger *copy, const struct ledger *ledger);

void ledger_free(struct ledger *ledger);

#endif
