#include "catalog/metrics/metric_group.h"

#include <strings.h>

#include "base/text.h"

bool metric_groups_have(const char *groups, const char *group)
{
    const size_t length = strlen(group);
    while (groups && *groups) {
        groups += strspn(groups, "; ");
        const size_t whole = strcspn(groups, ";");
        size_t trimmed = whole;
        while (trimmed > 0 && groups[trimmed - 1] == ' ')
            trimmed--;
        if (length > 0 && trimmed == length && strncasecmp(groups, group, length) == 0)
            return true;
        groups += whole;
    }
    return false;
}

void metric_collect_all(const struct catalog *catalog, struct entry_list *metrics)
{
    vec_each(item, catalog_entries(catalog))
        if ((*item)->definition.kind == KIND_METRIC)
            vec_push(metrics, *item);
    vec_each(item, catalog_shadowed(catalog))
        vec_push(metrics, *item);
}

static bool is_member(const struct catalog *catalog, const struct entry *entry, const char *group)
{
    struct entry_list namesakes = {0};
    catalog_find_metrics(catalog, entry->definition.name, &namesakes);
    bool member = false;
    vec_each(item, &namesakes)
        if (*item == entry ||
            ((*item)->shadowed && text_equal((*item)->core_type, entry->core_type)))
            member = member || metric_groups_have((*item)->definition.metric.groups, group);
    vec_free(&namesakes);
    return member;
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
