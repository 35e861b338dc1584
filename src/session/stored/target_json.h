/* What a source counts, as a recording stores it. */
#ifndef PMTOP_SESSION_STORED_TARGET_JSON_H
#define PMTOP_SESSION_STORED_TARGET_JSON_H

#include "session/sources/source.h"

json_t *target_to_json(const struct frame_source *source);

/* The target's cgroup points into the JSON. */
void target_from_json(struct frame_source *source, const json_t *json);

#endif
