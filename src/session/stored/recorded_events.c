#include "session/stored/recorded_events.h"

#include <fnmatch.h>

#include "base/text.h"
#include "event/name.h"
#include "session/stored/watch_json.h"

void recorded_clear(struct recorded_events *recorded)
{
    vec_each(item, &recorded->watches) {
        json_decref(item->json);
        watch_free(item->watch);
    }
    vec_each(item, &recorded->events) {
        free(item->name);
        free(item->core_type);
    }
    vec_free(&recorded->watches);
    vec_free(&recorded->events);
    recorded->selected_count = 0;
}

static void add_event(struct recorded_events *recorded, const struct watch *watch, size_t input)
{
    const struct event *event = &watch->inputs.items[input];
    struct event_name spelling;
    event_name_parse(&spelling, event->name);
    *vec_add(&recorded->events) = (struct recorded_event){
        .event = event,
        .counter = watch->counters[input],
        .is_part = watch->instance || watch_filter(watch),
        .name = mem_strdup(spelling.name),
        .core_type = mem_strdup(event->core_type ? event->core_type : spelling.core_type),
        .mode = event->mode,
    };
    recorded->only_user_mode &= event->mode == MODE_USER || text_equal(event->unit, "ns");
}

static bool load_list(struct recorded_events *recorded, const json_t *list, struct error *err)
{
    if (json_array_size(list) > SELECTION_LIMIT)
        return error_set(err, "there are more than %d events and metrics", SELECTION_LIMIT);
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *json = json_array_get(list, i);
        struct watch *watch = watch_from_json(json, err);
        if (!watch)
            return false;
        const char *choice = json_member_text(json, "choice");
        *vec_add(&recorded->watches) =
            (struct recorded_watch){json_incref(json), watch, choice ? choice : watch->name};
        for (size_t input = 0; watch->counters && input < watch->inputs.count; input++) {
            if (watch->counters[input])
                add_event(recorded, watch, input);
        }
    }
    return true;
}

bool recorded_load(struct recorded_events *recorded, const struct record_header *header,
                   struct error *err)
{
    recorded_clear(recorded);
    recorded->only_user_mode = recorded->is_log;
    const struct aggr_id *first = header->aggr_ids.items;
    recorded->is_by_cpu_or_core =
        header->aggr_ids.count && (first->kind == AGGR_CPU || first->kind == AGGR_CORE);
    const bool loaded = load_list(recorded, header->selection, err);
    recorded->selected_count = recorded->watches.count;
    return loaded && load_list(recorded, header->view_watches, err);
}

struct watch *recorded_copy_watch(const struct recorded_events *recorded, size_t index)
{
    struct error cannot_fail;
    return watch_from_json(recorded->watches.items[index].json, &cannot_fail);
}

static const char *identity_of(struct recorded_events *recorded, const char *name)
{
    struct entry_list entries = {0};
    catalog_find(catalogs_full(recorded->catalogs), name, &entries);
    const char *identity = entries.count ? entries.items[0]->definition.name : name;
    vec_free(&entries);
    return identity;
}

/* The kernel counts its generic cycles and instructions with these events of the vendors. The
 * catalog keeps them apart, and a log need not say whose it is, so they are matched by name. */
static const char *generic_name_of(const char *name)
{
    static const struct {
        const char *name, *generic;
    } synonyms[] = {
        {"cpu-cycles", "cycles"},
        {"CPU_CLK_UNHALTED.THREAD", "cycles"},
        {"CPU_CLK_UNHALTED.THREAD_P", "cycles"},
        {"CPU_CLK_UNHALTED.CORE", "cycles"},
        {"CPU_CLK_UNHALTED.CORE_P", "cycles"},
        {"ls_not_halted_cyc", "cycles"},
        {"CPU_CYCLES", "cycles"},
        {"INST_RETIRED.ANY", "instructions"},
        {"INST_RETIRED.ANY_P", "instructions"},
        {"ex_ret_instr", "instructions"},
        {"INST_RETIRED", "instructions"},
    };
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        if (text_equal_any_case(synonyms[i].name, name))
            return synonyms[i].generic;
    }
    return name;
}

enum likeness {
    SAME_TEXT,
    SAME_IN_ANY_CASE,
    SAME_ENTRY,
    SAME_GENERIC_EVENT
};

static bool has_name(struct recorded_events *recorded, struct recorded_event *item,
                     const char *name, enum likeness likeness)
{
    if (likeness == SAME_TEXT)
        return text_equal(item->name, name);
    if (likeness == SAME_IN_ANY_CASE)
        return text_equal_any_case(item->name, name);
    if (likeness == SAME_GENERIC_EVENT)
        return text_equal_any_case(generic_name_of(item->name), name);
    if (!item->identity)
        item->identity = identity_of(recorded, item->name);
    return text_equal_any_case(item->identity, name);
}

/* Without `core_type`, an event of any type will do if `any_type` is set. */
static const struct recorded_event *find(struct recorded_events *recorded, const char *name,
                                         const char *core_type, bool any_type)
{
    struct event_name wanted;
    event_name_parse(&wanted, name);
    core_type = *wanted.core_type ? wanted.core_type : core_type;
    core_type = *wanted.arm_pmu ? wanted.arm_pmu : core_type;
    if (recorded->only_user_mode && wanted.mode == MODE_ALL)
        wanted.mode = MODE_USER;
    for (enum likeness likeness = SAME_TEXT; likeness <= SAME_GENERIC_EVENT; likeness++) {
        const char *sought = likeness == SAME_ENTRY           ? identity_of(recorded, wanted.name)
                             : likeness == SAME_GENERIC_EVENT ? generic_name_of(wanted.name)
                                                              : wanted.name;
        vec_each(item, &recorded->events) {
            const bool fits_type = !*item->core_type ||
                                   (core_type ? text_equal(item->core_type, core_type) : any_type);
            if (!item->is_part && fits_type && item->mode == wanted.mode &&
                has_name(recorded, item, sought, likeness))
                return item;
        }
    }
    return NULL;
}

const struct recorded_event *recorded_find(struct recorded_events *recorded, const char *name,
                                           const char *core_type)
{
    const struct machine *machine = catalog_machine(catalogs_at_hand(recorded->catalogs));
    /* perf's logs, and the recordings of 1.0.0, name the core type even where it is the only one.
     */
    if (!core_type && machine->core_pmu_count == 1 && machine_find_pmu(machine, "cpu_core"))
        core_type = "cpu_core";
    return find(recorded, name, core_type, machine->core_pmu_count > 1);
}

bool recorded_has_by_core_type(struct recorded_events *recorded, const char *name)
{
    return find(recorded, name, NULL, true) != NULL;
}

static void rename_to(struct watch *watch, const char *name)
{
    free(watch->name);
    watch->name = mem_strdup(name);
}

static bool has_twin(const struct watch_list *watches, const struct watch *watch)
{
    return vec_any(other, watches,
                   text_equal_any_case((*other)->name, watch->name) &&
                       text_equal((*other)->core_type, watch->core_type) &&
                       text_equal(watch_filter(*other), watch_filter(watch)) &&
                       (!(*other)->instance || text_equal((*other)->instance, watch->instance)));
}

static void recall_watches(const struct recorded_events *recorded, const char *name,
                           bool only_metrics, int case_flag, struct watch_list *watches)
{
    for (size_t i = 0; i < recorded->watches.count; i++) {
        const struct recorded_watch *item = &recorded->watches.items[i];
        bool (*const equal)(const char *, const char *) =
            case_flag ? text_equal_any_case : text_equal;
        const bool named = equal(item->watch->name, name);
        const bool matches = named || equal(item->choice, name) ||
                             (strpbrk(name, "*?") && !only_metrics &&
                              fnmatch(name, item->watch->name, case_flag) == 0);
        if (!matches || (only_metrics && item->watch->kind != KIND_METRIC) ||
            has_twin(watches, item->watch))
            continue;
        struct watch *watch = recorded_copy_watch(recorded, i);
        if (named)
            rename_to(watch, name);
        vec_push(watches, watch);
    }
}

static void recall_event(const struct recorded_event *item, const char *name,
                         struct watch_list *watches)
{
    struct event event;
    event_copy(&event, item->event);
    struct watch *watch = watch_from_event(&event);
    rename_to(watch, name);
    watch->is_recorded = true;
    watch->counters = mem_alloc(sizeof(*watch->counters));
    *watch->counters = item->counter;
    if (has_twin(watches, watch))
        watch_free(watch);
    else
        vec_push(watches, watch);
}

void recorded_recall(struct recorded_events *recorded, const char *name, bool only_metrics,
                     struct watch_list *watches)
{
    recall_watches(recorded, name, only_metrics, 0, watches);
    if (!watches->count)
        recall_watches(recorded, name, only_metrics, FNM_CASEFOLD, watches);
    const struct recorded_event *first =
        watches->count || only_metrics ? NULL : find(recorded, name, NULL, true);
    if (!first)
        return;
    recall_event(first, name, watches);
    const char *asked = first->core_type;
    vec_each(item, &recorded->events) {
        if (!*first->core_type || !*item->core_type || text_equal(item->core_type, asked))
            continue;
        asked = item->core_type;
        const struct recorded_event *twin = find(recorded, name, asked, false);
        if (twin)
            recall_event(twin, name, watches);
    }
}
