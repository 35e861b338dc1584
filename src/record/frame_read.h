/* Reads the lines of a recording. */
#ifndef PMTOP_RECORD_FRAME_READ_H
#define PMTOP_RECORD_FRAME_READ_H

#include "record/setup.h"

/* A frame with room of its own, which is used again for the next. A zeroed one is empty. */
struct frame_room {
    struct frame frame;
    VEC(struct column) columns;
    VEC(struct reading) readings;
    VEC(struct frame_task) owners;
    VEC(uint64_t) shares;
    VEC(size_t) share_counts; /* by column; SIZE_MAX for one without */
};

void frame_room_clear(struct frame_room *store);
void frame_room_free(struct frame_room *store);

/* Applies a line's changes to the setup. If it is a frame, `*is_frame` is set and the store
 * holds it, pointing into the line and the setup. Keys that are not known are passed over. */
bool frame_read(char *line, struct setup *setup, struct frame_room *store, bool *is_frame,
                struct error *err);

#endif
