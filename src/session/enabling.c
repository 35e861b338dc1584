#include "session/enabling.h"

static const struct frame *as_counted(struct enabling *enabling, const struct frame *frame)
{
    enabling->frame = *frame;
    enabling->frame.time_ns -= enabling->start_ns;
    if (enabling->state != ENABLING_ON)
        enabling->frame.column_count = enabling->frame.task_count = 0;
    return &enabling->frame;
}

static bool is_part_of_delay(struct enabling *enabling, const struct frame *frame, bool is_final)
{
    if (enabling->state != ENABLING_DELAYED)
        return false;
    enabling->start_ns = is_final ? 0 : frame->time_ns;
    return !is_final;
}

const struct frame *enabling_take_interval(struct enabling *enabling, const struct frame *frame,
                                           bool is_final)
{
    return is_part_of_delay(enabling, frame, is_final) ? NULL : as_counted(enabling, frame);
}

const struct frame *enabling_take_part(struct enabling *enabling, const struct frame *frame,
                                       const struct watch_list *watches, bool is_final)
{
    frame = enabling_take_interval(enabling, frame, is_final);
    if (!frame || (is_final && !enabling->has_total))
        return frame;
    enabling->has_total = true;
    frame_sum_add(&enabling->total, frame, watches);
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
