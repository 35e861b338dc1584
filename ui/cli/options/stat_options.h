/* What takes the values of the flags that `stat` shares with perf stat, and checks them. */
#ifndef PMTOP_CLI_OPTIONS_STAT_OPTIONS_H
#define PMTOP_CLI_OPTIONS_STAT_OPTIONS_H

#include "cli/options/option_spec.h"

option_taker take_nothing, take_detail, take_delay, take_timeout, take_log_fd, take_mode,
    take_filter;

/* Refuses flags that do not go together. */
bool stat_options_check(const struct options *options, struct error *err);

#endif
