#include "session/enabling.h"

const struct frame *enabling_take(struct enabling *enabling, const struct frame *frame,
                                  const struct watch_list *summed, bool is_final)
{
    if (enabling->state == ENABLING_DELAYED) {
        enabling->start_ns = is_final ? 0 : frame->time_ns;
        if (!is_final)
            return NULL;
    }
    enabling->frame = *frame;
    enabling->frame.time_ns -= enabling->start_ns;
    if (enabling->state != ENABLING_ON)
        enabling->frame.column_count = enabling->frame.task_count = 0;
    if (!summed || (is_final && !enabling->has_total))
        return &enabling->frame;

    enabling->has_total = true;
    frame_sum_add(&enabling->total, &enabling->frame, summed);
    if (!is_final)
        return NULL;
    struct frame *total = frame_sum_result(&enabling->total);
    if (total->column_count)
        total->time_ns = total->duration_ns;
    else
        total->duration_ns = total->time_ns;
    return total;
}

void enabling_free(struct enabling *enabling)
{
    frame_sum_free(&enabling->total);
}
