/* What to tell someone who types a flag or a command of perf's that pmtop does not have. */
#ifndef PMTOP_CLI_OPTIONS_PERF_ADVICE_H
#define PMTOP_CLI_OPTIONS_PERF_ADVICE_H

#include "base/error.h"

/* These set a usage error and return true if the text is perf's. */

/* "-T" or "--transaction", of perf stat. */
bool perf_advice_on_flag(const char *written, struct error *err);

/* "record", as in perf record. */
bool perf_advice_on_command(const char *word, struct error *err);

/* "record", as in perf stat record. */
bool perf_advice_on_stat_command(const char *word, struct error *err);

#endif
