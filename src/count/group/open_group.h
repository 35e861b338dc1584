/* Opening, changing and closing a group on one CPU or thread. For the worker, without the lock. */
#ifndef PMTOP_COUNT_GROUP_OPEN_GROUP_H
#define PMTOP_COUNT_GROUP_OPEN_GROUP_H

#include <pthread.h>

#include "count/group/group.h"
#include "count/group/opener.h"

enum {
    SCAN_ATTEMPTS = 3, /* how often groups are opened on threads that keep changing meanwhile */
    FORK_WAITS = 20,   /* how often to wait_for_fork() before a read has failed */
};

/* Sleeps for a moment, so that a fork or an exit that keeps a group from being read can finish. */
void wait_for_fork(void);

/* Opens it, switched off. Events that fail say why. On an offline CPU nothing is open, and for a
 * thread that has gone no events are left. */
void open_group_open(struct opener *opener, const struct event_group *group,
                     struct open_group *open);

/* This one needs the lock. */
void open_group_enable(struct opener *opener, struct open_group *open);

/* These two change a group that is counting, and take the lock for each change. The first adds
 * members to a software group on CPUs. The second closes the members whose counter has gone, or at
 * least switches them off; not the leader. */
void group_extend(struct opener *opener, struct event_group *group,
                  const struct pmu_events *members, pthread_mutex_t *lock);
void group_shed(struct opener *opener, struct event_group *group, pthread_mutex_t *lock);

void open_group_close(struct opener *opener, struct open_group *open);
void open_groups_close(struct opener *opener, struct open_groups *open_groups);
void group_destroy(struct opener *opener, struct event_group *group);

#endif
