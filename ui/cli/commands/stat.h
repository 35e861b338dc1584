/* pmtop stat: count, and print rows. */
#ifndef PMTOP_CLI_COMMANDS_STAT_H
#define PMTOP_CLI_COMMANDS_STAT_H

#include "cli/commands/commands.h"

int command_stat(const struct invocation *call);

#endif
