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
void instance_open(struct opener *opener, const struct group *group, struct instance *instance);

/* This one needs the lock. */
void instance_switch_on(struct opener *opener, struct instance *instance);

/* These two change a group that is counting, and take the lock for each change. The first adds
 * members to a software group on CPUs. The second closes the members whose counter has gone, or at
 * least switches them off; not the leader. */
void group_extend(struct opener *opener, struct group *group, const struct parts *parts,
                  pthread_mutex_t *lock);
void group_shed(struct opener *opener, struct group *group, pthread_mutex_t *lock);

void instance_close(struct opener *opener, struct instance *instance);
void instances_close(struct opener *opener, struct instances *instances);
void group_destroy(struct opener *opener, struct group *group);

#endif
