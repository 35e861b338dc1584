/* pmtop info */
#ifndef PMTOP_CLI_COMMANDS_MACHINE_INFO_H
#define PMTOP_CLI_COMMANDS_MACHINE_INFO_H

#include "cli/commands/commands.h"

int command_info(const struct invocation *call);

#endif
