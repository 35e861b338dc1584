/* From the arguments to struct options, by the table of options. */
#ifndef PMTOP_CLI_OPTIONS_PARSE_H
#define PMTOP_CLI_OPTIONS_PARSE_H

#include "cli/options/options.h"

bool options_parse(struct options *options, int argc, char **argv, struct error *err);
void options_free(struct options *options);

#endif
