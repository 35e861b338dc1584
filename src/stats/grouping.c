#include "stats/grouping.h"

#include <stdio.h>

struct ranked_place {
    int major, minor;
    size_t index;
    struct place place;
};

bool grouping_is_possible(enum group_by by, const struct place *places, size_t place_count)
{
    const enum place_kind kind = place_count ? places[0].kind : PLACE_ANYWHERE;
    if (by == BY_ALL || by == BY_PLACE || kind == PLACE_CPU)
        return true;
    if (by == BY_NODE)
        return kind == PLACE_NODE;
    return kind == PLACE_CORE || (kind == PLACE_SOCKET && by == BY_SOCKET);
}

enum place_kind group_kind(const struct group *group)
{
    static const enum place_kind kinds[] = {
        [BY_ALL] = PLACE_ANYWHERE,
        [BY_CORE] = PLACE_CORE,
        [BY_SOCKET] = PLACE_SOCKET,
        [BY_NODE] = PLACE_NODE,
    };
    return group->by == BY_PLACE ? group->place.kind : kinds[group->by];
}

static void label_group(struct group *group)
{
    const struct place *place = &group->place;
    const enum place_kind kind = group_kind(group);
    const size_t size = sizeof(group->label);
    if (kind == PLACE_CPU)
        snprintf(group->label, size, "cpu%d", place->id);
    else if (kind == PLACE_CORE)
        snprintf(group->label, size, "socket%d-core%d", place->socket, place->core);
    else if (kind == PLACE_SOCKET)
        snprintf(group->label, size, "socket%d", place->socket);
    else if (kind == PLACE_NODE)
        snprintf(group->label, size, "node%d", place->node);
    else if (kind == PLACE_PROCESS && place->id >= 0)
        snprintf(group->label, size, "pid%d", place->id);
    else
        snprintf(group->label, size, "%s", kind == PLACE_PROCESS ? "others" : "all");
}

void group_set_place(struct group *group, const struct place *place)
{
    group->place = *place;
    label_group(group);
}

/* The highest socket, core and node, each -1 when the machine tells none. */
static struct place highest_position(const struct place *places, size_t count)
{
    struct place top = {.socket = -1, .core = -1, .node = -1};
    for (size_t i = 0; i < count; i++) {
        top.socket = places[i].socket > top.socket ? places[i].socket : top.socket;
        top.core = places[i].core > top.core ? places[i].core : top.core;
        top.node = places[i].node > top.node ? places[i].node : top.node;
    }
    return top;
}

static struct ranked_place rank(enum group_by by, struct place place, size_t index,
                                const struct place *top)
{
    place.socket = top->socket < 0 ? 0 : place.socket;
    place.core = top->core < 0 ? place.id : place.core;
    place.node = top->node < 0 ? 0 : place.node;
    return (struct ranked_place){
        .major = by == BY_PLACE  ? (int)index
                 : by == BY_NODE ? place.node
                                 : place.socket,
        .minor = by == BY_CORE ? place.core : 0,
        .index = index,
        .place = place,
    };
}

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked_place *a = left, *b = right;
    if (a->major != b->major)
        return a->major < b->major ? -1 : 1;
    if (a->minor != b->minor)
        return a->minor < b->minor ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static struct group *add_group(struct grouping *grouping, enum group_by by,
                               const struct place *place)
{
    struct group *group = vec_add(grouping);
    group->by = by;
    group_set_place(group, place);
    return group;
}

void grouping_build(struct grouping *grouping, enum group_by by, const struct place *places,
                    size_t place_count)
{
    grouping_free(grouping);
    if (by == BY_ALL) {
        add_group(grouping, by, &(struct place){.kind = PLACE_ANYWHERE})->member_count =
            place_count;
        return;
    }
    const struct place top = highest_position(places, place_count);
    struct ranked_place *ranks = mem_array(place_count, sizeof(*ranks));
    for (size_t i = 0; i < place_count; i++)
        ranks[i] = rank(by, places[i], i, &top);
    qsort(ranks, place_count, sizeof(*ranks), compare_ranks);

    grouping->members = mem_array(place_count, sizeof(*grouping->members));
    for (size_t i = 0; i < place_count; i++) {
        if (ranks[i].major < 0 || ranks[i].minor < 0)
            continue;
        if (!i || ranks[i].major != ranks[i - 1].major || ranks[i].minor != ranks[i - 1].minor)
            add_group(grouping, by, &ranks[i].place)->members = &grouping->members[i];
        grouping->members[i] = ranks[i].index;
        grouping->items[grouping->count - 1].member_count++;
    }
    free(ranks);
}

/* Adds to `counts`, by group, how many cores or sockets have a place in it. */
static void count_units(const struct grouping *grouping, enum group_by by,
                        const struct place *places, size_t place_count, size_t counts[])
{
    size_t *group_of = mem_array(place_count, sizeof(*group_of)); /* from 1 */
    size_t *last_unit = mem_array(grouping->count, sizeof(*last_unit));
    for (size_t g = 0; g < grouping->count; g++) {
        const struct group *group = &grouping->items[g];
        for (size_t i = 0; i < group->member_count; i++)
            group_of[group->members ? group->members[i] : i] = g + 1;
    }
    struct grouping units = {0};
    grouping_build(&units, by, places, place_count);
    for (size_t unit = 1; unit <= units.count; unit++) {
        for (size_t i = 0; i < units.items[unit - 1].member_count; i++) {
            const size_t g = group_of[units.items[unit - 1].members[i]];
            if (g && last_unit[g - 1] != unit) {
                last_unit[g - 1] = unit;
                counts[g - 1]++;
            }
        }
    }
    grouping_free(&units);
    free(group_of);
    free(last_unit);
}

static double share(size_t part, size_t whole)
{
    return part < whole ? (double)part / (double)whole : 1;
}

void grouping_measure(struct grouping *grouping, const struct place *places, size_t place_count,
                      size_t sockets, size_t cores, size_t cpus)
{
    if (!grouping->count || !grouping_is_possible(BY_SOCKET, places, place_count))
        return;
    size_t *socket_counts = mem_array(grouping->count, sizeof(*socket_counts));
    size_t *core_counts = mem_array(grouping->count, sizeof(*core_counts));
    count_units(grouping, BY_SOCKET, places, place_count, socket_counts);
    const bool has_cores = grouping_is_possible(BY_CORE, places, place_count);
    if (has_cores)
        count_units(grouping, BY_CORE, places, place_count, core_counts);
    for (size_t g = 0; g < grouping->count; g++) {
        struct group *group = &grouping->items[g];
        group->socket_share = share(socket_counts[g], sockets);
        group->core_share = has_cores ? share(core_counts[g], cores) : group->socket_share;
        group->cpu_share = group->core_share;
        if (places[0].kind != PLACE_CPU)
            continue;
        /* A CPU that has never been online has no socket. */
        size_t online = 0;
        for (size_t i = 0; i < group->member_count; i++)
            online += places[group->members ? group->members[i] : i].socket >= 0;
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
