/* A recording or a log of `perf stat`, told apart by content and read as frames. */
#ifndef PMTOP_RECORD_TAPE_H
#define PMTOP_RECORD_TAPE_H

#include "machine/topology.h"
#include "record/frame_read.h"
#include "record/lines.h"

struct tape {
    struct lines lines;
    uint64_t size;        /* of a regular file; else 0 */
    json_t *machine;      /* a recording's; else NULL */
    struct perf_log *log; /* NULL for a recording */

    struct setup setup; /* of the latest frame; before any, of the first */
    struct frame_store store;
    uint64_t time_ns; /* of the latest frame */
    char *warning;    /* or NULL */
};

enum tape_result {
    TAPE_FRAME, /* it is in `store.frame` */
    TAPE_END,
    TAPE_FAILED
};

/* "-" is standard input. The topology, if not NULL, places the CPUs of a log. Both must outlive
 * the result. */
struct tape *tape_open(const char *path, const struct topology *topology, struct error *err);

/* The same, taking over a descriptor. */
struct tape *tape_from_fd(int fd, const char *name, const struct topology *topology,
                          struct error *err);
void tape_close(struct tape *tape);

enum tape_result tape_next(struct tape *tape, struct error *err);

/* A point between two frames of a regular file. A zeroed one is empty. */
struct tape_mark {
    struct line_mark line;
    struct setup setup;
    uint64_t time_ns;
};

void tape_mark(const struct tape *tape, struct tape_mark *mark);
bool tape_return(struct tape *tape, const struct tape_mark *mark, struct error *err);

/* Replaces the warning. */
void tape_warn(struct tape *tape, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
