#include "catalog/contents.h"

#include "base/text.h"

const char *catalog_share(struct catalog *catalog, const char *text)
{
    if (text_is_empty(text))
        return NULL;

    char *copy = strmap_get(&catalog->strings, text);

    if (!copy) {
        copy = arena_strdup(&catalog->arena, text);
        strmap_put(&catalog->strings, copy, copy);
    }
    return copy;
}

struct unit *catalog_unit(struct catalog *catalog, const char *name, const char *compat,
                          bool foreign)
{
    vec_each(known, &catalog->units)
        if ((*known)->foreign == foreign && text_equal((*known)->name, name) &&
            text_equal((*known)->compat, compat))
            return *known;

    struct unit *unit = arena_alloc(&catalog->arena, sizeof *unit);

    unit->name = catalog_share(catalog, name);
    unit->compat = catalog_share(catalog, compat);
    unit->foreign = foreign;
    unit_match(unit, catalog->machine, &catalog->model);
    vec_push(&catalog->units, unit);
    return unit;
}

/* Under a hypervisor "cpu" could be either kind of core. */
bool catalog_has_one_core_type(const struct catalog *catalog)
{
    const struct machine *machine = catalog->machine;

    return !catalog->model.foreign && machine->core_pmu_count == 1 &&
           (machine_find_pmu(machine, "cpu_core") ||
            (machine_find_pmu(machine, "cpu") && !machine->under_hypervisor));
}

static void share_each(struct catalog *catalog, const char **const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *texts[i] = catalog_share(catalog, *texts[i]);
}

static void keep_strings(struct catalog *catalog, struct definition *definition)
{
    struct event_definition *event = &definition->event;
    struct metric_definition *metric = &definition->metric;
    const char **const common[] = {
        &definition->aliases, &definition->pmu,         &definition->compat,
        &definition->topic,   &definition->description, &definition->long_description,
        &definition->note,    &definition->scale_unit,  &definition->replaced_by,
    };
    const char **const of_event[] = {&event->counters, &event->errata, &event->unusable};
    const char **const of_metric[] = {
        &metric->formula,     &metric->threshold,   &metric->groups,
        &metric->constraint,  &metric->no_group,    &metric->parent,
        &metric->aggregation, &metric->locate_with, &metric->unavailable,
    };

    definition->name = arena_strdup(&catalog->arena, definition->name);
    share_each(catalog, common, COUNT_OF(common));
    if (definition->kind == KIND_EVENT) {
        event->terms = arena_strdup(&catalog->arena, event->terms);
        share_each(catalog, of_event, COUNT_OF(of_event));
    } else {
        share_each(catalog, of_metric, COUNT_OF(of_metric));
    }
    if (definition->long_description == definition->description)
        definition->long_description = NULL;
}

struct record *catalog_add(struct catalog *catalog, const struct definition *definition,
                           enum origin origin)
{
    struct record *record = arena_alloc(&catalog->arena, sizeof *record);

    record->entry.definition = *definition;
    record->entry.state = STATE_AVAILABLE;
    record->origin = origin;
    keep_strings(catalog, &record->entry.definition);
    vec_push(&catalog->pending, record);
    return record;
}

const struct name_link *names_find(const struct catalog *catalog, const char *name)
{
    return strmap_get(&catalog->names, name);
}

void names_add(struct catalog *catalog, const char *spelling, struct record *record)
{
    struct name_link *link = arena_alloc(&catalog->arena, sizeof *link);
    struct name_link *last = strmap_get(&catalog->names, spelling);

    *link = (struct name_link){.spelling = spelling, .record = record};
    if (!last) {
        strmap_put(&catalog->names, spelling, link);
        return;
    }
    while (last->next)
        last = last->next;
    last->next = link;
}
