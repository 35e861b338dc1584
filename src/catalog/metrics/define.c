#include "catalog/metrics/define.h"

#include "base/text.h"
#include "catalog/metrics/expand.h"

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
    struct strlist core_types = {0};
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
    strlist_free(&core_types);
    while (!built && metrics->count > first)
        metric_free(&metrics->items[--metrics->count]);
    metric_fold_core_types(metrics, first);
    return built || error_prefix(err, "metric %s", name);
}
