#include "event/event.h"

#include "base/clock.h"
#include "base/text.h"

void event_refuse(struct event *event, enum state state, const char *format, ...)
{
    char *reason = mem_print_arguments(format); /* may quote the old one */
    free(event->reason);
    event->reason = reason;
    event->state = state;
}

void event_restrict_mode(struct event *event, enum mode mode)
{
    if (mode == MODE_ALL || event->class == PMU_UNCORE || event->class == PMU_OTHER)
        return;
    event->mode = mode;
    vec_each(part, &event->parts) {
        part->encoding.exclude_user = mode == MODE_KERNEL;
        part->encoding.exclude_kernel = mode == MODE_USER;
    }
}

bool event_same_counter(const struct event *a, const struct event *b)
{
    if (a->state != STATE_AVAILABLE || b->state != STATE_AVAILABLE || a->class != b->class ||
        a->mode != b->mode || a->is_level != b->is_level || a->per_package != b->per_package ||
        !text_equal(a->core_type, b->core_type) || !text_equal(a->filter, b->filter) ||
        a->parts.count != b->parts.count)
        return false;
    for (size_t i = 0; i < a->parts.count; i++) {
        const struct event_part *left = &a->parts.items[i], *right = &b->parts.items[i];
        if (left->pmu != right->pmu || !encoding_equal(&left->encoding, &right->encoding))
            return false;
    }
    return true;
}

enum tool_event event_tool(const struct event *event)
{
    const bool is_tool = event->class == PMU_SOFTWARE && event->parts.count == 1 &&
                         event->parts.items[0].encoding.type == TYPE_UNKNOWN;
    return is_tool ? (enum tool_event)event->parts.items[0].encoding.config : TOOL_NONE;
}

double event_formula_scale(const struct event *event)
{
    const char *name = event->canonical ? event->canonical : event->name;
    if (event->unit && text_equal(event->unit, "ns") &&
        (text_starts_with(name, "user_time") || text_starts_with(name, "system_time")))
        return 1 / (double)NS_PER_SECOND;
    return event->is_clock ? 1 : event->scale;
}

bool event_is_temperature(const struct event *event)
{
    return event->is_level && text_equal(event->unit, "C");
}

void event_copy(struct event *copy, const struct event *event)
{
    *copy = *event;
    copy->name = mem_strdup(event->name);
    copy->canonical = mem_strdup(event->canonical);
    copy->core_type = mem_strdup(event->core_type);
    copy->description = mem_strdup(event->description);
    copy->perf = mem_strdup(event->perf);
    copy->filter = mem_strdup(event->filter);
    copy->unit = mem_strdup(event->unit);
    copy->reason = mem_strdup(event->reason);
    memset(&copy->parts, 0, sizeof(copy->parts));
    vec_each(part, &event->parts)
        vec_push(&copy->parts, *part);
}

void event_free(struct event *event)
{
    free(event->name);
    free(event->canonical);
    free(event->core_type);
    free(event->description);
    free(event->perf);
    free(event->filter);
    free(event->unit);
    free(event->reason);
    vec_free(&event->parts);
    *event = (struct event){0};
}

void event_list_free(struct event_list *list)
{
    vec_each(event, list)
        event_free(event);
    vec_free(list);
}
