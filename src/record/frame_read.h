/* Reads the lines of a recording. */
#ifndef PMTOP_RECORD_FRAME_READ_H
#define PMTOP_RECORD_FRAME_READ_H

#include "record/setup.h"
#include "stats/frame_store.h"

/* Applies a line's changes to the setup. If it is a frame, `*is_frame` is set and the store
 * holds it, pointing into the line and the setup. Keys that are not known are passed over. */
bool frame_read(char *line, struct setup *setup, struct frame_store *store, bool *is_frame,
                struct error *err);

#endif
