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

/* Few runs ask for these, and a large machine has hundreds of their files, so they are read on
 * demand. Each returns the kernel's id, or -1 where it tells none, as for a CPU that is offline. */
int topology_read_die(const struct reader *reader, int cpu);
int topology_read_cluster(const struct reader *reader, int cpu);

/* A cache that the firmware gives no id has the number of its first CPU, as in perf. */
int topology_read_cache(const struct reader *reader, int cpu);

/* The sysfs folder of the CPU's last-level cache, for the caller to free; NULL if it has none. */
char *topology_cache_folder(const struct reader *reader, int cpu);

#endif
