/* The latest frames as a recording spells them, in bounded memory. */
#ifndef PMTOP_RECORD_FRAME_RING_H
#define PMTOP_RECORD_FRAME_RING_H

#include "record/header.h"

struct held_frame {
    uint64_t number;
    struct record_header header;
    struct strbuf line; /* stands by itself */
};

/* Set the two limits in a zeroed one. */
struct frame_ring {
    size_t most_frames, most_bytes;
    struct held_frame *frames;
    size_t oldest, count, bytes;
};

/* The oldest leave to make room. Once it is full, frames of the same size allocate nothing. */
void frame_ring_add(struct frame_ring *ring, uint64_t number, const struct record_header *header,
                    const struct frame *frame);

/* From 0 for the oldest, up to `count`. */
const struct held_frame *frame_ring_at(const struct frame_ring *ring, size_t index);

/* Leaves it empty, with its limits. */
void frame_ring_free(struct frame_ring *ring);

#endif
