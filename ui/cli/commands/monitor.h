/* pmtop with no command word: the monitor. */
#ifndef PMTOP_CLI_COMMANDS_MONITOR_H
#define PMTOP_CLI_COMMANDS_MONITOR_H

#include "cli/commands/commands.h"

int command_monitor(const struct invocation *call);

#endif
