/* Which CPUs there are, and how they share cores, sockets and memory. */
#ifndef PMTOP_MACHINE_TOPOLOGY_H
#define PMTOP_MACHINE_TOPOLOGY_H

#include "base/containers/cpuset.h"
#include "base/containers/vec.h"
#include "machine/reader.h"

/* -1 stands for what the kernel does not tell, as for a CPU that is offline. */
struct cpu_place {
    int cpu, socket, die, node;
    int core; /* the kernel's core_id, renumbered only where that is not unique in its socket */
};

struct topology {
    struct cpuset present, online;
    VEC(struct cpu_place) places; /* one for each present CPU, in rising order */
    bool smt_active;
    size_t socket_count, die_count, core_count, node_count; /* of the online CPUs */
};

void topology_read(struct topology *topology, const struct reader *reader);
void topology_free(struct topology *topology);

/* NULL for a CPU that is not present. */
const struct cpu_place *topology_find(const struct topology *topology, int cpu);

/* Reads one CPU's socket, die, core and node afresh, for a CPU that has come online since. */
struct cpu_place topology_read_place(const struct reader *reader, int cpu);

#endif
