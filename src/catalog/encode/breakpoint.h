/* Hardware breakpoints, as perf spells them: mem:ADDRESS[/LENGTH][:ACCESS][:MODIFIERS]. */
#ifndef PMTOP_CATALOG_ENCODE_BREAKPOINT_H
#define PMTOP_CATALOG_ENCODE_BREAKPOINT_H

#include "catalog/encode/request.h"

bool breakpoint_is_spec(const char *spec);

/* Never RESOLVE_UNKNOWN. */
enum resolution breakpoint_resolve(struct event_request *request, const char *spec);

#endif
