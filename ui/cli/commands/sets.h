/* pmtop sets */
#ifndef PMTOP_CLI_COMMANDS_SETS_H
#define PMTOP_CLI_COMMANDS_SETS_H

#include "cli/commands/commands.h"

int command_sets(const struct invocation *call);

#endif
