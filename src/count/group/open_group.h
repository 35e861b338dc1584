/* A planned group's instances: laying them out, opening and closing them. For the worker. */
#ifndef PMTOP_COUNT_GROUP_OPEN_GROUP_H
#define PMTOP_COUNT_GROUP_OPEN_GROUP_H

#include "count/engine.h"

/* How often groups are opened on threads that keep changing meanwhile. */
enum {
    SCAN_ATTEMPTS = 3
};

struct group *group_create(enum group_kind kind, const struct pmu *pmu);
void group_add_part(struct group *group, struct part *part);

/* Closes what is open. */
void group_destroy(struct engine *engine, struct group *group);

/* Whether its sites are CPUs, which can go offline under it. */
bool group_is_on_cpus(const struct engine *engine, const struct group *group);

/* Adds unopened instances: for each of `threads` unless the group is on CPUs. */
void group_lay_out(const struct engine *engine, const struct group *group,
                   const struct sites *threads, struct instances *out);

struct instance instance_at(const struct engine *engine, const struct group *group,
                            struct site site);

/* Opens it, switched off. Slots that fail say why; with an offline CPU nothing is open;
 * for a thread that has gone no slots are left. */
void instance_open(struct engine *engine, const struct group *group, struct instance *instance);

/* With the lock held. */
void instance_switch_on(struct engine *engine, struct instance *instance);

/* Adds parts to a software group that is counting on CPUs, without stopping it. */
void group_extend(struct engine *engine, struct group *group, const struct parts *parts);

/* Closes the slots that have lost their part, or at least switches them off. Not the leader. */
void group_shed(struct engine *engine, struct group *group);

void instance_close(struct engine *engine, struct instance *instance);
void instances_close(struct engine *engine, struct instances *instances);

#endif
