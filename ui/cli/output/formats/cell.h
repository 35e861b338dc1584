/* Cells that several output formats write alike. */
#ifndef PMTOP_CLI_OUTPUT_FORMATS_CELL_H
#define PMTOP_CLI_OUTPUT_FORMATS_CELL_H

#include <stdbool.h>

#include "base/strbuf.h"

/* Down to six places, so that an estimate never reads as whole. NaN stays NaN. */
double cell_round_coverage(double coverage);

/* A known coverage in whole percent, rounded down in the same way. */
int cell_percent_counted(double coverage);

/* Outside text, printable, and with an apostrophe before what a spreadsheet would run. */
void cell_add_inert(struct strbuf *out, const char *text);

/* The same as a field of CSV, quoted where it must be. */
void cell_add_csv(struct strbuf *out, const char *text);

struct named_cell {
    const char *name;
    const char *text; /* NULL for a number, which is left out unless it is finite */
    double number;
};

/* A line of CSV, or a JSON object on one line. */
void cell_add_record(struct strbuf *out, bool is_json, const struct named_cell cells[],
                     size_t count);

#endif
