/* The target that is all of this user's processes, each with an aggregation id. /proc is listed
 * after each tick. Until a child is found it counts, by inheritance, under its ancestor's id, so
 * one that lives for a moment is not missed. */
#ifndef PMTOP_COUNT_TARGET_USER_H
#define PMTOP_COUNT_TARGET_USER_H

#include "count/target/live.h"

extern const struct target_ops user_target;

#endif
