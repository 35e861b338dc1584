/* The events and aggregation ids that a log of perf's has named, and one interval's values of them.
 */
#ifndef PMTOP_RECORD_PERF_STAT_TABLE_H
#define PMTOP_RECORD_PERF_STAT_TABLE_H

#include "base/containers/arena.h"
#include "base/containers/strmap.h"
#include "machine/topology.h"
#include "record/frame_parse.h"
#include "record/perf_stat/row.h"

/* How a row compares with an earlier one of its interval for the same event and aggregation id. */
enum perf_repeat {
    PERF_REPEAT_NONE,
    PERF_REPEAT_EQUAL,
    PERF_REPEAT_CLOSE,   /* as when one run counts an event in two groups */
    PERF_REPEAT_DISTANT, /* too far apart for that */
};

/* Set `topology` (or leave it NULL) in a zeroed one. Events and aggregation ids are only ever
 * added, each with the time of its first row, so that the table serves any part of the log that it
 * has seen. */
struct perf_table {
    const struct topology *topology;
    VEC(struct perf_event *) events;
    VEC(struct perf_aggr *) aggr_ids;
    struct strmap events_by_name, aggr_by_scope;
    struct arena arena;

    uint64_t round, time_ns; /* of the interval being filled */
    enum perf_repeat repeat; /* of the latest row */
    struct reading *latest;  /* its reading; NULL before the first of an interval */
    bool by_thread;
    bool may_lack_threads; /* for the caller to set, where lines are missing next to the interval */
    VEC(struct frame_task) threads;
    struct strmap threads_by_scope;
    struct arena thread_arena;
};

/* Rows added at time 0 are those that the first interval is expected to have. */
void perf_table_begin(struct perf_table *table, uint64_t time_ns);
bool perf_table_add(struct perf_table *table, const struct perf_row *row, struct error *err);

/* For a percentage that comes after its row. */
void perf_table_set_coverage(struct perf_table *table, const struct perf_row *row);

/* Whether every row of the interval before has come in this one. */
bool perf_table_is_whole(const struct perf_table *table, uint64_t previous_ns);

/* Whether every event has come more than once in an interval. */
bool perf_table_repeats_all(const struct perf_table *table);

/* Makes the interval a frame, and brings the header up to it. The duration is 0 if not known. */
void perf_table_finish(struct perf_table *table, uint64_t duration_ns, struct record_header *header,
                       struct frame_store *store);

void perf_table_free(struct perf_table *table);

#endif
