/* A profile as `pmtop profile` prints it. */
#ifndef PMTOP_CLI_OUTPUT_PROFILE_ROWS_H
#define PMTOP_CLI_OUTPUT_PROFILE_ROWS_H

#include "cli/options/options.h"
#include "profile/profiler.h"
#include "profile/summary.h"

/* Appends it in that format. The table, which is for people, shows the largest rows, and the hot
 * lines and callers of the first few; `profiler` finds those lines, and may be NULL. */
bool profile_rows_add(struct strbuf *out, enum output_format format, struct profile *profile,
                      struct profiler *profiler, struct error *err);

#endif
