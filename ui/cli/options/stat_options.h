/* Which of the flags of `stat` go together. */
#ifndef PMTOP_CLI_OPTIONS_STAT_OPTIONS_H
#define PMTOP_CLI_OPTIONS_STAT_OPTIONS_H

#include "cli/options/options.h"

bool stat_options_check(const struct options *options, struct error *err);

#endif
