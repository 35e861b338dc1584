/* Cells that several output formats write alike. */
#ifndef PMTOP_CLI_OUTPUT_FORMATS_CELL_H
#define PMTOP_CLI_OUTPUT_FORMATS_CELL_H

#include "base/strbuf.h"

/* Down to six places, so that an estimate never reads as whole. NaN stays NaN. */
double cell_round_coverage(double coverage);

/* A known coverage in whole percent, rounded down in the same way. */
int cell_percent_counted(double coverage);

/* Outside text, printable, and with an apostrophe before what a spreadsheet would run. */
void cell_add_inert(struct strbuf *out, const char *text);

/* The same as a field of CSV, quoted where it must be. */
void cell_add_csv(struct strbuf *out, const char *text);

#endif
