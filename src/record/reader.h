/* A recording or a log of `perf stat`, told apart by content and read as frames. */
#ifndef PMTOP_RECORD_READER_H
#define PMTOP_RECORD_READER_H

#include "machine/topology.h"
#include "record/open_file.h"

struct profile_mark {
    struct line_mark line;
    uint64_t time_ns; /* of the frame before it, with which the sampling ended */
};

struct frame_reader {
    struct open_file file;
    struct perf_log *log;              /* NULL for a recording */
    VEC(struct profile_mark) profiles; /* those that it has passed */
};

/* "-" is standard input. The topology, if not NULL, locates the CPUs of a log. Both must
 * outlive the result. */
struct frame_reader *frame_reader_open(const char *path, const struct topology *topology,
                                       struct error *err);

/* The same, taking over a descriptor. */
struct frame_reader *frame_reader_from_fd(int fd, const char *name, const struct topology *topology,
                                          struct error *err);
void frame_reader_close(struct frame_reader *reader);

enum read_result frame_reader_next(struct frame_reader *reader, struct error *err);

/* A point between two frames of a regular file. A zeroed one is empty. */
struct frame_reader_mark {
    struct line_mark line;
    struct record_header header;
    uint64_t time_ns;
};

void frame_reader_mark(const struct frame_reader *reader, struct frame_reader_mark *mark);
bool frame_reader_return(struct frame_reader *reader, const struct frame_reader_mark *mark,
                         struct error *err);

/* For the caller to release, or NULL. Return to a mark before reading on. */
json_t *frame_reader_profile(struct frame_reader *reader, const struct profile_mark *mark,
                             struct error *err);

#endif
