/* pmtop capture */
#ifndef PMTOP_CLI_COMMANDS_MACHINE_CAPTURE_H
#define PMTOP_CLI_COMMANDS_MACHINE_CAPTURE_H

#include "cli/commands/commands.h"

int command_capture(const struct invocation *call);

#endif
