#include "catalog/metrics/resolve.h"

#include "base/number.h"
#include "base/text.h"
#include "catalog/contents.h"
#include "catalog/metrics/expand.h"
#include "catalog/metrics/metric_group.h"
#include "catalog/metrics/topdown.h"

#define TOPDOWN_GROUP "TopdownL1"

enum request_kind {
    REQUEST_METRIC,
    REQUEST_INSTANCE, /* NAME_3, where the formula of NAME has a ? */
    REQUEST_GROUP,
};

/* What a name asks for. */
struct metric_request {
    const char *name;
    enum request_kind kind;
    struct entry_list entries; /* empty for an unknown name */
    unsigned index;
};

static void keep_listed_metrics(struct entry_list *entries)
{
    vec_keep(item, entries, (*item)->definition.kind == KIND_METRIC && !(*item)->shadowed);
}

/* An event in exactly this case does not hide a metric in another. */
static bool find_metric(const struct catalog *catalog, const char *name, struct entry_list *found)
{
    catalog_find(catalog, name, found);
    keep_listed_metrics(found);
    if (found->count == 0)
        catalog_find_metrics(catalog, name, found);
    keep_listed_metrics(found);
    return found->count > 0;
}

static bool find_instance(const struct catalog *catalog, struct metric_request *request)
{
    const char *mark = strrchr(request->name, '_');
    uint64_t index = 0;
    if (!mark || !number_parse(mark + 1, &index) || index > UINT16_MAX)
        return false;
    char *base = mem_strndup(request->name, (size_t)(mark - request->name));
    if (find_metric(catalog, base, &request->entries)) {
        const char *formula = request->entries.items[0]->definition.metric.formula;
        if (!formula || !strchr(formula, '?'))
            request->entries.count = 0;
    }
    free(base);
    request->index = (unsigned)index;
    return request->entries.count > 0;
}

static void find_level(const struct catalog *catalog, unsigned depth, struct entry_list *entries)
{
    struct topdown_forest forest = {0};
    topdown_build(catalog, &forest);
    vec_each(tree, &forest)
        vec_each(node, &tree->nodes)
            if (node->depth == depth)
                vec_push(entries, node->entry);
    topdown_free(&forest);
}

static struct metric_request find_request(const struct catalog *catalog, const char *name)
{
    struct metric_request request = {.name = name, .kind = REQUEST_GROUP};
    /* These two levels are built in too, and AMD has other names for them, so the tree decides. */
    if (text_equal_any_case(name, TOPDOWN_GROUP))
        find_level(catalog, 0, &request.entries);
    else if (text_equal_any_case(name, "TopdownL2"))
        find_level(catalog, 1, &request.entries);
    if (request.entries.count || text_equal_any_case(name, TOPDOWN_GROUP))
        return request;
    if (find_metric(catalog, name, &request.entries))
        request.kind = REQUEST_METRIC;
    else if (find_instance(catalog, &request))
        request.kind = REQUEST_INSTANCE;
    else
        metric_collect_group(catalog, name, &request.entries);
    return request;
}

bool metric_exists(const struct catalog *catalog, const char *name)
{
    struct metric_request request = find_request(catalog, name);
    const bool exists = request.entries.count > 0;
    vec_free(&request.entries);
    return exists;
}

static void add_entry(const struct catalog *catalog, const struct metric_request *request,
                      const struct entry *entry, const struct metric_context *context,
                      struct metric_list *metrics)
{
    unsigned index = request->kind == REQUEST_INSTANCE ? request->index : 0;
    unsigned count = 0;
    do {
        struct metric *metric = vec_add(metrics);
        count = metric_build_entry(catalog, entry, context, index, metric);
        if (request->kind == REQUEST_GROUP) {
            metric->ungrouped |=
                text_list_has(entry->definition.metric.no_group, ';', request->name);
        } else if (count == 0) {
            free(metric->name);
            metric->name = mem_strdup(request->name);
        }
    } while (request->kind != REQUEST_INSTANCE && ++index < count);
}

/* Whether both come from one definition that names no core type. */
static bool is_copy_for_core_type(const struct entry *a, const struct entry *b)
{
    return !a->definition.pmu && !b->definition.pmu &&
           text_equal(a->definition.name, b->definition.name);
}

static void add_entries(const struct catalog *catalog, const struct metric_request *request,
                        const struct metric_context *context, struct metric_list *metrics)
{
    const struct entry_list *entries = &request->entries;
    size_t first_copy = metrics->count;
    for (size_t i = 0; i < entries->count; i++) {
        add_entry(catalog, request, entries->items[i], context, metrics);
        if (i + 1 < entries->count &&
            is_copy_for_core_type(entries->items[i], entries->items[i + 1]))
            continue;
        if (entries->items[i]->core_type)
            metric_fold_core_types(metrics, first_copy);
        first_copy = metrics->count;
    }
}

bool metric_resolve(const struct catalog *catalog, const char *name,
                    const struct metric_context *context, struct metric_list *metrics,
                    struct error *err)
{
    struct metric_request request = find_request(catalog, name);
    const size_t first = metrics->count;
    add_entries(catalog, &request, context, metrics);
    vec_free(&request.entries);

    /* An imported catalog may give the group other members. */
    if (request.kind == REQUEST_GROUP && !context->find_event && catalog->any_imported)
        for (size_t i = first; i < metrics->count; i++)
            metrics->items[i].provisional = true;
    if (metrics->count > first)
        return true;
    return text_equal_any_case(name, TOPDOWN_GROUP)
               ? topdown_refuse(catalog, name, err)
               : catalog_unknown_name(catalog, "metric", name, err);
}

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

enum {
    NAME_LIMIT = 64
};

/* A name must be one that other formulas can write. */
static bool check_name(const char *name, struct error *err)
{
    const size_t length = strlen(name);
    if (length == 0)
        return error_usage(err, "a metric needs a name: write NAME=FORMULA");
    if (length > NAME_LIMIT)
        return error_usage(err, "the metric name '%.*s...' is too long; the limit is %d characters",
                           NAME_LIMIT, name, NAME_LIMIT);
    if (strspn(name, LETTERS) == 0 || strspn(name, LETTERS "0123456789.-") < length)
        return error_usage(err,
                           "'%s' cannot name a metric: start with a letter, and go on with "
                           "letters, digits, '_', '.' or '-'",
                           name);
    if (formula_is_keyword(name) || text_equal_any_case(name, "duration_time"))
        return error_usage(err, "'%s' cannot name a metric: it is a word of the formula language",
                           name);
    return true;
}

/* None unless the CPU is hybrid. Every core type counts instructions. */
static void list_core_types(const struct catalog *catalog, struct strlist *core_types)
{
    struct entry_list found = {0};
    catalog_find(catalog, "instructions", &found);
    vec_each(item, &found)
        if ((*item)->core_type && !strlist_has(core_types, (*item)->core_type))
            strlist_add(core_types, (*item)->core_type);
    vec_free(&found);
}

bool metric_define(const struct catalog *catalog, const char *name, const char *formula,
                   const struct metric_context *context, struct metric_list *metrics,
                   struct error *err)
{
    if (!check_name(name, err))
        return false;
    AUTO_FREE(strlist) core_types = {0};
    list_core_types(catalog, &core_types);
    const struct subject subject = {.name = name, .formula = formula};
    const size_t first = metrics->count;
    bool built = true;
    for (size_t i = 0; built && (i == 0 || i < core_types.count); i++) {
        struct expansion expansion = {.catalog = catalog,
                                      .context = context,
                                      .core_type = core_types.count ? core_types.items[i] : NULL};
        built = metric_build(&expansion, &subject, vec_add(metrics), err);
        if (built && expansion.indexed)
            built = error_usage(err, "a '?' stands for many values; write a number in its place");
        expansion_free(&expansion);
    }
    while (!built && metrics->count > first)
        metric_free(&metrics->items[--metrics->count]);
    metric_fold_core_types(metrics, first);
    return built || error_prefix(err, "metric %s", name);
}
