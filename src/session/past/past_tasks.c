#include "session/past/past_tasks.h"

#include "record/frame_parse.h"

void past_tasks_add(struct past_tasks *past, uint64_t number, const struct frame *frame,
                    size_t most_frames)
{
    if (!frame->has_tasks)
        return;
    if (!past->header.target) {
        past->header.target = json_object();
        past->ring =
            (struct frame_ring){.most_frames = most_frames, .most_bytes = PAST_TASKS_BYTES};
    }
    record_header_set_aggr_ids(&past->header, frame->aggr_ids, frame->aggr_count);
    frame_ring_add(&past->ring, number, &past->header, frame);
}

void past_tasks_recall(const struct past_tasks *past, uint64_t number, struct task_totals *per_task)
{
    for (size_t i = 0; i < past->ring.count; i++) {
        const struct held_frame *held = frame_ring_at(&past->ring, i);
        if (held->number != number)
            continue;
        AUTO_FREE(record_header) header = {0};
        AUTO_FREE(frame_store) store = {0};
        struct error too_large;
        bool is_frame = false;
        char *line = mem_strdup(held->line.text);
        line[held->line.length - 1] = '\0';
        record_header_copy(&header, &held->header);
        if (frame_parse(line, &header, &store, &is_frame, &too_large))
            task_totals_add(per_task, &store.frame);
        free(line);
    }
}

void past_tasks_free(struct past_tasks *past)
{
    frame_ring_free(&past->ring);
    record_header_free(&past->header);
}
