/* pmtop list: the catalog, or the best matches in it. */
#ifndef PMTOP_CLI_COMMANDS_CATALOG_LIST_H
#define PMTOP_CLI_COMMANDS_CATALOG_LIST_H

#include "cli/commands/commands.h"

int command_list(const struct invocation *call);

#endif
