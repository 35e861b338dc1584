/* pmtop list --groups: the groups of metrics, which -M takes by name. */
#ifndef PMTOP_CLI_COMMANDS_CATALOG_LIST_GROUPS_H
#define PMTOP_CLI_COMMANDS_CATALOG_LIST_GROUPS_H

#include "cli/options/options.h"

/* Returns the exit status. */
int list_groups(const struct options *options, const struct catalog *catalog);

#endif
