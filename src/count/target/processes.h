/* The targets that are named processes, or a command, with all that they start. Groups are opened
 * on their threads and inherited from there. The side band tells which tasks descend from them. */
#ifndef PMTOP_COUNT_TARGET_PROCESSES_H
#define PMTOP_COUNT_TARGET_PROCESSES_H

#include "count/target/live.h"

extern const struct target_ops processes_target, command_target;

#endif
