/* A watch as a recording stores it: whole, so that it needs no catalog to be shown again. */
#ifndef PMTOP_SESSION_STORED_WATCH_JSON_H
#define PMTOP_SESSION_STORED_WATCH_JSON_H

#include "stats/watch.h"

json_t *watch_to_json(const struct watch *watch);

/* It has `counters` if it is available. NULL when the JSON is wrong. */
struct watch *watch_from_json(const json_t *json, struct error *err);

#endif
