/* pmtop compare: run commands in rounds, and print how they differ from the first. */
#ifndef PMTOP_CLI_COMMANDS_COMPARE_H
#define PMTOP_CLI_COMMANDS_COMPARE_H

#include "cli/commands/commands.h"

int command_compare(const struct invocation *call);

#endif
