/* The events that are read from the kernel's accounts of CPU time and have no perf counter. They
 * never reach the worker: the poller adds their columns to each frame. */
#ifndef PMTOP_COUNT_CPU_ACCOUNTS_H
#define PMTOP_COUNT_CPU_ACCOUNTS_H

#include "count/scope.h"
#include "event/cpu_account.h"
#include "machine/cpu_times.h"
#include "stats/frame_store.h"

struct cpu_account {
    struct cpu_times before, now;
    bool was_online, is_online;
};

struct cpu_accounts {
    const struct reader *reader;

    /* A user's processes are counted on no CPU in particular, so the frames get aggregation ids
     * for the CPUs after theirs. Otherwise these are the frames' own. Empty where the target has
     * no use for the accounts. */
    struct aggr_ids cpus;
    bool follow_processes;

    /* The caller's. The poller reads `ids`, which are 0 for an account that is not wanted. */
    _Atomic uint32_t ids[CPU_ACCOUNT_COUNT];
    unsigned users[CPU_ACCOUNT_COUNT];

    /* The poller's. */
    struct cpu_account *by_cpu; /* as `cpus` */
    bool has_read;              /* at the start of this interval */
    int fd;
    struct strbuf text;
};

void cpu_accounts_init(struct cpu_accounts *accounts, const struct scope *scope);
void cpu_accounts_free(struct cpu_accounts *accounts);

/* Returns the account's counter id, which is the next after `*last_id` if it has none yet. */
uint32_t cpu_accounts_add(struct cpu_accounts *accounts, enum cpu_account_kind kind,
                          uint32_t *last_id);

/* Does nothing for another counter's id. */
void cpu_accounts_remove(struct cpu_accounts *accounts, uint32_t id);

/* At the start of the first interval. */
void cpu_accounts_start(struct cpu_accounts *accounts);

/* At the end of each: completes the frame. An account has a column from its first whole interval.
 */
void cpu_accounts_finish_frame(struct cpu_accounts *accounts, struct frame_store *store);

#endif
