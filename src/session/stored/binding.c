#include "session/stored/binding.h"

#include "base/text.h"
#include "catalog/metrics/resolve.h"
#include "catalog/resolve.h"
#include "event/name.h"
#include "session/stored/checkpoint.h"
#include "session/stored/target_json.h"
#include "stats/baseline.h"

static const char *why_missing(const struct binding *binding)
{
    return binding->recorded.is_log ? "it is not in the log" : "it was not recorded";
}

static bool recorded_has(struct recorded_events *recorded, const char *name)
{
    struct watch_list watches = {0};
    recorded_recall(recorded, name, false, &watches);
    const bool found = watches.count > 0;
    vec_each(watch, &watches)
        watch_free(*watch);
    vec_free(&watches);
    return found;
}

/* Asked only of a name that would otherwise be refused, as it reads the whole file. */
static bool is_elsewhere(const struct binding *binding, const char *name)
{
    struct error ignored;
    struct frame_reader *reader = binding->path && !binding->rebuilding
                                      ? frame_reader_open(binding->path, NULL, &ignored)
                                      : NULL;
    struct recorded_events recorded = {.catalogs = binding->recorded.catalogs};
    struct record_header seen = {0};
    bool found = false;
    while (reader && !found && frame_reader_next(reader, &ignored) == READ_FRAME) {
        if (seen.selection == reader->file.header.selection &&
            seen.view_watches == reader->file.header.view_watches)
            continue;
        record_header_copy(&seen, &reader->file.header);
        found = recorded_load(&recorded, &seen, &ignored) && recorded_has(&recorded, name);
    }
    record_header_free(&seen);
    recorded_clear(&recorded);
    frame_reader_close(reader);
    return found;
}

static bool catalog_knows(const struct binding *binding, const char *name)
{
    const struct catalog *catalog = catalogs_full(binding->recorded.catalogs);
    struct event_list events = {0};
    struct error ignored;
    const bool known =
        metric_exists(catalog, name) || resolve_events(catalog, name, &events, &ignored);
    event_list_free(&events);
    return known;
}

static void recall(void *data, const char *name, bool only_metrics, struct watch_list *watches)
{
    struct binding *binding = data;
    recorded_recall(&binding->recorded, name, only_metrics, watches);
    if (watches->count || catalog_knows(binding, name))
        return;

    /* The file has no list of tracepoints, so any such name may be a real one. */
    const bool is_tracepoint = !only_metrics && strchr(name, ':') && strlen(strchr(name, ':')) > 3;
    if (is_tracepoint || binding->rebuilding || is_elsewhere(binding, name))
        vec_push(watches, watch_from_unknown(name, NULL, why_missing(binding)));
}

static bool find_event(void *data, const char *identifier, const char *core_type,
                       struct event *event, struct error *err)
{
    struct binding *binding = data;
    const struct recorded_event *found = recorded_find(&binding->recorded, identifier, core_type);
    if (found) {
        event_copy(event, found->event);
        return true;
    }
    const struct catalog *catalog = catalogs_full(binding->recorded.catalogs);
    if (!resolve_identifier(catalog, identifier, core_type, event, err)) {
        if (!is_elsewhere(binding, identifier))
            return error_usage(err, "unknown name '%s': %s, and no event is called so", identifier,
                               why_missing(binding));
        *event = (struct event){.name = mem_strdup(identifier), .scale = 1};
    }
    const bool needs_type = !core_type && recorded_has_by_core_type(&binding->recorded, identifier);
    event_refuse(event, STATE_MISSING_EVENT, "%s",
                 needs_type ? "the log has it for each core type; name the CPU with --machine, or "
                              "the type as in cpu_core@cycles@"
                            : why_missing(binding));
    return true;
}

static void find_counters(struct binding *binding, struct watch *watch)
{
    free(watch->counters);
    watch->counters = mem_array(watch->inputs.count, sizeof(*watch->counters));
    for (size_t i = 0; i < watch->inputs.count; i++) {
        const struct event *input = &watch->inputs.items[i];
        const struct recorded_event *found =
            recorded_find(&binding->recorded, input->name, input->core_type);
        watch->counters[i] = found ? found->counter : 0;
    }
    baseline_drop(watch);
}

/* What the catalog says of an event is about the machine; the file has the last word. */
static void judge_event(struct binding *binding, struct watch *watch)
{
    struct event *input = watch->inputs.items;
    const struct recorded_event *found =
        recorded_find(&binding->recorded, input->name, input->core_type);
    if (!found) {
        watch_refuse(watch, STATE_MISSING_EVENT, "%s", why_missing(binding));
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
static bool spans_core_types(const struct binding *binding, const struct event *event)
{
    if (!binding->recorded.is_log)
        return event->class != PMU_CORE;
    struct spelling spelling;
    spelling_parse(&spelling, event->name);
    struct entry_list entries = {0};
    catalog_find(catalogs_full(binding->recorded.catalogs), spelling.name, &entries);
    const struct entry *first = entries.count ? entries.items[0] : NULL;
    const bool is_apart =
        first && (first->section == SECTION_UNCORE ||
                  (first->section == SECTION_CPU && first->core_type && entries.count == 1));
    vec_free(&entries);
    return !is_apart;
}

/* Counts by CPU or core can be divided: an input that has a core type shows where that type is. */
static bool can_divide(const struct binding *binding, const struct watch *watch)
{
    const struct aggr_id *aggr = binding->header.aggr_ids.items;
    if (!binding->header.aggr_ids.count || (aggr->kind != AGGR_CPU && aggr->kind != AGGR_CORE))
        return false;
    vec_each(input, &watch->inputs) {
        if (input->class == PMU_CORE)
            return true;
    }
    return false;
}

/* Such as cpu_atom's cycles over the cpu-clock of all CPUs. */
static void refuse_mixed_core_types(const struct binding *binding, struct watch *watch)
{
    if (!watch->core_type || watch->kind != KIND_METRIC || watch->is_recorded ||
        can_divide(binding, watch))
        return;
    for (size_t i = 0; watch->state == STATE_AVAILABLE && i < watch->value_input_count; i++) {
        const struct event *input = &watch->inputs.items[i];
        if (!input->core_type && spans_core_types(binding, input))
            watch_refuse(watch, STATE_UNSUPPORTED,
                         "it needs %s for one core type, and the file has it for all; %s",
                         input->name,
                         binding->recorded.is_log ? "run perf with -A, and without --hybrid-merge"
                                                  : "record with -A");
    }
}

/* Tracepoints are left alone: those of system calls and uprobes do count in user mode. */
static bool could_only_read_zero(const struct binding *binding, const struct event *logged)
{
    if (logged->mode != MODE_USER)
        return false;
    struct spelling spelling;
    spelling_parse(&spelling, logged->name);
    struct event event = {0};
    struct error ignored;
    if (!resolve_identifier(catalogs_at_hand(binding->recorded.catalogs), spelling.name, NULL,
                            &event, &ignored))
        return false;
    const bool always_zero = event.kernel_only && event.class != PMU_TRACEPOINT;
    event_free(&event);
    return always_zero;
}

/* Without the right to count kernel mode, perf adds :u to every event and logs these as 0. */
static void refuse_empty_zeros(const struct binding *binding, struct watch *watch)
{
    for (size_t i = 0; watch->state == STATE_AVAILABLE && i < watch->value_input_count; i++) {
        if (could_only_read_zero(binding, &watch->inputs.items[i]))
            watch_refuse_input(watch, i, STATE_NO_PERMISSION,
                               "it happens in kernel mode, and perf counted only user mode; run "
                               "perf with sudo and without :u");
    }
}

static void judge(void *data, struct watch *watch)
{
    struct binding *binding = data;
    refuse_mixed_core_types(binding, watch);
    if (!watch->is_recorded && watch->kind == KIND_EVENT && watch->inputs.count)
        judge_event(binding, watch);
    if (binding->recorded.is_log)
        refuse_empty_zeros(binding, watch);
    if (watch->state == STATE_AVAILABLE && !watch->counters)
        find_counters(binding, watch);
    if (!binding->rebuilding)
        baseline_align(watch, &binding->monitor->history);
}

void binding_init(struct binding *binding, struct monitor *monitor, bool is_log, size_t most_frames)
{
    binding->monitor = monitor;
    binding->most_frames = most_frames;
    binding->recorded =
        (struct recorded_events){.catalogs = monitor->selection.catalogs, .is_log = is_log};
    binding->hooks = (struct recorded){recall, judge, binding};
    monitor->selection.recorded = &binding->hooks;
    monitor->selection.context.find_event = find_event;
    monitor->selection.context.data = binding;
}

void binding_free(struct binding *binding)
{
    recorded_clear(&binding->recorded);
    record_header_free(&binding->header);
}

static bool is_recorded(const struct recorded_events *recorded, uint32_t counter)
{
    vec_each(item, &recorded->events) {
        if (item->counter == counter)
            return true;
    }
    return false;
}

/* Every counter is kept, so that whatever is chosen later has its history. */
static bool keep_counters(struct binding *binding, struct error *err)
{
    struct history *history = &binding->monitor->history;
    for (size_t i = history->series.count; i-- > 0;) {
        if (!is_recorded(&binding->recorded, history->series.items[i]->counter))
            history_forget(history, history->series.items[i]->counter);
    }
    vec_each(item, &binding->recorded.events) {
        history_keep(history, item->counter);
        if (history->series.count > RECORDING_COUNTER_LIMIT ||
            history->series.count * history->aggr_count > RECORDING_READING_LIMIT)
            return error_set(err, "there are more than %d counters or %d readings in a frame",
                             RECORDING_COUNTER_LIMIT, RECORDING_READING_LIMIT);
    }
    return true;
}

static void rebuild_selection(struct binding *binding)
{
    struct selection *selection = &binding->monitor->selection;
    struct set chosen = {0};
    if (binding->chosen)
        selection_to_items(selection, &chosen.items);
    selection_clear(selection);
    struct error past_limit;
    selection_add_set(selection, &chosen, &past_limit);
    set_free(&chosen);
    for (size_t i = 0; !binding->chosen && i < binding->recorded.selected_count; i++)
        selection_adopt(selection, binding->recorded.watches.items[i].choice,
                        recorded_copy_watch(&binding->recorded, i));
    binding->own_choice = selection->last_choice;
    binding->own_count = selection->watches.count;
}

static void rebuild_watches(struct binding *binding)
{
    struct monitor *monitor = binding->monitor;
    binding->chosen |= monitor->selection.last_choice != binding->own_choice ||
                       monitor->selection.watches.count != binding->own_count;
    struct baselines baselines = {0};
    baselines_save(&baselines, monitor);
    binding->rebuilding = true;
    rebuild_selection(binding);
    vec_each(view_watch, &monitor->view_watches) {
        if ((*view_watch)->state == STATE_AVAILABLE)
            find_counters(binding, *view_watch);
    }
    binding->rebuilding = false;
    baselines_restore(&baselines, monitor);
    baselines_free(&baselines);
}

/* The per-task totals' choice of aggregation ids is the user's, and stays while it has a meaning.
 */
static void start_afresh(struct binding *binding, const struct record_header *header)
{
    struct monitor *monitor = binding->monitor;
    struct task_totals kept = {0};
    if (header->aggr_ids.count == monitor->history.aggr_count)
        task_totals_restart(&kept, monitor->per_task.aggr_ids.items,
                            monitor->per_task.aggr_ids.count);
    monitor_set_aggr_ids(monitor, header->aggr_ids.items, header->aggr_ids.count,
                         binding->most_frames);
    monitor->per_task = kept;
    target_from_json(monitor, header->target);
}

bool binding_follow(struct binding *binding, const struct record_header *header, bool afresh,
                    struct error *err)
{
    const struct record_header *old = &binding->header;
    if (header->interval_ms)
        binding->monitor->interval_ms = header->interval_ms;
    const bool retargets = old->target != header->target;
    const bool reselects = retargets || old->selection != header->selection ||
                           old->view_watches != header->view_watches;
    if (!header->target || (!afresh && !reselects))
        return true;
    if (afresh || retargets)
        start_afresh(binding, header);
    record_header_copy(&binding->header, header);
    if ((reselects && !recorded_load(&binding->recorded, header, err)) ||
        !keep_counters(binding, err))
        return error_prefix(err, "the recording is damaged");
    if (reselects)
        rebuild_watches(binding);
    return true;
}
