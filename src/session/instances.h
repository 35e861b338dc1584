/* An uncore watch taken apart into the instances of its PMU, such as memory channels. That is
 * possible where all its events are of one PMU and its formula does not count units. */
#ifndef PMTOP_SESSION_INSTANCES_H
#define PMTOP_SESSION_INSTANCES_H

#include "session/selection.h"

/* Puts a watch for each instance in the place of each such watch, before anything is counted. */
bool instances_replace_watches(struct selection *selection, struct error *err);

/* Gives the watch a row for each instance in each of the `sockets` that has it, and appends the
 * watches that count those rows to `counted`, which then owns them. */
void instances_add_rows(struct watch *watch, const struct grouping *sockets,
                        const struct topology *topology, struct watch_list *counted);

/* Whether a watch of the selection still has a row for this instance. */
bool instances_have_row(const struct selection *selection, const struct watch *instance);

#endif
