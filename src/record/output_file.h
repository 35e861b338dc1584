/* A file that the user named with -o or --record. It is opened before the run and emptied only once
 * the run has started. A recording is locked while it is written, so no other pmtop replaces it. */
#ifndef PMTOP_RECORD_OUTPUT_FILE_H
#define PMTOP_RECORD_OUTPUT_FILE_H

#include "base/error.h"

/* Whatever these say, a file of a newer version and a recording in progress are refused. */
enum output_flag {
    OUTPUT_RECORDING = 1, /* refuses a file that holds anything; without it, only a recording */
    OUTPUT_FORCE = 2,
    OUTPUT_NO_WAIT = 4, /* refuses a named pipe that has no reader yet */
};

/* A zeroed one is closed. */
struct output_file {
    char *path;
    int fd;
    bool is_new, must_empty, started;
};

/* Changes nothing in a file that exists. After a failure it is closed. */
bool output_file_open(struct output_file *file, const char *path, unsigned flags,
                      struct error *err);

/* Empties it. Returns 0 or an errno. */
int output_file_start(struct output_file *file);

/* Removes a new file that was never started. Returns 0 or an errno. */
int output_file_close(struct output_file *file);

/* The same refusals, for a file that save_file() is about to replace. */
bool output_file_may_replace(const char *path, unsigned flags, struct error *err);

#endif
