/* A comparison for people: each command beside the first. */
#ifndef PMTOP_CLI_COMPARE_TABLE_H
#define PMTOP_CLI_COMPARE_TABLE_H

#include "base/strbuf.h"
#include "stats/runs/comparison.h"

/* `width` is the terminal's, or 0. */
void compare_add_table(struct strbuf *out, const struct comparison *comparison, size_t width,
                       bool has_color);

/* A ratio as a change: "+20.0%", "-0.03%", "12.5x", "from 0". Nothing for NaN. */
void compare_add_change(struct strbuf *out, double ratio);

#endif
