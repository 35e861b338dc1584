/* A line of `perf stat -x`, with whatever separator. */
#ifndef PMTOP_RECORD_PERF_STAT_CSV_H
#define PMTOP_RECORD_PERF_STAT_CSV_H

#include "record/perf_stat/row.h"

enum perf_line perf_csv_read(struct perf_dialect *dialect, const char *line, struct perf_row *row,
                             struct error *err);

#endif
