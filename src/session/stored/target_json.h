/* What a monitor counts, as a recording stores it. */
#ifndef PMTOP_SESSION_STORED_TARGET_JSON_H
#define PMTOP_SESSION_STORED_TARGET_JSON_H

#include "session/monitor.h"

json_t *target_to_json(const struct monitor *monitor);

/* The target's cgroup points into the JSON. */
void target_from_json(struct monitor *monitor, const json_t *json);

#endif
