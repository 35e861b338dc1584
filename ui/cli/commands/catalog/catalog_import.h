/* pmtop catalog import and update, and what they share with the command's other actions. */
#ifndef PMTOP_CLI_COMMANDS_CATALOG_CATALOG_IMPORT_H
#define PMTOP_CLI_COMMANDS_CATALOG_CATALOG_IMPORT_H

#include "catalog/import/check.h"
#include "cli/commands/commands.h"

/* These return the exit status. */
int catalog_import(const struct options *options);
int catalog_update(const struct options *options);

/* An imported catalog as --json shows it. */
json_t *catalog_describe_stored(const char *path);

/* "12 events and 1 metric for 2 models" */
void catalog_add_totals(struct strbuf *out, const struct check_report *report);

#endif
