#include "profile/waits.h"

#include <errno.h>
#include <signal.h>

enum thread_state {
    THREAD_RUNNING,
    THREAD_LEAVING, /* sampled, and the record of its switch comes next */
    THREAD_WAITING,
    THREAD_EXITED, /* it leaves its CPU once more, and that is no wait */
};

struct thread_wait {
    pid_t pid, tid;
    enum thread_state state;
    bool was_gone; /* at the last flush; its records may have lagged behind */
    uint64_t since_ns;
    struct placed_sample place;
};

static struct thread_wait *thread_of(struct waits *waits, pid_t tid)
{
    size_t at = waits->threads.count;
    if (!index_find(&waits->by_tid, (uint64_t)tid, &at)) {
        index_add(&waits->by_tid, (uint64_t)tid, at);
        vec_add(&waits->threads)->tid = tid;
    }
    return &waits->threads.items[at];
}

static void charge(struct waits *waits, struct thread_wait *thread, uint64_t time_ns)
{
    if (thread->state != THREAD_WAITING || time_ns <= thread->since_ns)
        return;
    stacks_charge(waits->stacks, &thread->place,
                  &(struct amount){.weight = time_ns - thread->since_ns});
    thread->since_ns = time_ns;
}

static struct placed_sample place_in_gap(struct waits *waits, pid_t pid, pid_t tid,
                                         const char *name, const char *remark)
{
    const uint32_t gap = profile_gap(waits->stacks->profile, name, remark);
    return (struct placed_sample){.stack = stacks_under_process(waits->stacks, pid, tid, gap)};
}

static struct placed_sample place_as_lost(struct waits *waits, const struct thread_wait *thread)
{
    return place_in_gap(
        waits, thread->pid, thread->tid, "[lost]",
        "Waits whose stack or end was lost. The threads may have run for a part of this time.");
}

void waits_add_sleeper(struct waits *waits, pid_t pid, pid_t tid, uint64_t time_ns)
{
    const struct placed_sample place = place_in_gap(
        waits, pid, tid, "[unsampled]",
        "Threads that were already waiting at the start, so their stacks are not known.");
    *thread_of(waits, tid) = (struct thread_wait){pid, tid, THREAD_WAITING, false, time_ns, place};
}

void waits_sample(struct waits *waits, const struct sample *sample)
{
    if (sample->tid <= 0)
        return;
    struct thread_wait *thread = thread_of(waits, sample->tid);
    if (thread->state == THREAD_EXITED)
        return;
    thread->place = stacks_place(waits->stacks, sample);
    thread->state = THREAD_LEAVING;
}

static void leave(struct waits *waits, struct thread_wait *thread, pid_t pid, bool preempted)
{
    struct profile *profile = waits->stacks->profile;
    const bool has_stack = thread->state == THREAD_LEAVING;
    thread->pid = pid;
    if (preempted) {
        static const char name[] = "[preempted]";
        static const char remark[] = "Threads that were ready to run, and waited for a CPU.";
        thread->place =
            has_stack
                ? (struct placed_sample){.stack = profile_stack(profile, thread->place.stack,
                                                                profile_gap(profile, name, remark))}
                : place_in_gap(waits, pid, thread->tid, name, remark);
    } else if (!has_stack && waits->lacks_stacks) {
        thread->place = place_in_gap(waits, pid, thread->tid, "[kernel]",
                                     "Waits, whose stacks you may not sample; use sudo.");
    } else if (!has_stack) {
        thread->place = place_as_lost(waits, thread);
    }
    profile->stacks.items[thread->place.stack].self.samples++;
}

void waits_switch(struct waits *waits, const struct record_trailer *origin, uint16_t misc)
{
    if ((pid_t)origin->task.tid <= 0)
        return;
    struct thread_wait *thread = thread_of(waits, (pid_t)origin->task.tid);
    if (thread->state == THREAD_EXITED)
        return;
    if (misc & PERF_RECORD_MISC_SWITCH_OUT) {
        leave(waits, thread, (pid_t)origin->task.pid, misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
        thread->state = THREAD_WAITING;
        thread->since_ns = origin->time_ns;
    } else {
        charge(waits, thread, origin->time_ns);
        thread->state = THREAD_RUNNING;
    }
}

void waits_fork(struct waits *waits, pid_t tid)
{
    *thread_of(waits, tid) = (struct thread_wait){.tid = tid};
}

void waits_exit(struct waits *waits, pid_t tid)
{
    thread_of(waits, tid)->state = THREAD_EXITED;
}

void waits_doubt(struct waits *waits)
{
    vec_each(thread, &waits->threads) {
        if (thread->state == THREAD_WAITING)
            thread->place = place_as_lost(waits, thread);
        else if (thread->state == THREAD_LEAVING)
            thread->state = THREAD_RUNNING;
    }
}

void waits_flush(struct waits *waits, uint64_t time_ns)
{
    size_t kept = 0;
    index_clear(&waits->by_tid);
    vec_each(thread, &waits->threads) {
        const bool is_gone = kill(thread->tid, 0) != 0 && errno == ESRCH;
        if (is_gone && thread->was_gone)
            continue;
        thread->was_gone = is_gone;
        if (!is_gone)
            charge(waits, thread, time_ns);
        index_add(&waits->by_tid, (uint64_t)thread->tid, kept);
        waits->threads.items[kept++] = *thread;
    }
    waits->threads.count = kept;
}

void waits_free(struct waits *waits)
{
    vec_free(&waits->threads);
    index_free(&waits->by_tid);
}
