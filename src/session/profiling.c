#include "session/profiling.h"

#include "base/text.h"
#include "session/selection_state.h"

/* Of the PMUs that cannot count, these deliver plain samples. */
static bool writes_traces(const struct pmu *pmu)
{
    return pmu && !text_equal(pmu->name, "cpum_sf") && !text_starts_with(pmu->name, "ibs_") &&
           (pmu->class != PMU_CORE || text_starts_with(pmu->name, "cpum_"));
}

static bool can_be_sampled(const struct machine *machine, const struct event *event,
                           struct error *why)
{
    if (event->state != STATE_AVAILABLE &&
        (event->state != STATE_SAMPLING_ONLY || !event->parts.count))
        return error_set(why, "%s cannot be sampled (%s): %s", event->name,
                         state_label(event->state), event->reason);
    if (event_is_uncore(event) || event->is_level || event->parts.count != 1 ||
        event_tool(event) != TOOL_NONE)
        return error_set(why, "%s is not counted for the code that causes it, so it has no profile",
                         event->name);
    if (event->state == STATE_SAMPLING_ONLY && writes_traces(event->parts.items[0].pmu))
        return error_set(why, "%s writes a trace, which pmtop does not read; use perf record",
                         event->name);
    if (event->kernel_only && !machine->permission.kernel_mode)
        return error_set(why,
                         "%s happens in the kernel, which you may not sample (%s); to allow it: %s",
                         event->name, machine->permission.cause, machine->permission.fix);
    return true;
}

static size_t add_event(struct event_list *choices, const struct event *event)
{
    size_t first = 0;
    while (first < choices->count && !text_equal(choices->items[first].name, event->name))
        first++;
    const size_t end = first < choices->count ? profiling_next(choices, first) : first;
    for (size_t i = first; i < end; i++) {
        if (text_equal(choices->items[i].core_type, event->core_type))
            return first;
    }
    (void)vec_add(choices);
    memmove(&choices->items[end + 1], &choices->items[end],
            (choices->count - 1 - end) * sizeof(*event));
    event_copy(&choices->items[end], event);
    return first;
}

bool profiling_add_watch(struct event_list *choices, const struct machine *machine,
                         const struct watch *watch, size_t *position, struct error *err)
{
    if (watch_reads_accounts(watch))
        return error_set(err,
                         "%s comes from the kernel's accounts, which cannot be sampled; cpu-clock "
                         "tells where CPU time goes",
                         watch->name);
    if (watch_filter(watch))
        return error_set(err, "%s has a filter, which a profile cannot apply; watch it without",
                         watch->name);
    bool any = false;
    error_set(err, "%s rests on no event that can be sampled%s%s", watch->name,
              watch->reason ? ": " : "", watch->reason ? watch->reason : "");
    for (size_t i = 0; i < watch->value_input_count; i++) {
        if (!can_be_sampled(machine, &watch->inputs.items[i], err))
            continue;
        const size_t at = add_event(choices, &watch->inputs.items[i]);
        *position = any ? *position : at;
        any = true;
    }
    return any;
}

/* perf's spellings that only sampling has: "cycles:upp" becomes "cycles:u", and "ibs_op//" gets a
 * term. */
static char *respell(const char *name)
{
    const char *empty = strstr(name, "//");
    char *plain = empty ? mem_printf("%.*s/config=0%s", (int)(empty - name), name, empty + 1)
                        : mem_strdup(name);
    size_t start = strlen(plain);
    while (start && strchr("ukhGHIpP", plain[start - 1]))
        start--;
    if (!start || !strchr(":/", plain[start - 1]))
        return plain;
    size_t length = start;
    for (const char *letter = plain + start; *letter; letter++) {
        if (!strchr("pP", *letter))
            plain[length++] = *letter;
    }
    plain[length == start && plain[start - 1] == ':' ? start - 1 : length] = '\0';
    return plain;
}

bool profiling_add_name(struct event_list *choices, const struct machine *machine,
                        const struct selection *selection, const char *name, size_t *position,
                        bool *is_metric, struct error *err)
{
    struct selection found = {.catalogs = selection->catalogs, .context = selection->context};
    char *plain = respell(name);
    bool any = false;
    if (selection_add_events(&found, plain, err)) {
        error_usage(err, "'%s' names no event", name);
        vec_each(watch, &found.watches) {
            size_t at = 0;
            if (is_metric)
                *is_metric = (*watch)->kind == KIND_METRIC;
            if (!profiling_add_watch(choices, machine, *watch, &at, err))
                continue;
            *position = any ? *position : at;
            any = true;
        }
    }
    free(plain);
    selection_free(&found);
    return any;
}

bool profiling_add_default(struct event_list *choices, const struct machine *machine,
                           const struct selection *selection, size_t *position, struct error *err)
{
    struct event_list cycles = {0};
    const bool has_cycles =
        machine->core_pmu_count &&
        profiling_add_name(&cycles, machine, selection, "cycles", position, NULL, err) &&
        sampler_can_interrupt(machine, cycles.items);
    event_list_free(&cycles);
    return profiling_add_name(choices, machine, selection, has_cycles ? "cycles" : "cpu-clock",
                              position, NULL, err);
}

size_t profiling_next(const struct event_list *choices, size_t position)
{
    size_t end = position;
    while (end < choices->count &&
           text_equal(choices->items[end].name, choices->items[position].name))
        end++;
    return end;
}

void profiling_choose(const struct event_list *choices, size_t position,
                      struct profile_request *request)
{
    request->events = &choices->items[position];
    request->event_count = profiling_next(choices, position) - position;
}
