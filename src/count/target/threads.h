/* Named threads, without the tasks that they start. So each thread's own groups give it a row, and
 * no context switch is read. */
#ifndef PMTOP_COUNT_TARGET_THREADS_H
#define PMTOP_COUNT_TARGET_THREADS_H

#include "count/target/live.h"

extern const struct target_ops threads_target;

#endif
