/* The options that say what is counted, made into a target. */
#ifndef PMTOP_CLI_OPTIONS_TARGETS_H
#define PMTOP_CLI_OPTIONS_TARGETS_H

#include "cli/options/options.h"
#include "count/target.h"

/* Fills a zeroed target, whose `pids` the caller frees. It points into `cgroups`, which is filled
 * if it is empty, so that repeated runs count the same ones. */
bool targets_parse(const struct options *options, const struct machine *machine,
                   struct target *target, struct strlist *cgroups, struct error *err);

bool targets_are_named(const struct options *options);

#endif
