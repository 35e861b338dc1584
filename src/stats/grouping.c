#include "stats/grouping.h"

#include <stdio.h>

struct ranked_aggr {
    int major, minor;
    size_t index;
    struct aggr_id aggr;
};

bool grouping_is_possible(enum group_by by, const struct aggr_id *aggr_ids, size_t aggr_count)
{
    const enum aggr_kind kind = aggr_count ? aggr_ids[0].kind : AGGR_ANYWHERE;
    if (by == BY_ALL || by == BY_AGGR_ID || kind == AGGR_CPU)
        return true;
    if (by == BY_NODE)
        return kind == AGGR_NODE;
    return !grouping_needs_machine(by) &&
           (kind == AGGR_CORE || (kind == AGGR_SOCKET && by == BY_SOCKET));
}

enum aggr_kind group_kind(const struct aggr_group *group)
{
    static const enum aggr_kind kinds[] = {
        [BY_ALL] = AGGR_ANYWHERE, [BY_CORE] = AGGR_CORE, [BY_CLUSTER] = AGGR_CLUSTER,
        [BY_CACHE] = AGGR_CACHE,  [BY_DIE] = AGGR_DIE,   [BY_SOCKET] = AGGR_SOCKET,
        [BY_NODE] = AGGR_NODE,
    };
    return group->by == BY_AGGR_ID ? group->aggr.kind : kinds[group->by];
}

const char *grouping_noun(const struct aggr_group *group)
{
    static const char *const nouns[] = {
        [AGGR_CPU] = "CPUs",       [AGGR_ANYWHERE] = "rows",  [AGGR_PROCESS] = "processes",
        [AGGR_CORE] = "cores",     [AGGR_DIE] = "dies",       [AGGR_CLUSTER] = "clusters",
        [AGGR_CACHE] = "caches",   [AGGR_SOCKET] = "sockets", [AGGR_NODE] = "nodes",
        [AGGR_CGROUP] = "cgroups",
    };
    return group->instance ? "units" : nouns[group_kind(group)];
}

static void label_group(struct aggr_group *group)
{
    const struct aggr_id *aggr = &group->aggr;
    const enum aggr_kind kind = group_kind(group);
    const size_t size = sizeof(group->label);
    if (kind == AGGR_CPU)
        snprintf(group->label, size, "cpu%d", aggr->id);
    else if (kind == AGGR_CORE)
        snprintf(group->label, size, "socket%d-core%d", aggr->socket, aggr->core);
    else if (kind == AGGR_CLUSTER)
        snprintf(group->label, size, "cluster%d", group->unit);
    else if (kind == AGGR_CACHE)
        snprintf(group->label, size, "cache%d", group->unit);
    else if (kind == AGGR_DIE)
        snprintf(group->label, size, "socket%d-die%d", aggr->socket, group->unit);
    else if (kind == AGGR_SOCKET)
        snprintf(group->label, size, "socket%d", aggr->socket);
    else if (kind == AGGR_NODE)
        snprintf(group->label, size, "node%d", aggr->node);
    else if (kind == AGGR_CGROUP)
        snprintf(group->label, size, "%s", aggr->comm);
    else if (kind == AGGR_PROCESS && aggr->id >= 0)
        snprintf(group->label, size, "pid%d", aggr->id);
    else
        snprintf(group->label, size, "%s", kind == AGGR_PROCESS ? "others" : "all");
}

void group_set_aggr_id(struct aggr_group *group, const struct aggr_id *aggr)
{
    group->aggr = *aggr;
    label_group(group);
}

/* The highest socket, core and node, each -1 when the machine tells none. */
static struct aggr_id highest_position(const struct aggr_id *aggr_ids, size_t count)
{
    struct aggr_id top = {.socket = -1, .core = -1, .node = -1};
    for (size_t i = 0; i < count; i++) {
        top.socket = aggr_ids[i].socket > top.socket ? aggr_ids[i].socket : top.socket;
        top.core = aggr_ids[i].core > top.core ? aggr_ids[i].core : top.core;
        top.node = aggr_ids[i].node > top.node ? aggr_ids[i].node : top.node;
    }
    return top;
}

static struct ranked_aggr rank(enum group_by by, struct aggr_id aggr, size_t index,
                               const struct aggr_id *top)
{
    aggr.socket = top->socket < 0 ? 0 : aggr.socket;
    aggr.core = top->core < 0 ? aggr.id : aggr.core;
    aggr.node = top->node < 0 ? 0 : aggr.node;
    return (struct ranked_aggr){
        .major = by == BY_AGGR_ID ? (int)index
                 : by == BY_NODE  ? aggr.node
                                  : aggr.socket,
        .minor = by == BY_CORE ? aggr.core : 0,
        .index = index,
        .aggr = aggr,
    };
}

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked_aggr *a = left, *b = right;
    if (a->major != b->major)
        return a->major < b->major ? -1 : 1;
    if (a->minor != b->minor)
        return a->minor < b->minor ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static struct aggr_group *add_group(struct grouping *grouping, enum group_by by,
                                    const struct aggr_id *aggr, int unit)
{
    struct aggr_group *group = vec_add(grouping);
    group->unit = unit;
    group->by = by;
    group_set_aggr_id(group, aggr);
    return group;
}

void grouping_build_units(struct grouping *grouping, enum group_by by,
                          const struct aggr_id *aggr_ids, size_t aggr_count, const int units[])
{
    grouping_free(grouping);
    if (by == BY_ALL) {
        add_group(grouping, by, &(struct aggr_id){.kind = AGGR_ANYWHERE}, 0)->member_count =
            aggr_count;
        return;
    }
    const struct aggr_id top = highest_position(aggr_ids, aggr_count);
    struct ranked_aggr *ranks = mem_array(aggr_count, sizeof(*ranks));
    for (size_t i = 0; i < aggr_count; i++) {
        ranks[i] = rank(by, aggr_ids[i], i, &top);
        ranks[i].minor = units ? units[i] : ranks[i].minor;
    }
    qsort(ranks, aggr_count, sizeof(*ranks), compare_ranks);

    grouping->members = mem_array(aggr_count, sizeof(*grouping->members));
    for (size_t i = 0; i < aggr_count; i++) {
        if (ranks[i].major < 0 || ranks[i].minor < 0)
            continue;
        if (!i || ranks[i].major != ranks[i - 1].major || ranks[i].minor != ranks[i - 1].minor)
            add_group(grouping, by, &ranks[i].aggr, ranks[i].minor)->members =
                &grouping->members[i];
        grouping->members[i] = ranks[i].index;
        grouping->items[grouping->count - 1].member_count++;
    }
    free(ranks);
}

void grouping_build(struct grouping *grouping, enum group_by by, const struct aggr_id *aggr_ids,
                    size_t aggr_count)
{
    grouping_build_units(grouping, by, aggr_ids, aggr_count, NULL);
}

/* Adds to `counts`, by group, how many cores or sockets have an aggregation id in it. */
static void count_units(const struct grouping *grouping, enum group_by by,
                        const struct aggr_id *aggr_ids, size_t aggr_count, size_t counts[])
{
    size_t *group_of = mem_array(aggr_count, sizeof(*group_of)); /* from 1 */
    size_t *last_unit = mem_array(grouping->count, sizeof(*last_unit));
    for (size_t g = 0; g < grouping->count; g++) {
        const struct aggr_group *group = &grouping->items[g];
        for (size_t i = 0; i < group->member_count; i++)
            group_of[group->members ? group->members[i] : i] = g + 1;
    }
    AUTO_FREE(grouping) units = {0};
    grouping_build(&units, by, aggr_ids, aggr_count);
    for (size_t unit = 1; unit <= units.count; unit++) {
        for (size_t i = 0; i < units.items[unit - 1].member_count; i++) {
            const size_t g = group_of[units.items[unit - 1].members[i]];
            if (g && last_unit[g - 1] != unit) {
                last_unit[g - 1] = unit;
                counts[g - 1]++;
            }
        }
    }
    free(group_of);
    free(last_unit);
}

static double share(size_t part, size_t whole)
{
    return part < whole ? (double)part / (double)whole : 1;
}

void grouping_measure(struct grouping *grouping, const struct aggr_id *aggr_ids, size_t aggr_count,
                      size_t sockets, size_t cores, size_t cpus)
{
    if (!grouping->count || !grouping_is_possible(BY_SOCKET, aggr_ids, aggr_count))
        return;
    size_t *socket_counts = mem_array(grouping->count, sizeof(*socket_counts));
    size_t *core_counts = mem_array(grouping->count, sizeof(*core_counts));
    count_units(grouping, BY_SOCKET, aggr_ids, aggr_count, socket_counts);
    const bool has_cores = grouping_is_possible(BY_CORE, aggr_ids, aggr_count);
    if (has_cores)
        count_units(grouping, BY_CORE, aggr_ids, aggr_count, core_counts);
    for (size_t g = 0; g < grouping->count; g++) {
        struct aggr_group *group = &grouping->items[g];
        group->socket_share = share(socket_counts[g], sockets);
        group->core_share = has_cores ? share(core_counts[g], cores) : group->socket_share;
        group->cpu_share = group->core_share;
        if (aggr_ids[0].kind != AGGR_CPU)
            continue;
        /* A CPU that has never been online has no socket. */
        size_t online = 0;
        for (size_t i = 0; i < group->member_count; i++)
            online += aggr_ids[group->members ? group->members[i] : i].socket >= 0;
        group->cpu_share = share(online ? online : group->member_count, cpus);
    }
    free(socket_counts);
    free(core_counts);
}

void grouping_free(struct grouping *grouping)
{
    vec_free(grouping);
    free(grouping->members);
    grouping->members = NULL;
}
