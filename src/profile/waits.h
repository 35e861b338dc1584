/* Off-CPU time: a thread's stack is sampled as it leaves a CPU, and charged until it is back. */
#ifndef PMTOP_PROFILE_WAITS_H
#define PMTOP_PROFILE_WAITS_H

#include "profile/stacks.h"

/* Set `stacks` in a zeroed one. */
struct waits {
    struct stacks *stacks;
    bool lacks_stacks; /* this user gets the switches, and no samples */
    VEC(struct thread_wait) threads;
    struct index by_tid;
};

/* For a thread that was asleep before the first record. */
void waits_add_sleeper(struct waits *waits, pid_t pid, pid_t tid, uint64_t time_ns);

void waits_sample(struct waits *waits, const struct sample *sample);
void waits_switch(struct waits *waits, const struct record_trailer *origin, uint16_t misc);
void waits_fork(struct waits *waits, pid_t tid);
void waits_exit(struct waits *waits, pid_t tid);

/* After records were lost: any wait may have ended unseen, so the rest of each is [lost]. */
void waits_doubt(struct waits *waits);

/* Charges the waits that have not ended, up to this time, and forgets the threads that are gone. */
void waits_flush(struct waits *waits, uint64_t time_ns);

void waits_free(struct waits *waits);

#endif
