/* Tells what a line of a log is, in any layout, and reads its row. */
#ifndef PMTOP_RECORD_PERF_STAT_LINE_H
#define PMTOP_RECORD_PERF_STAT_LINE_H

#include "record/perf_stat/text.h"

/* A zeroed one reads the layouts of -x and -j. */
struct perf_parser {
    bool is_text; /* the default layout, which `text` reads; `dialect` is for the others */
    struct perf_text text;
    struct perf_dialect dialect;
};

/* The row's strings last until the next call. */
enum perf_line perf_row_read(struct perf_parser *parser, const char *line, uint64_t number,
                             struct perf_row *row, struct error *err);
void perf_parser_free(struct perf_parser *parser);

#endif
