/* Tells what a line of a log is, in any layout, and reads its row. */
#ifndef PMTOP_RECORD_PERF_STAT_LINE_H
#define PMTOP_RECORD_PERF_STAT_LINE_H

#include "record/perf_stat/text.h"

/* For the layouts of -x and -j. */
enum perf_line perf_row_read(struct perf_dialect *dialect, const char *line, struct perf_row *row,
                             struct error *err);

/* For the default layout, as perf_text_read(). */
enum perf_line perf_row_read_text(struct perf_text *text, const char *line, uint64_t number,
                                  struct perf_row *row, struct error *err);

#endif
