#include "session/stored/time_range.h"

#include "base/clock.h"
#include "base/time_of_day.h"

static bool init_bound(struct time_bound *bound, const char *option, const char *text,
                       struct error *err)
{
    *bound = (struct time_bound){.text = text};
    if (!text)
        return true;
    char *end = NULL;
    const double seconds = strtod(text, &end);
    if (*text && !text[strspn(text, "0123456789.")] && !*end && seconds < 1e10) {
        bound->ns = (uint64_t)(seconds * NS_PER_SECOND + 0.5);
        return true;
    }
    bound->is_time_of_day = true;
    return time_of_day_parse(text, time_of_day_now(), &bound->ns) ||
           error_usage(err,
                       "%s takes seconds from the start (90), a time of day (14:02:31) or a date "
                       "with one (2026-12-29T14:02), not '%s'",
                       option, text);
}

bool time_range_init(struct time_range *range, const char *from, const char *to, struct error *err)
{
    range->is_settled = false;
    return init_bound(&range->from, "--from", from, err) && init_bound(&range->to, "--to", to, err);
}

/* Takes each time of day as the first such one after `after_ns`, and the end as after the start. */
static void place(struct time_range *range, uint64_t after_ns)
{
    if (range->from.is_time_of_day &&
        time_of_day_parse(range->from.text, after_ns, &range->from.ns))
        after_ns = range->from.ns;
    else
        after_ns += range->from.ns;
    if (range->to.is_time_of_day)
        time_of_day_parse(range->to.text, after_ns, &range->to.ns);
}

/* A time of day is the first such one after the start, but "14:02" is the same day in a recording
 * that began at 14:02:30. So is "14:00" if the range goes on to "14:10". */
bool time_range_settle(struct time_range *range, const struct frame *first, const char *path,
                       struct error *err)
{
    range->is_settled = true;
    if (!range->from.is_time_of_day && !range->to.is_time_of_day)
        return true;
    if (!first->wall_ns)
        return error_usage(err, "%s does not tell the time of day; give seconds from its start",
                           path);
    const uint64_t start_ns = first->wall_ns - first->time_ns, minute_ns = 60 * NS_PER_SECOND;
    place(range, start_ns - minute_ns);
    struct time_range day_before = *range;
    place(&day_before, start_ns - minute_ns * 60 * 24);
    if (range->from.is_time_of_day && day_before.to.ns < range->to.ns &&
        day_before.to.ns > start_ns)
        *range = day_before;
    return true;
}

/* Rows show a time of day in milliseconds, and one that is copied from a row must match it. */
static uint64_t time_of(const struct time_bound *bound, const struct frame *frame)
{
    return bound->is_time_of_day ? frame->wall_ns / NS_PER_MS * NS_PER_MS : frame->time_ns;
}

bool time_range_is_before(const struct time_range *range, const struct frame *frame)
{
    return range->from.text && time_of(&range->from, frame) < range->from.ns;
}

bool time_range_is_after(const struct time_range *range, const struct frame *frame)
{
    return range->to.text && time_of(&range->to, frame) > range->to.ns;
}
