/* The objects that count one target, and the order in which they are called. Only the files at the
 * top of src/count see this; docs/development/engine.md describes the whole. */
#ifndef PMTOP_COUNT_ENGINE_H
#define PMTOP_COUNT_ENGINE_H

#include "count/interval.h"
#include "count/requested_events.h"

struct engine {
    struct scope scope;
    struct opener opener;
    struct counters counters;
    struct group_set set;
    struct pinning pinning;
    struct live_target target;
    struct attribution attribution;
    struct interval interval;
};

/* On a zeroed engine, which must not move afterwards. */
bool engine_init(struct engine *engine, const struct machine *machine, const struct target *target,
                 struct error *err);
void engine_free(struct engine *engine);

/* Begins the first interval, before there is a second thread. */
void engine_start(struct engine *engine);

/* For the worker: opens and closes until what is counted is what was requested. */
void engine_apply(struct engine *engine, const struct requested_events *requests);

/* For the worker, after a tick: splits starving groups, and follows CPUs and processes. */
void engine_maintain(struct engine *engine);

/* For the poller, between ticks: reads the rings, or looks for a cgroup or a CPU that has gone.
 * Both return whether engine_maintain() has something to do. */
bool engine_read_rings(struct engine *engine);
bool engine_inspect(struct engine *engine);

/* For the poller. */
bool engine_has_ended(struct engine *engine);

#endif
