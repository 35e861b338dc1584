#include "catalog/merge.h"

#include "base/text.h"

static bool is_from_table(const struct record *record)
{
    return record->origin == ORIGIN_PATH || record->origin == ORIGIN_IMPORTED ||
           record->origin == ORIGIN_BUILTIN;
}

static bool is_foreign(const struct catalog *catalog, const struct record *record)
{
    return record->entry.definition.other_cpu || (is_from_table(record) && catalog->model.foreign);
}

static void add_unit_once(struct unit_list *list, struct unit *unit)
{
    vec_each(known, list)
        if (*known == unit)
            return;
    vec_push(list, unit);
}

/* Without the PMUs to tell, a CPU is hybrid when its tables name core types. */
static void find_table_cores(struct catalog *catalog, struct unit_list *cores)
{
    const struct model *model = &catalog->model;

    vec_each(record, &catalog->pending) {
        const struct definition *definition = &(*record)->entry.definition;

        if (definition->pmu && !definition->other_cpu && text_starts_with(definition->pmu, "cpu_"))
            add_unit_once(cores, catalog_unit(catalog, definition->pmu, NULL, model->foreign));
    }
    if (cores->count == 0)
        vec_push(cores,
                 catalog_unit(catalog, unit_usual_core_name(model->arch), NULL, model->foreign));
}

static void find_cores(struct catalog *catalog)
{
    const struct machine *machine = catalog->machine;

    for (size_t i = 0; i < machine->core_pmu_count; i++) {
        struct unit *unit = catalog_unit(catalog, machine_core_pmu(machine, i)->name, NULL, false);

        vec_push(&catalog->machine_cores, unit);
        if (!catalog->model.foreign)
            vec_push(&catalog->table_cores, unit);
    }
    if (catalog->machine_cores.count == 0)
        vec_push(&catalog->machine_cores,
                 catalog_unit(catalog, unit_usual_core_name(machine->arch), NULL, false));
    if (catalog->table_cores.count == 0)
        find_table_cores(catalog, &catalog->table_cores);
}

static enum section section_of(const struct record *record)
{
    if (record->entry.definition.kind == KIND_METRIC)
        return SECTION_METRICS;
    switch (record->unit->class) {
    case PMU_SOFTWARE:
        return SECTION_SOFTWARE;
    case PMU_TRACEPOINT:
        return SECTION_TRACEPOINTS;
    case PMU_UNCORE:
        return SECTION_UNCORE;
    case PMU_CORE:
    case PMU_OTHER:
        break;
    }
    return record->origin == ORIGIN_GENERIC ? SECTION_GENERIC : SECTION_CPU;
}

/* The kernel's generic names heed case: s390's counter INSTRUCTIONS is not `instructions`.
 * libpfm4 is no party to that, as the quick catalog must answer alike without it. */
static bool is_same_event(const struct name_link *link, const struct record *record,
                          const char *name)
{
    const struct record *known = link->record;
    bool generic = known->origin == ORIGIN_GENERIC || record->origin == ORIGIN_GENERIC;

    return known->entry.definition.kind == KIND_EVENT && known->unit == record->unit &&
           known->entry.definition.other_cpu == record->entry.definition.other_cpu &&
           (!generic || record->origin == ORIGIN_LIBPFM || text_equal(link->spelling, name));
}

static bool is_same_metric(const struct name_link *link, const struct record *record)
{
    const struct entry *known = &link->record->entry;
    const struct entry *entry = &record->entry;

    return known->definition.kind == KIND_METRIC && !known->shadowed &&
           known->definition.other_cpu == entry->definition.other_cpu &&
           (!known->core_type || !entry->core_type ||
            text_equal(known->core_type, entry->core_type));
}

/* The entry that holds `name` already, in the place where `record` wants it. */
static struct record *find_holder(const struct catalog *catalog, const struct record *record,
                                  const char *name)
{
    bool is_event = record->entry.definition.kind == KIND_EVENT;

    for (const struct name_link *link = names_find(catalog, name); link; link = link->next)
        if (is_event ? is_same_event(link, record, name) : is_same_metric(link, record))
            return link->record;
    return NULL;
}

static void add_alias(struct catalog *catalog, struct record *record, const char *alias)
{
    struct definition *definition = &record->entry.definition;

    if (!record->entry.shadowed && find_holder(catalog, record, alias))
        return;

    const char *copy = arena_strdup(&catalog->arena, alias);

    definition->aliases = definition->aliases
                              ? arena_printf(&catalog->arena, "%s,%s", definition->aliases, copy)
                              : copy;
    names_add(catalog, copy, record);
}

static void fill(const char **text, const char *other)
{
    if (!*text)
        *text = other;
}

static void absorb_text(struct definition *kept, const struct definition *other)
{
    /* Vendors leave some descriptions as a copy of the name. */
    if (other->description && text_equal_any_case(kept->description, kept->name))
        kept->description = NULL;
    fill(&kept->description, other->description);
    /* libpfm4's longer text is about the event as a whole, not one of its unit masks. */
    if (other->source != SOURCE_LIBPFM4)
        fill(&kept->long_description, other->long_description);
    fill(&kept->topic, other->topic);
    fill(&kept->note, other->note);
    if (kept->deprecated)
        fill(&kept->replaced_by, other->replaced_by);
}

/* What belongs to a code stays with it, unless the other source describes the same code. */
static void absorb(struct record *holder, const struct record *record)
{
    struct definition *kept = &holder->entry.definition;
    const struct definition *other = &record->entry.definition;

    absorb_text(kept, other);
    if (record->origin == ORIGIN_SYSFS) {
        if (holder->origin == ORIGIN_GENERIC)
            fill(&kept->event.terms, other->event.terms);
        fill(&kept->scale_unit, other->scale_unit);
        kept->event.per_package |= other->event.per_package;
        holder->is_level |= record->is_level;
    }
    if (text_equal(kept->event.terms, other->event.terms)) {
        fill(&kept->event.counters, other->event.counters);
        fill(&kept->event.errata, other->event.errata);
    }
}

/* A CPU's own formula for a built-in metric keeps the common threshold, and its basis, with which
 * the common note ends. */
static void inherit_threshold(struct catalog *catalog, struct definition *own,
                              const struct definition *common)
{
    if (own->metric.threshold)
        return;
    own->metric.threshold = common->metric.threshold;

    const char *basis = common->note ? strstr(common->note, "The threshold ") : NULL;

    if (basis)
        own->note = own->note ? arena_printf(&catalog->arena, "%s. %s", own->note, basis) : basis;
}

static void admit(struct catalog *catalog, struct record *record)
{
    record->entry.definition.aliases = NULL;
    record->entry.section = section_of(record);
    names_add(catalog, record->entry.definition.name, record);
    vec_push(&catalog->records, record);
}

static void place(struct catalog *catalog, struct record *record, const struct unit *unit)
{
    const char *name = record->entry.definition.name;
    bool is_event = record->entry.definition.kind == KIND_EVENT;
    AUTO_FREE(strlist) aliases = {0};

    record->unit = unit;
    record->entry.pmu = unit->name;
    record->entry.core_type = unit->core_type;
    strlist_split(&aliases, record->entry.definition.aliases, ",");

    struct record *holder = find_holder(catalog, record, name);

    for (size_t i = 0; is_event && !holder && i < aliases.count; i++)
        holder = find_holder(catalog, record, aliases.items[i]);
    if (holder && is_event) {
        absorb(holder, record);
        add_alias(catalog, holder, name);
    } else if (holder && holder->origin == ORIGIN_BUILTIN && record->origin == ORIGIN_BUILTIN) {
        inherit_threshold(catalog, &holder->entry.definition, &record->entry.definition);
    } else {
        record->entry.shadowed = holder != NULL;
        holder = record;
        admit(catalog, record);
    }
    vec_each(alias, &aliases)
        add_alias(catalog, holder, *alias);
}

static void place_on_each(struct catalog *catalog, struct record *record,
                          const struct unit_list *cores)
{
    const struct record pattern = *record;

    for (size_t i = 0; i < cores->count; i++) {
        if (i > 0) {
            record = arena_alloc(&catalog->arena, sizeof *record);
            *record = pattern;
        }
        place(catalog, record, cores->items[i]);
    }
}

static void merge_record(struct catalog *catalog, struct record *record)
{
    const struct definition *definition = &record->entry.definition;
    const struct unit_list *own =
        is_from_table(record) ? &catalog->table_cores : &catalog->machine_cores;
    const char *usual_core = unit_usual_core_name(catalog->model.arch);
    bool foreign = is_foreign(catalog, record);

    if (definition->pmu && text_starts_with(definition->pmu, "cpu_") && !foreign &&
        catalog_has_one_core_type(catalog)) {
        if (text_equal(definition->pmu, "cpu_core"))
            place_on_each(catalog, record, own);
        else if (record->origin == ORIGIN_PATH)
            place(catalog, record, catalog_unit(catalog, definition->pmu, NULL, false));
    } else if (definition->pmu) {
        struct unit *unit = catalog_unit(catalog, definition->pmu, definition->compat, foreign);

        /* Compat selects entries: those of other systems on a chip are not this catalog's. */
        if (!unit->compat || unit->instances.count > 0 || foreign || record->origin == ORIGIN_PATH)
            place(catalog, record, unit);
    } else if (definition->other_cpu) {
        place(catalog, record, catalog_unit(catalog, usual_core, NULL, foreign));
    } else {
        place_on_each(catalog, record, own);
    }
}

/* A metric for one core type goes before one of the same name for all. */
static void merge_metrics(struct catalog *catalog, enum origin origin, bool with_unit)
{
    vec_each(record, &catalog->pending) {
        const struct definition *definition = &(*record)->entry.definition;

        if (definition->kind == KIND_METRIC && (*record)->origin == origin &&
            (definition->pmu != NULL) == with_unit)
            merge_record(catalog, *record);
    }
}

void catalog_merge(struct catalog *catalog)
{
    static const enum origin metric_order[] = {ORIGIN_PATH, ORIGIN_BUILTIN, ORIGIN_IMPORTED};

    find_cores(catalog);
    vec_each(record, &catalog->pending)
        if ((*record)->entry.definition.kind == KIND_EVENT)
            merge_record(catalog, *record);
    for (size_t i = 0; i < COUNT_OF(metric_order); i++) {
        merge_metrics(catalog, metric_order[i], true);
        merge_metrics(catalog, metric_order[i], false);
    }
    vec_free(&catalog->pending);
}
