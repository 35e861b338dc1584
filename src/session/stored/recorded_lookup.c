#include "session/stored/recorded_lookup.h"

#include "catalog/metrics/resolve.h"
#include "catalog/resolve.h"
#include "event/name.h"
#include "record/reader.h"
#include "session/selection_state.h"
#include "stats/baseline.h"

static const char *why_missing(const struct recorded_events *recorded)
{
    return recorded->is_log ? "it is not in the log" : "it was not recorded";
}

static bool recorded_has(struct recorded_events *recorded, const char *name)
{
    AUTO_FREE(watch_list) watches = {0};
    recorded_recall(recorded, name, false, &watches);
    return watches.count > 0;
}

/* Asked only of a name that would otherwise be refused, as it reads the whole file. */
static bool is_elsewhere(const struct recorded_events *recorded, const char *name)
{
    struct error ignored;
    struct frame_reader *reader = recorded->path && !recorded->rebuilding
                                      ? frame_reader_open(recorded->path, NULL, &ignored)
                                      : NULL;
    struct recorded_events later = {.catalogs = recorded->catalogs};
    AUTO_FREE(record_header) seen = {0};
    bool found = false;
    while (reader && !found && frame_reader_next(reader, &ignored) == READ_FRAME) {
        if (seen.selection == reader->file.header.selection &&
            seen.view_watches == reader->file.header.view_watches)
            continue;
        record_header_copy(&seen, &reader->file.header);
        found = recorded_load(&later, &seen, &ignored) && recorded_has(&later, name);
    }
    recorded_clear(&later);
    frame_reader_close(reader);
    return found;
}

static bool catalog_knows(const struct recorded_events *recorded, const char *name)
{
    const struct catalog *catalog = catalogs_full(recorded->catalogs);
    AUTO_FREE(event_list) events = {0};
    struct error ignored;
    return metric_exists(catalog, name) || resolve_events(catalog, name, &events, &ignored);
}

void recorded_look_up(struct recorded_events *recorded, const char *name, bool only_metrics,
                      struct watch_list *watches)
{
    recorded_recall(recorded, name, only_metrics, watches);
    if (watches->count || catalog_knows(recorded, name))
        return;

    /* The file has no list of tracepoints, so any such name may be a real one. */
    const bool is_tracepoint = !only_metrics && strchr(name, ':') && strlen(strchr(name, ':')) > 3;
    if (is_tracepoint || recorded->rebuilding || is_elsewhere(recorded, name))
        vec_push(watches, watch_from_unknown(name, NULL, why_missing(recorded)));
}

bool recorded_find_input(void *data, const char *identifier, const char *core_type,
                         struct event *event, struct error *err)
{
    struct recorded_events *recorded = data;
    const struct recorded_event *found = recorded_find(recorded, identifier, core_type);
    if (found) {
        event_copy(event, found->event);
        return true;
    }
    const struct catalog *catalog = catalogs_full(recorded->catalogs);
    if (!resolve_identifier(catalog, identifier, core_type, event, err)) {
        if (!is_elsewhere(recorded, identifier))
            return error_usage(err, "unknown name '%s': %s, and no event is called so", identifier,
                               why_missing(recorded));
        *event = (struct event){.name = mem_strdup(identifier), .scale = 1};
    }
    const bool needs_type = !core_type && recorded_has_by_core_type(recorded, identifier);
    event_refuse(event, STATE_MISSING_EVENT, "%s",
                 needs_type ? "the log has it for each core type; name the CPU with --machine, or "
                              "the type as in cpu_core@cycles@"
                            : why_missing(recorded));
    return true;
}

void recorded_find_counters(struct recorded_events *recorded, struct watch *watch)
{
    free(watch->counters);
    watch->counters = mem_array(watch->inputs.count, sizeof(*watch->counters));
    for (size_t i = 0; i < watch->inputs.count; i++) {
        const struct event *input = &watch->inputs.items[i];
        const struct recorded_event *found = recorded_find(recorded, input->name, input->core_type);
        watch->counters[i] = found ? found->counter : 0;
    }
    baseline_drop(watch);
}

/* What the catalog says of an event is about the machine; the file has the last word. */
static void judge_event(struct recorded_events *recorded, struct watch *watch)
{
    struct event *input = watch->inputs.items;
    const struct recorded_event *found = recorded_find(recorded, input->name, input->core_type);
    if (!found) {
        watch_refuse(watch, STATE_MISSING_EVENT, "%s", why_missing(recorded));
        return;
    }
    event_free(input);
    event_copy(input, found->event);
    free(watch->unit);
    free(watch->reason);
    watch->unit = mem_strdup(input->unit);
    watch->reason = NULL;
    watch->scale = input->scale;
    watch->state = STATE_AVAILABLE;
}

/* Whether an event that names no core type may hold the counts of several. */
static bool spans_core_types(const struct recorded_events *recorded, const struct event *event)
{
    if (!recorded->is_log)
        return event->class != PMU_CORE;
    struct event_name spelling;
    event_name_parse(&spelling, event->name);
    struct entry_list entries = {0};
    catalog_find(catalogs_full(recorded->catalogs), spelling.name, &entries);
    const struct entry *first = entries.count ? entries.items[0] : NULL;
    const bool is_apart =
        first && (first->section == SECTION_UNCORE ||
                  (first->section == SECTION_CPU && first->core_type && entries.count == 1));
    vec_free(&entries);
    return !is_apart;
}

/* Counts by CPU or core can be divided: an input that has a core type shows where that type is. */
static bool can_divide(const struct recorded_events *recorded, const struct watch *watch)
{
    if (!recorded->is_by_cpu_or_core)
        return false;
    return vec_any(input, &watch->inputs, input->class == PMU_CORE);
}

/* Such as cpu_atom's cycles over the cpu-clock of all CPUs. */
static void refuse_mixed_core_types(const struct recorded_events *recorded, struct watch *watch)
{
    if (!watch->core_type || watch->kind != KIND_METRIC || watch->is_recorded ||
        can_divide(recorded, watch))
        return;
    for (size_t i = 0; watch->state == STATE_AVAILABLE && i < watch->value_input_count; i++) {
        const struct event *input = &watch->inputs.items[i];
        if (!input->core_type && spans_core_types(recorded, input))
            watch_refuse(watch, STATE_UNSUPPORTED,
                         "it needs %s for one core type, and the file has it for all; %s",
                         input->name,
                         recorded->is_log ? "run perf with -A, and without --hybrid-merge"
                                          : "record with -A");
    }
}

/* Tracepoints are left alone: those of system calls and uprobes do count in user mode. */
static bool could_only_read_zero(const struct recorded_events *recorded, const struct event *logged)
{
    if (logged->mode != MODE_USER)
        return false;
    struct event_name spelling;
    event_name_parse(&spelling, logged->name);
    AUTO_FREE(event) event = {0};
    struct error ignored;
    if (!resolve_identifier(catalogs_at_hand(recorded->catalogs), spelling.name, NULL, &event,
                            &ignored))
        return false;
    return event.kernel_only && event.class != PMU_TRACEPOINT;
}

/* Without the right to count kernel mode, perf adds :u to every event and logs these as 0. */
static void refuse_empty_zeros(const struct recorded_events *recorded, struct watch *watch)
{
    for (size_t i = 0; watch->state == STATE_AVAILABLE && i < watch->value_input_count; i++) {
        if (could_only_read_zero(recorded, &watch->inputs.items[i]))
            watch_refuse_input(watch, i, STATE_NO_PERMISSION,
                               "it happens in kernel mode, and perf counted only user mode; run "
                               "perf with sudo and without :u");
    }
}

void recorded_judge(struct recorded_events *recorded, struct watch *watch)
{
    refuse_mixed_core_types(recorded, watch);
    if (!watch->is_recorded && watch->kind == KIND_EVENT && watch->inputs.count)
        judge_event(recorded, watch);
    if (recorded->is_log)
        refuse_empty_zeros(recorded, watch);
    if (watch->state == STATE_AVAILABLE && !watch->counters)
        recorded_find_counters(recorded, watch);
}
