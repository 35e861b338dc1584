/* A comparison for programs: CSV with a header, or JSON Lines. */
#ifndef PMTOP_CLI_COMPARE_ROWS_H
#define PMTOP_CLI_COMPARE_ROWS_H

#include "base/strbuf.h"
#include "stats/runs/comparison.h"

void compare_add_rows(struct strbuf *out, const struct comparison *comparison, bool is_json);

#endif
