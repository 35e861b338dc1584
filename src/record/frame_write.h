/* Frames and aggregation ids as a recording spells them, without allocating. */
#ifndef PMTOP_RECORD_FRAME_WRITE_H
#define PMTOP_RECORD_FRAME_WRITE_H

#include "record/header.h"

/* A whole line. */
void frame_write(struct strbuf *out, const struct frame *frame);

void frame_write_aggr(struct strbuf *out, const struct aggr_id *aggr, size_t index);

#endif
