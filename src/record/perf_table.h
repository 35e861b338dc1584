/* The events and places that a log of perf's has named, and one interval's values of them. */
#ifndef PMTOP_RECORD_PERF_TABLE_H
#define PMTOP_RECORD_PERF_TABLE_H

#include "base/arena.h"
#include "base/strmap.h"
#include "machine/topology.h"
#include "record/frame_read.h"
#include "record/perf_row.h"

/* Set `topology` (or leave it NULL) in a zeroed one. Events and places are only ever added, each
 * with the time of its first row, so that the table serves any part of the log that it has seen. */
struct perf_table {
    const struct topology *topology;
    VEC(struct perf_event *) events;
    VEC(struct perf_place *) places;
    struct strmap events_by_name, places_by_scope;
    struct arena arena;

    uint64_t round, time_ns; /* of the interval being filled */
    bool by_thread;
    VEC(struct owner) threads;
    struct strmap threads_by_scope;
    struct arena thread_arena;
};

void perf_table_begin(struct perf_table *table, uint64_t time_ns);
bool perf_table_add(struct perf_table *table, const struct perf_row *row, struct error *err);

/* Whether every row of the earlier intervals has come in this one. */
bool perf_table_is_whole(const struct perf_table *table);

/* Makes the interval a frame, and brings the setup up to it. A duration of 0 is sought in the
 * rows, and stays 0 if they do not tell. */
void perf_table_finish(struct perf_table *table, uint64_t duration_ns, struct setup *setup,
                       struct frame_room *store);

void perf_table_free(struct perf_table *table);

#endif
