/* What the totals of a target's tasks cover.
 *
 * They come from counters that the tasks inherit, whatever view is open. The audit tells when those
 * lack tasks, and the totals are then partial. One such gap can be filled: with the right to count
 * whole CPUs, attribution also sees a process that has run a setuid program. It would start too
 * late if it waited for one, so it is on standby from the start, for as long as that costs little.
 */
#ifndef PMTOP_COUNT_TARGET_COVERAGE_H
#define PMTOP_COUNT_TARGET_COVERAGE_H

#include "count/engine.h"

/* For the worker, before the first groups are opened. */
void coverage_open(struct engine *engine);

/* What attribution has to cover now, apart from any view. Needs the lock. */
enum standby coverage_standby(const struct engine *engine);

/* For the poller: reads the kernel's accounts, at the start and before each interval's last pass of
 * reads. Takes the lock. */
void coverage_read_accounts(struct engine *engine);

/* After that pass, with the lock: completes the tallies, or marks them as partial. */
void coverage_finish_interval(struct engine *engine);

#endif
