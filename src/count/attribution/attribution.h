/* Giving counts to the tasks that caused them.
 *
 * On each CPU, a group led by the context-switch event writes all its values into a ring at every
 * switch. The difference between two samples is one task's time slice, and is added to that task's
 * row. The rings are drained whenever they fill. After each pass of reads they are also flushed:
 * samples are taken up to the values read and no further, and what was counted since the last
 * switch goes to the task that is still running. So the rows add up to the values read.
 *
 * On CPUs and cgroups that group also gives the totals, and what no task accounts for is
 * unattributed. A target's tasks are picked out of the switches of all CPUs. Their software events
 * go on counting in the tasks' own groups as well. Their hardware events cannot, as the pinned
 * group holds the counters, so those totals are the sum of the rows. */
#ifndef PMTOP_COUNT_ATTRIBUTION_ATTRIBUTION_H
#define PMTOP_COUNT_ATTRIBUTION_ATTRIBUTION_H

#include "count/attribution/time_slice.h"
#include "count/group/plan.h"
#include "count/target/live.h"

/* Attribution that no view has asked for. A process that runs a setuid program loses its inherited
 * counters, and only attribution can still count it. That would start too late if it waited for
 * one, so it runs from the start, for as long as it costs little. */
struct standby {
    enum attribution_level level;
    bool is_off;       /* until such a program has been seen */
    uint64_t start_ns; /* of counting; 0 before that */
};

/* Others may read it, under the lock or as the worker. */
struct attribution {
    struct live_target *target;
    struct group_set *set;
    bool runs;       /* context switches are being read */
    bool wanted;     /* frames have tasks */
    bool began_late; /* in this interval, most of which might then be unattributed */
    struct standby standby;
    struct slicer slicer;
};

void attribution_init(struct attribution *attribution, struct live_target *target);
void attribution_free(struct attribution *attribution);

/* For the worker, without the lock. Returns whether the groups have to change with the standby. */
bool attribution_update_standby(struct attribution *attribution);

/* What has to be read at context switches, for the standby and for frames with tasks. */
enum attribution_level attribution_level_for(const struct attribution *attribution, bool wanted);

/* Before a group with hardware events goes: the tasks' own groups take those totals back while the
 * switches are still being read. */
void attribution_give_back_hardware(struct attribution *attribution);

/* Before its group is first opened. */
void attribution_start(struct attribution *attribution);

/* After each change of groups. It ends unless it `runs`. */
void attribution_adopt(struct attribution *attribution, bool runs, bool wanted);

/* The rest need the lock. Whether attribution_update_standby() has something to do. */
bool attribution_standby_is_due(const struct attribution *attribution);

/* Empties the rings between ticks, the side band's too. */
void attribution_drain(struct attribution *attribution);

/* Before the read that ends an interval. A task may have changed its cgroup since it came on its
 * CPU, and only a sample tells. This releases the lock while it waits for those, for 2 ms at most.
 */
void attribution_sample_running(struct attribution *attribution);

/* group_set_read(), and a flush. While attribution may run, every pass is made through this. */
void attribution_read_groups(struct attribution *attribution);

/* After group_set_read_one(). */
void attribution_flush_one(struct attribution *attribution, struct open_group *open);

/* Fills the column's `task_counts`, for a frame whose tasks are the slicer's rows. */
void attribution_share_out(const struct frame *frame, const struct counter *counter,
                           struct column *column);

void attribution_begin_interval(struct attribution *attribution);

#endif
