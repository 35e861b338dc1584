/* Which CPUs share a die, a cluster or a last-level cache. Few runs ask, and a large machine has
 * hundreds of these files, so they are not read with the rest of the topology. */
#ifndef PMTOP_MACHINE_SHARING_H
#define PMTOP_MACHINE_SHARING_H

#include "machine/reader.h"

/* Each returns the kernel's id, or -1 where it tells none, as for a CPU that is offline. */
int sharing_die(const struct reader *reader, int cpu);
int sharing_cluster(const struct reader *reader, int cpu);

/* A cache that the firmware gives no id has the number of its first CPU, as in perf. */
int sharing_cache(const struct reader *reader, int cpu);

/* The sysfs folder of the CPU's last-level cache, for the caller to free; NULL if it has none. */
char *sharing_cache_folder(const struct reader *reader, int cpu);

#endif
