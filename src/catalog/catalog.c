#include "catalog/catalog.h"

#include "base/text.h"
#include "catalog/contents.h"
#include "catalog/load/host/kernel.h"

void catalog_free(struct catalog *catalog)
{
    if (!catalog)
        return;
    vec_each(unit, &catalog->units)
        unit_free(*unit);
    vec_free(&catalog->units);
    vec_free(&catalog->pending);
    vec_free(&catalog->records);
    vec_free(&catalog->entries);
    vec_free(&catalog->shadowed);
    strmap_free(&catalog->strings);
    strmap_free(&catalog->names);
    strmap_free(&catalog->descriptions);
    vec_free(&catalog->described);
    vec_free(&catalog->machine_cores);
    vec_free(&catalog->table_cores);
    strlist_free(&catalog->sources);
    model_free(&catalog->model);
    arena_free(&catalog->arena);
    free(catalog->probes);
    free(catalog);
}

const struct machine *catalog_machine(const struct catalog *catalog)
{
    return catalog->machine;
}

const struct model *catalog_model(const struct catalog *catalog)
{
    return &catalog->model;
}

bool catalog_is_quick(const struct catalog *catalog)
{
    return catalog->depth == CATALOG_QUICK;
}

const struct strlist *catalog_sources(const struct catalog *catalog)
{
    return &catalog->sources;
}

const char *catalog_hint(const struct catalog *catalog)
{
    return catalog->hint;
}

const struct entry_list *catalog_entries(const struct catalog *catalog)
{
    return &catalog->entries;
}

size_t catalog_position(const struct entry *entry)
{
    return record_of(entry)->position;
}

const struct entry_list *catalog_shadowed(const struct catalog *catalog)
{
    return &catalog->shadowed;
}

/* Of the entries that share a name, only those of the highest rank answer to it. */
static unsigned rank(const struct name_link *link, const char *name)
{
    const struct record *record = link->record;
    bool is_event = record->entry.definition.kind == KIND_EVENT;
    const bool by_weight[] = {
        text_equal(link->spelling, name),
        !record->entry.definition.other_cpu,
        is_event,
        !is_event || record->unit->instances.count > 0 || record->unit->class == PMU_SOFTWARE,
        !is_event || record->unit->class == PMU_CORE || record->unit->class == PMU_SOFTWARE,
    };
    unsigned sum = 1;

    for (size_t i = 0; i < COUNT_OF(by_weight); i++)
        sum = sum * 2 + by_weight[i];
    return sum;
}

static void add_once(struct entry_list *found, size_t first, const struct entry *entry)
{
    for (size_t i = first; i < found->count; i++)
        if (found->items[i] == entry)
            return;
    vec_push(found, entry);
}

static const char *find_best(const struct catalog *catalog, const char *name, bool with_metrics,
                             struct entry_list *found)
{
    const char *spelling = NULL;
    size_t first = found->count;
    unsigned best = 0;

    for (const struct name_link *link = names_find(catalog, name); link; link = link->next) {
        const struct entry *entry = &link->record->entry;

        if (entry->shadowed || (entry->definition.kind == KIND_METRIC && !with_metrics))
            continue;

        unsigned value = rank(link, name);

        if (value > best) {
            best = value;
            spelling = link->spelling;
            found->count = first;
        }
        if (value == best)
            add_once(found, first, entry);
    }
    return spelling;
}

/* perf's "LLC-misses" is a generic cache event, though a table may hold "llc-misses". */
static const char *find(const struct catalog *catalog, const char *name, bool with_metrics,
                        struct entry_list *found)
{
    size_t first = found->count;
    const char *spelling = find_best(catalog, name, with_metrics, found);
    char cache_name[CACHE_NAME_SIZE];

    if (text_equal(spelling, name) || !kernel_cache_name(name, !spelling, cache_name) ||
        !names_find(catalog, cache_name))
        return spelling;
    found->count = first;
    return find_best(catalog, cache_name, with_metrics, found);
}

const char *catalog_find(const struct catalog *catalog, const char *name, struct entry_list *found)
{
    return find(catalog, name, true, found);
}

const char *catalog_find_events(const struct catalog *catalog, const char *name,
                                struct entry_list *found)
{
    return find(catalog, name, false, found);
}

void catalog_find_metrics(const struct catalog *catalog, const char *name, struct entry_list *found)
{
    size_t first = found->count;

    for (const struct name_link *link = names_find(catalog, name); link; link = link->next)
        if (link->record->entry.definition.kind == KIND_METRIC)
            add_once(found, first, &link->record->entry);
}

enum {
    NEAREST_COUNT = 3,
    MOST_EDITS = 4,
    LETTERS_PER_EDIT = 3,
    LEAST_FRAGMENT = 4,
    LONGEST_SHOWN = 120,
};

struct nearest {
    const char *wanted;
    size_t limit, count;
    struct candidate {
        char name[LONGEST_SHOWN];
        size_t distance;
    } best[NEAREST_COUNT];
};

/* A name that holds the wanted one counts as further than any typo, and by its length. */
static bool measure(const struct nearest *nearest, const char *name, size_t *distance)
{
    *distance = text_distance(nearest->wanted, name, nearest->limit);
    if (*distance <= nearest->limit)
        return true;
    *distance = nearest->limit + strlen(name);
    return strlen(nearest->wanted) >= LEAST_FRAGMENT && strcasestr(name, nearest->wanted);
}

static void consider(struct nearest *nearest, const char *name)
{
    size_t distance;
    size_t place = 0;

    if (!measure(nearest, name, &distance))
        return;
    for (; place < nearest->count && nearest->best[place].distance <= distance; place++)
        if (text_equal_any_case(nearest->best[place].name, name))
            return;
    if (place == NEAREST_COUNT)
        return;
    nearest->count += nearest->count < NEAREST_COUNT;
    for (size_t i = nearest->count - 1; i > place; i--)
        nearest->best[i] = nearest->best[i - 1];
    nearest->best[place].distance = distance;
    text_copy(nearest->best[place].name, LONGEST_SHOWN, name);
}

static void consider_entry(struct nearest *nearest, const struct definition *definition)
{
    AUTO_FREE(strlist) others = {0};

    consider(nearest, definition->name);
    strlist_split(&others, definition->aliases, ",");
    if (definition->kind == KIND_METRIC)
        strlist_split(&others, definition->metric.groups, ";");
    vec_each(other, &others)
        consider(nearest, *other);
}

bool catalog_unknown_name(const struct catalog *catalog, const char *what, const char *name,
                          struct error *err)
{
    size_t edits = (strlen(name) + 1) / LETTERS_PER_EDIT;
    struct nearest nearest = {.wanted = name, .limit = edits < MOST_EDITS ? edits : MOST_EDITS};
    bool only_metrics = text_equal(what, "metric");
    AUTO_FREE(strbuf) text = {0};

    vec_each(entry, &catalog->entries)
        if (!only_metrics || (*entry)->definition.kind == KIND_METRIC)
            consider_entry(&nearest, &(*entry)->definition);
    for (size_t i = 0; i < nearest.count; i++) {
        const char *joint = i + 1 < nearest.count ? ", " : " or ";

        strbuf_addf(&text, "%s%s", i == 0 ? "Did you mean " : joint, nearest.best[i].name);
    }
    if (nearest.count > 0)
        strbuf_add_char(&text, '?');
    else
        strbuf_addf(&text, "Search the catalog with `pmtop list %sWORD`.",
                    only_metrics ? "--metrics " : "");
    if (nearest.count == 0 && catalog->hint)
        strbuf_addf(&text, " %s", catalog->hint);
    error_usage(err, "unknown %s '%.*s'. %s", what, LONGEST_SHOWN, name, text.text);
    return false;
}
