/* Intel's formulas, which are written over aliases, in perf's language over real names. */
#ifndef PMTOP_CATALOG_LOAD_PERFMON_FORMULA_H
#define PMTOP_CATALOG_LOAD_PERFMON_FORMULA_H

#include "base/containers/arena.h"
#include "base/containers/strmap.h"
#include "base/json.h"

/* What a threshold needs to know of another metric in the file. */
struct perfmon_peer {
    const char *name;
    bool is_percentage;
};

/* Unscaled: a percentage becomes a fraction. The text lives in `arena`. NULL on failure. */
const char *perfmon_formula(const json_t *metric, bool is_percentage, struct arena *arena,
                            struct error *err);

/* Over unscaled values. `peers` is by LegacyName. NULL when the metric has no threshold, or one
 * that names a metric which the file lacks. */
const char *perfmon_threshold(const json_t *metric, const struct strmap *peers,
                              struct arena *arena);

#endif
