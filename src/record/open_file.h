/* A recording or a log that is being read, as the parsers of both fill it. */
#ifndef PMTOP_RECORD_OPEN_FILE_H
#define PMTOP_RECORD_OPEN_FILE_H

#include "record/frame_parse.h"
#include "record/lines.h"

struct open_file {
    struct lines lines;
    uint64_t size;       /* of a regular file; else 0 */
    json_t *machine;     /* a recording's; else NULL */
    uint64_t started_ns; /* when a recording of version 1 began, to a second; else 0 */

    struct record_header header; /* of the latest frame; before any, of the first */
    struct frame_store store;
    uint64_t time_ns; /* of the latest frame */
    char *warning;    /* or NULL */
};

enum read_result {
    READ_FRAME, /* it is in `store.frame` */
    READ_END,
    READ_FAILED
};

/* Replaces the warning. */
void open_file_warn(struct open_file *file, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
