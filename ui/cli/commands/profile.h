/* pmtop profile: sample, and print which functions cause an event. */
#ifndef PMTOP_CLI_COMMANDS_PROFILE_H
#define PMTOP_CLI_COMMANDS_PROFILE_H

#include "cli/commands/commands.h"

int command_profile(const struct invocation *call);

#endif
