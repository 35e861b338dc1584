/* The events user_time and system_time. As in perf they come from the kernel's accounts: /proc/stat
 * for CPUs, /proc/PID/stat for processes, and what wait() tells of a COMMAND that has ended. */
#ifndef PMTOP_COUNT_TARGET_USED_TIME_H
#define PMTOP_COUNT_TARGET_USED_TIME_H

#include "count/scope.h"
#include "event/event.h"

/* Of one CPU or process. */
struct time_account {
    int id;
    int fd;           /* a process's stat file, or -1 */
    bool known;       /* `total` is from the latest read */
    bool has_ended;   /* and it will not grow */
    enum state state; /* of `grown` */
    struct mode_times total, grown;
};

struct used_time {
    const struct scope *scope;
    enum target_kind kind;
    VEC(struct time_account) accounts;
    struct mode_times earlier_children; /* of pmtop, before the COMMAND */
    int stat_fd;                        /* /proc/stat, or -1 */
    struct strbuf text;                 /* of that file */
    unsigned reads;                     /* in a row; it takes two to know what an interval used */
};

/* Opens nothing. The scope must be filled in, and outlive the times. */
void used_time_init(struct used_time *times, const struct scope *scope,
                    const struct target *target);

/* Takes a zeroed one too. */
void used_time_free(struct used_time *times);

/* At the start and at the end of each interval. Without `wanted` nothing is read. */
void used_time_read(struct used_time *times, bool wanted, bool target_has_ended);

/* Fills in a column, whose span is set, with what was used between the last two reads. */
void used_time_fill(const struct used_time *times, enum tool_event tool, struct column *column);

#endif
