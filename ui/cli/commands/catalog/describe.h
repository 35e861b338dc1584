/* pmtop describe: all that is known about events and metrics. */
#ifndef PMTOP_CLI_COMMANDS_CATALOG_DESCRIBE_H
#define PMTOP_CLI_COMMANDS_CATALOG_DESCRIBE_H

#include "cli/commands/commands.h"

int command_describe(const struct invocation *call);

#endif
