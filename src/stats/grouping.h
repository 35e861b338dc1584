/* Aggregation ids gathered into the rows that are shown: all of them, or by CPU, core, cluster,
 * last-level cache, die, socket or node. */
#ifndef PMTOP_STATS_GROUPING_H
#define PMTOP_STATS_GROUPING_H

#include "stats/frame.h"

enum group_by {
    BY_ALL,
    BY_AGGR_ID,
    BY_CORE,
    BY_CLUSTER,
    BY_CACHE,
    BY_DIE,
    BY_SOCKET,
    BY_NODE,
    BY_INSTANCE, /* of an uncore PMU; as BY_AGGR_ID for a watch that has none */
    GROUP_BY_COUNT
};

enum {
    GROUP_LABEL_SIZE = 40
};

struct watch;

struct aggr_group {
    char label[GROUP_LABEL_SIZE]; /* "all", "cpu3", "socket0-core3", "socket0", "node0", "pid123" */
    enum group_by by;
    struct aggr_id aggr;   /* its first member */
    const size_t *members; /* indices of aggregation ids; NULL for BY_ALL, which has them all */
    size_t member_count;
    int unit;                     /* the id of its cluster, cache or die */
    int die;                      /* of its first member, where `unit` is set */
    const struct watch *instance; /* by instance: the watch that has this row's values; else NULL */

    /* Its part of the machine's, from 0 to 1; set by grouping_measure(), and 0 where not known. */
    double socket_share, core_share, cpu_share;
};

struct grouping {
    VEC_OF(struct aggr_group);
    size_t *members;
};

/* Whether the aggregation ids tell enough for these rows. */
bool grouping_is_possible(enum group_by by, const struct aggr_id *aggr_ids, size_t aggr_count);

/* Replaces what a zeroed or built grouping holds. BY_AGGR_ID has a group for every aggregation id,
 * in their order. The others leave out a CPU whose position is unknown while its peers' is known:
 * it has never been online. */
void grouping_build(struct grouping *grouping, enum group_by by, const struct aggr_id *aggr_ids,
                    size_t aggr_count);

/* Whether the aggregation ids do not tell these rows, so that the machine must. */
static inline bool grouping_needs_machine(enum group_by by)
{
    return by == BY_CLUSTER || by == BY_CACHE || by == BY_DIE;
}

/* grouping_build() for those. `units` has each CPU's cluster, cache or die, or -1 to leave it out.
 */
void grouping_build_units(struct grouping *grouping, enum group_by by,
                          const struct aggr_id *aggr_ids, size_t aggr_count, const int units[]);

/* Tells each group its shares of a machine with that many online sockets, cores and CPUs. */
void grouping_measure(struct grouping *grouping, const struct aggr_id *aggr_ids, size_t aggr_count,
                      size_t sockets, size_t cores, size_t cpus);
void grouping_free(struct grouping *grouping);

/* What the group is: a CPU, a core, a process; AGGR_ANYWHERE for the one of all. */
enum aggr_kind group_kind(const struct aggr_group *group);

/* What several such groups are called: "CPUs", "cores". */
const char *grouping_noun(const struct aggr_group *group);

/* For BY_AGGR_ID, after the process at an aggregation id has changed. */
void group_set_aggr_id(struct aggr_group *group, const struct aggr_id *aggr);

#endif
