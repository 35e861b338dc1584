/* What a file's frames mean at some point in it. docs/development/recording-format.md describes
 * the JSON. */
#ifndef PMTOP_RECORD_HEADER_H
#define PMTOP_RECORD_HEADER_H

#include "base/files/file.h"
#include "base/json.h"
#include "record/spelled.h"
#include "stats/frame.h"

#define RECORDING_FORMAT "pmtop-recording"
#define RECORDING_PROFILE_START "{\"profile\":"

enum {
    RECORDING_VERSION = 2,
    RECORDING_LINE_LIMIT = 64 * MIB,
    RECORDING_AGGR_ID_LIMIT = 65536,
    RECORDING_PROFILE_LIMIT = 65536,
    RECORDING_COUNTER_LIMIT = 16384,
    RECORDING_READING_LIMIT = 2 * MIB /* counters times aggregation ids */
};

/* The JSON values never change; a new one takes the place of the old. */
struct record_header {
    json_t *target; /* a new one means new aggregation ids and counters */
    json_t *selection, *view_watches;
    uint32_t interval_ms; /* 0 for one total */
    VEC(struct aggr_id) aggr_ids;
    struct spelled spelled;
};

/* Whether they have the very same JSON values and equal aggregation ids; `spelled` aside. */
bool record_header_equal(const struct record_header *a, const struct record_header *b);
void record_header_set_aggr_ids(struct record_header *header, const struct aggr_id *aggr_ids,
                                size_t count);

/* Replaces what a zeroed or filled `copy` holds. */
void record_header_copy(struct record_header *copy, const struct record_header *header);
void record_header_free(struct record_header *header);

/* Releases `*slot`, and takes over `value`. */
void record_header_replace(json_t **slot, json_t *value);

extern const char *const aggr_kind_names[AGGR_CGROUP + 1];
extern const char *const task_kind_names[TASK_UNATTRIBUTED + 1];

#endif
