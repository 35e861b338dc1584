/* The part of a reader that reads a log of `perf stat`. */
#ifndef PMTOP_RECORD_PERF_STAT_LOG_H
#define PMTOP_RECORD_PERF_STAT_LOG_H

#include "machine/topology.h"
#include "record/open_file.h"

struct perf_log *perf_log_create(struct open_file *file, const struct topology *topology);

/* Takes NULL. */
void perf_log_free(struct perf_log *log);

/* With the file at its first line: reads the first interval, which shows what the log holds, and
 * looks at the next few. */
bool perf_log_start(struct perf_log *log, struct error *err);

enum read_result perf_log_next(struct perf_log *log, struct error *err);

/* An interval ends only when a row of the next has been read. These give where that row starts,
 * and drop it when the file has moved. */
struct line_mark perf_log_mark(const struct perf_log *log);
void perf_log_forget_row(struct perf_log *log);

#endif
