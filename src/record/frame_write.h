/* Frames and aggregation ids as a recording spells them, without allocating. */
#ifndef PMTOP_RECORD_FRAME_WRITE_H
#define PMTOP_RECORD_FRAME_WRITE_H

#include "record/header.h"

/* A whole line. Tasks and processes that are in `spelled` become numbers, and with `keeps` the
 * next line may refer to these too. With NULL and false the line stands by itself. */
void frame_write(struct strbuf *out, const struct frame *frame, struct spelled *spelled,
                 bool keeps);

void frame_write_aggr(struct strbuf *out, const struct aggr_id *aggr, size_t index);

#endif
