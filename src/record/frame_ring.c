#include "record/frame_ring.h"

#include "record/frame_write.h"

static struct held_frame *slot_at(const struct frame_ring *ring, size_t index)
{
    return &ring->frames[(ring->oldest + index) % ring->most_frames];
}

static size_t size_of(const struct held_frame *held)
{
    return held->line.capacity + held->header.aggr_ids.capacity * sizeof(struct aggr_id);
}

static struct held_frame *take_oldest(struct frame_ring *ring)
{
    struct held_frame *held = slot_at(ring, 0);
    ring->bytes -= size_of(held);
    ring->oldest = (ring->oldest + 1) % ring->most_frames;
    ring->count--;
    return held;
}

static void free_frame(struct held_frame *held)
{
    record_header_free(&held->header);
    strbuf_free(&held->line);
}

void frame_ring_add(struct frame_ring *ring, uint64_t number, const struct record_header *header,
                    const struct frame *frame)
{
    if (!ring->most_frames)
        return;
    if (!ring->frames)
        ring->frames = mem_array(ring->most_frames, sizeof(*ring->frames));
    struct held_frame *held = slot_at(ring, ring->count);
    if (ring->count == ring->most_frames || (ring->count && ring->bytes >= ring->most_bytes)) {
        struct held_frame *oldest = take_oldest(ring);
        const struct held_frame reused = *oldest;
        *oldest = (struct held_frame){0};
        *held = reused;
    }
    held->number = number;
    record_header_copy(&held->header, header);
    strbuf_truncate(&held->line, 0);
    frame_write(&held->line, frame, NULL, false);
    while (ring->count && ring->bytes >= ring->most_bytes)
        free_frame(take_oldest(ring));
    ring->bytes += size_of(held);
    ring->count++;
}

const struct held_frame *frame_ring_at(const struct frame_ring *ring, size_t index)
{
    return slot_at(ring, index);
}

void frame_ring_free(struct frame_ring *ring)
{
    while (ring->count)
        free_frame(take_oldest(ring));
    free(ring->frames);
    ring->frames = NULL;
}
