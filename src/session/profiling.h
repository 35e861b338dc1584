/* From the name of an event to a profiler on a session's machine. */
#ifndef PMTOP_SESSION_PROFILING_H
#define PMTOP_SESSION_PROFILING_H

#include "profile/profiler.h"
#include "session/selection.h"

/* `choices` lists events that can be sampled. Those of one name, one for each core type, stand
 * together. */

/* Adds the watch's event, or its metric's inputs, as far as they can be sampled and are not there
 * yet. Gives the position of the first; false, with the reason, if it has none. */
bool profiling_add_watch(struct event_list *choices, const struct machine *machine,
                         const struct watch *watch, size_t *position, struct error *err);

/* The same for a name, as -e takes it. perf's modifiers for precision are passed over, since the
 * most precise sampling is always chosen. `*is_metric` may be NULL. */
bool profiling_add_name(struct event_list *choices, const struct machine *machine,
                        const struct selection *selection, const char *name, size_t *position,
                        bool *is_metric, struct error *err);

/* The same for cycles, or for cpu-clock where cycles cannot be sampled. */
bool profiling_add_default(struct event_list *choices, const struct machine *machine,
                           const struct selection *selection, size_t *position, struct error *err);

/* The position of the next name, or the list's length. */
size_t profiling_next(const struct event_list *choices, size_t position);

/* Makes the request one for the name at that position. */
void profiling_choose(const struct event_list *choices, size_t position,
                      struct profile_request *request);

#endif
