/* --help, from the tables of commands and options. */
#ifndef PMTOP_CLI_OPTIONS_HELP_H
#define PMTOP_CLI_OPTIONS_HELP_H

#include "cli/options/options.h"

void help_write(struct strbuf *out, enum command_id command);

#endif
