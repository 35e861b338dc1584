/* -e, -M and -s made into a selection. */
#ifndef PMTOP_CLI_OPTIONS_REQUESTS_H
#define PMTOP_CLI_OPTIONS_REQUESTS_H

#include "cli/options/options.h"
#include "session/selection.h"

/* Adds them in the order given, or the set `fallback` (may be NULL) if there are none. `*last_set`
 * must be zeroed, and becomes the last set loaded, for the caller to free. */
bool requests_apply(const struct options *options, const char *fallback,
                    struct selection *selection, struct set *last_set, struct error *err);

#endif
