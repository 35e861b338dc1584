#include "catalog/search/related.h"

#include <strings.h>

#include "base/text.h"
#include "catalog/metrics/metric.h"

enum {
    LIST_LIMIT = 100 /* some families have a thousand members, which the search serves better */
};

struct collection {
    const struct catalog *catalog;
    const struct entry *entry;
    struct entry_list *lists;
};

static bool has(const struct entry_list *list, const struct entry *entry)
{
    return vec_any(item, list, *item == entry);
}

static bool core_types_agree(const char *a, const char *b)
{
    return !a || !b || text_equal(a, b);
}

static void add(const struct collection *collection, enum relation relation,
                const struct entry *other)
{
    if (other == collection->entry || collection->lists[relation].count == LIST_LIMIT ||
        !core_types_agree(other->core_type, collection->entry->core_type))
        return;
    for (size_t i = 0; i < RELATION_COUNT; i++)
        if (has(&collection->lists[i], other))
            return;
    vec_push(&collection->lists[relation], other);
}

/* An input that is written as a raw code has no entry. */
static void collect_inputs(const struct catalog *catalog, const struct entry *entry,
                           struct entry_list *inputs)
{
    struct metric metric;

    metric_from_entry(catalog, entry, &metric_whole_machine, &metric);
    vec_each(input, &metric.inputs)
        if (input->canonical)
            (void)catalog_find(catalog, input->canonical, inputs);
    metric_free(&metric);
}

static void add_inputs(const struct collection *collection)
{
    struct entry_list inputs = {0};

    collect_inputs(collection->catalog, collection->entry, &inputs);
    vec_each(input, &inputs)
        add(collection, RELATION_INPUT, *input);
    vec_free(&inputs);
}

static void add_users(const struct collection *collection)
{
    struct entry_list inputs = {0};

    vec_each(other, catalog_entries(collection->catalog)) {
        if ((*other)->definition.kind != KIND_METRIC)
            continue;
        inputs.count = 0;
        collect_inputs(collection->catalog, *other, &inputs);
        if (has(&inputs, collection->entry))
            add(collection, RELATION_USER, *other);
    }
    vec_free(&inputs);
}

static void add_fellow_answers(const struct collection *collection,
                               const struct vocabulary *vocabulary)
{
    struct entry_list answers = {0};

    vec_each(subject, &vocabulary->subjects) {
        answers.count = 0;
        subject_collect_answers(subject, collection->catalog, &answers);
        if (has(&answers, collection->entry))
            vec_each(answer, &answers)
                add(collection, RELATION_SUBJECT, *answer);
    }
    vec_free(&answers);
}

/* The length of "L2_RQSTS" in L2_RQSTS.MISS. Without a dot, it is all but the last word: L1D_CACHE
 * of L1D_CACHE_REFILL, and block:block_rq of block:block_rq_issue. */
static size_t family_length(const char *name)
{
    const char *end = strchr(name, '.');

    for (const char *at = name; !strchr(name, '.') && (at = strpbrk(at, "_-:")) != NULL; at++)
        end = at;
    return end ? (size_t)(end - name) : strlen(name);
}

static void add_family(const struct collection *collection)
{
    const char *name = collection->entry->definition.name;
    const size_t length = family_length(name);

    vec_each(item, catalog_entries(collection->catalog)) {
        const struct definition *other = &(*item)->definition;

        if ((*item)->section == collection->entry->section && !other->deprecated &&
            strncasecmp(other->name, name, length) == 0 &&
            (other->name[length] == name[length] || !other->name[length]))
            add(collection, RELATION_FAMILY, *item);
    }
}

void related_collect(const struct catalog *catalog, const struct vocabulary *vocabulary,
                     const struct entry *entry, struct entry_list lists[static RELATION_COUNT])
{
    const struct collection collection = {catalog, entry, lists};

    if (entry->definition.kind == KIND_METRIC) {
        add_inputs(&collection);
    } else {
        add_users(&collection);
        add_family(&collection);
    }
    add_fellow_answers(&collection, vocabulary);
}
