/* Following a target's tasks through the kernel's side-band records: forks, execs, mappings and
 * exits. They tell which tasks descend from the target, also once their parents have gone, and
 * when the kernel takes the counters off one. Nothing is written at a context switch.
 *
 * With the right to count whole CPUs, one event on each CPU gives the records of all tasks. Without
 * it, each thread of the target gets one for each CPU, which its children inherit. */
#ifndef PMTOP_COUNT_TARGET_SIDEBAND_H
#define PMTOP_COUNT_TARGET_SIDEBAND_H

#include "count/failure.h"
#include "count/target/tasks.h"

struct sideband;

/* Adds its rings to the epoll set. NULL where it would take too many descriptors for that many
 * threads, or the kernel refuses. */
struct sideband *sideband_open(const struct machine *machine, size_t threads,
                               struct descriptors *descriptors, int epoll_fd);
void sideband_close(struct sideband *sideband);

/* Starts the records of a thread that has not inherited them. It may block. */
void sideband_follow(struct sideband *sideband, pid_t tid);

/* Brings the tasks up to date. Calls must not overlap. */
void sideband_read(struct sideband *sideband, struct tasks *tasks);

/* From now on some records do not come at all, as from a CPU that has been offline. */
void sideband_mark_blind(struct sideband *sideband);
bool sideband_is_blind(const struct sideband *sideband);

/* Whether every record so far has been read. False for NULL. */
bool sideband_is_complete(const struct sideband *sideband);

#endif
