/* Places gathered into the rows that are shown: all of them, or by CPU, core, socket or node. */
#ifndef PMTOP_STATS_GROUPING_H
#define PMTOP_STATS_GROUPING_H

#include "stats/frame.h"

enum group_by {
    BY_ALL,
    BY_PLACE,
    BY_CORE,
    BY_SOCKET,
    BY_NODE,
    GROUP_BY_COUNT
};

enum {
    GROUP_LABEL_SIZE = 40
};

struct group {
    char label[GROUP_LABEL_SIZE]; /* "all", "cpu3", "socket0-core3", "socket0", "node0", "pid123" */
    enum group_by by;
    struct place place;    /* its first member */
    const size_t *members; /* indices of places; NULL for BY_ALL, which has them all */
    size_t member_count;

    /* Its part of the machine's, from 0 to 1; set by grouping_measure(), and 0 where not known. */
    double socket_share, core_share, cpu_share;
};

struct grouping {
    VEC_OF(struct group);
    size_t *members;
};

/* Whether the places tell enough for these rows. */
bool grouping_is_possible(enum group_by by, const struct place *places, size_t place_count);

/* Replaces what a zeroed or built grouping holds. BY_PLACE has a group for every place, in their
 * order. The others leave out a CPU whose position is unknown while its peers' is known: it has
 * never been online. */
void grouping_build(struct grouping *grouping, enum group_by by, const struct place *places,
                    size_t place_count);

/* Tells each group its shares of a machine with that many online sockets, cores and CPUs. */
void grouping_measure(struct grouping *grouping, const struct place *places, size_t place_count,
                      size_t sockets, size_t cores, size_t cpus);
void grouping_free(struct grouping *grouping);

/* What the group is: a CPU, a core, a process; PLACE_ANYWHERE for the one of all. */
enum place_kind group_kind(const struct group *group);

/* For BY_PLACE, after the process at a place has changed. */
void group_set_place(struct group *group, const struct place *place);

#endif
