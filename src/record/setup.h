/* What a file's frames mean at some point in it. docs/recording.md describes the JSON. */
#ifndef PMTOP_RECORD_SETUP_H
#define PMTOP_RECORD_SETUP_H

#include "base/file.h"
#include "base/json.h"
#include "stats/frame.h"

#define RECORDING_FORMAT "pmtop-recording"

enum {
    RECORDING_VERSION = 1,
    RECORDING_LINE_LIMIT = 64 * MIB,
    RECORDING_PLACE_LIMIT = 65536,
    RECORDING_COUNTER_LIMIT = 16384,
    RECORDING_READING_LIMIT = 2 * MIB /* counters times places */
};

/* The JSON values never change; a new one takes the place of the old. */
struct setup {
    json_t *target; /* a new one means new places and counters */
    json_t *selection, *guests;
    uint32_t interval_ms; /* 0 for one total */
    VEC(struct aggr_id) aggr_ids;
};

/* Replaces what a zeroed or filled `copy` holds. */
void setup_copy(struct setup *copy, const struct setup *setup);
void setup_free(struct setup *setup);

/* Releases `*slot`, and takes over `value`. */
void setup_replace(json_t **slot, json_t *value);

extern const char *const place_kind_names[AGGR_NODE + 1];
extern const char *const owner_kind_names[TASK_UNATTRIBUTED + 1];

#endif
