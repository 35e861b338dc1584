#include "count/counter.h"

#include "event/codes.h"

static const char *const tool_has_no_tasks =
    "this time is known only for the whole target; task-clock gives each task's";

static struct encoding fit_encoding(const struct scope *scope, const struct event *event,
                                    const struct event_part *part)
{
    struct encoding encoding = part->encoding;
    if (scope->user_mode_only)
        encoding.exclude_kernel = encoding.exclude_hv = true;
    /* Without its PMU's type the kernel would give the event to one kind of core. */
    if (event->class == PMU_CORE && part->pmu && scope->machine->core_pmu_count > 1) {
        if (codes_is_generic(&encoding) && encoding.config <= UINT32_MAX)
            encoding.config |= pmu_extended_type(part->pmu);
        else if (encoding.type == PERF_TYPE_RAW)
            encoding.type = part->pmu->type;
    }
    return encoding;
}

struct counter *counter_create(const struct scope *scope, struct failures *failures, uint32_t id,
                               const struct event *event)
{
    struct counter *counter = mem_alloc(sizeof *counter);
    counter->id = id;
    event_copy(&counter->event, event);
    counter->deltas = mem_array(scope->aggr_ids.count, sizeof counter->deltas[0]);
    struct error reason;
    const enum state state = failure_foresee(scope, &counter->event, &reason);
    if (state != STATE_AVAILABLE) {
        counter->refusal = failures_keep(failures, state, reason.text);
        return counter;
    }
    if (event_tool(event)) {
        counter->opened = true;
        counter->left_out = tool_has_no_tasks;
        return counter;
    }
    counter->pmu_events = mem_array(counter->event.parts.count, sizeof counter->pmu_events[0]);
    vec_each(part, &counter->event.parts) {
        counter->pmu_events[counter->pmu_event_count++] = (struct pmu_event){
            .counter = counter,
            .pmu = part->pmu,
            .encoding = fit_encoding(scope, &counter->event, part),
            .member_limit = GROUP_MEMBER_LIMIT,
        };
    }
    return counter;
}

void counter_free(struct counter *counter)
{
    event_free(&counter->event);
    free(counter->pmu_events);
    free(counter->deltas);
    vec_free(&counter->task_counts);
    free(counter);
}

static enum mode mode_counted(const struct counter *counter)
{
    /* The clocks run through kernel mode whatever they are told. */
    if (counter->event.is_clock || event_tool(&counter->event))
        return MODE_ALL;
    if (counter->pmu_event_count > 0 && counter->pmu_events[0].encoding.exclude_kernel)
        return MODE_USER;
    return counter->event.mode;
}

void counter_begin_interval(struct counter *counter, size_t aggr_count)
{
    for (size_t i = 0; i < aggr_count; i++)
        counter->deltas[i] = (struct delta){.ahead = counter->deltas[i].ahead};
    counter->reason = counter->lost_reason = NULL;
    counter->task_counts.count = 0;
    counter->attributed_throughout = counter->is_attributed;
}

void counter_publish(struct counter *counter, size_t aggr_count, uint64_t now_ns)
{
    counter->published = true;
    counter->since_ns = now_ns;
    counter->mode = mode_counted(counter);
    memset(counter->deltas, 0, aggr_count * sizeof counter->deltas[0]);
    counter_begin_interval(counter, aggr_count);
}
