/* A part of a profile that was taken of many processes. */
#ifndef PMTOP_PROFILE_NARROW_H
#define PMTOP_PROFILE_NARROW_H

#include "profile/profile.h"

/* Keeps the stacks of the processes of that name. Source lines stay for the functions in which no
 * other process was seen. Nothing may be added to the profile afterwards. */
void profile_narrow(struct profile *profile, const char *process_name);

#endif
