#include "catalog/metrics/metric_group.h"

#include <strings.h>

#include "base/text.h"

void metric_collect_all(const struct catalog *catalog, struct entry_list *metrics)
{
    vec_each(item, catalog_entries(catalog))
        if ((*item)->definition.kind == KIND_METRIC)
            vec_push(metrics, *item);
    vec_each(item, catalog_shadowed(catalog))
        vec_push(metrics, *item);
}

/* Its own, and those of the shadowed metrics that it stands in for. A name may come twice. */
static void add_group_names(const struct catalog *catalog, const struct entry *entry,
                            struct strlist *names)
{
    struct entry_list namesakes = {0};
    catalog_find_metrics(catalog, entry->definition.name, &namesakes);
    vec_each(item, &namesakes)
        if (*item == entry ||
            ((*item)->shadowed && text_equal((*item)->core_type, entry->core_type)))
            strlist_split(names, (*item)->definition.metric.groups, ";");
    vec_free(&namesakes);
}

static bool is_member(const struct catalog *catalog, const struct entry *entry, const char *group)
{
    AUTO_FREE(strlist) names = {0};
    add_group_names(catalog, entry, &names);
    return strlist_has_any_case(&names, group);
}

static void join_group(struct metric_groups *groups, const char *name, const struct entry *entry)
{
    size_t i = 0;
    while (i < groups->count && !text_equal_any_case(groups->items[i].name, name))
        i++;
    if (i == groups->count)
        vec_push(groups, (struct metric_group){.name = mem_strdup(name)});

    struct entry_list *members = &groups->items[i].members;
    if (members->count == 0 || members->items[members->count - 1] != entry)
        vec_push(members, entry);
}

static int compare_groups(const void *left, const void *right)
{
    const struct metric_group *a = left, *b = right;
    return a->name && b->name ? strcasecmp(a->name, b->name) : !a->name - !b->name;
}

void metric_groups_collect(const struct catalog *catalog, const struct entry *const *metrics,
                           size_t count, struct metric_groups *groups)
{
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE(strlist) names = {0};
        add_group_names(catalog, metrics[i], &names);
        vec_each(name, &names)
            join_group(groups, *name, metrics[i]);
        if (names.count == 0)
            join_group(groups, NULL, metrics[i]);
    }
    vec_sort(groups, compare_groups);
}

void metric_groups_free(struct metric_groups *groups)
{
    vec_each(group, groups) {
        free(group->name);
        vec_free(&group->members);
    }
    vec_free(groups);
}

void metric_collect_group(const struct catalog *catalog, const char *group,
                          struct entry_list *members)
{
    vec_each(item, catalog_entries(catalog))
        if ((*item)->definition.kind == KIND_METRIC && is_member(catalog, *item, group))
            vec_push(members, *item);
}

const struct entry *metric_in_use(const struct catalog *catalog, const struct entry *entry)
{
    return catalog_machine(catalog)->topology.smt_active ? metric_with_smt(catalog, entry) : entry;
}

const struct entry *metric_with_smt(const struct catalog *catalog, const struct entry *entry)
{
    if (entry->definition.source == SOURCE_BUILTIN)
        return entry;
    char *name = mem_printf("%s_SMT", entry->definition.name);
    struct entry_list found = {0};
    catalog_find_metrics(catalog, name, &found);
    const struct entry *used = entry;
    vec_each(item, &found)
        if ((*item)->definition.source == entry->definition.source &&
            text_equal((*item)->core_type, entry->core_type))
            used = *item;
    vec_free(&found);
    free(name);
    return used;
}
