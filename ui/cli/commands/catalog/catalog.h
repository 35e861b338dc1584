/* pmtop catalog */
#ifndef PMTOP_CLI_COMMANDS_CATALOG_CATALOG_H
#define PMTOP_CLI_COMMANDS_CATALOG_CATALOG_H

#include "cli/commands/commands.h"

int command_catalog(const struct invocation *call);

#endif
