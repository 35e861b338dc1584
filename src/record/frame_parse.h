/* Reads the lines of a recording. */
#ifndef PMTOP_RECORD_FRAME_PARSE_H
#define PMTOP_RECORD_FRAME_PARSE_H

#include "record/header.h"
#include "stats/frame_store.h"

/* Applies a line's changes to the header. If it is a frame, `*is_frame` is set and the store
 * holds it, pointing into the line and the header. Keys that are not known are passed over. */
bool frame_parse(char *line, struct record_header *header, struct frame_store *store,
                 bool *is_frame, struct error *err);

#endif
