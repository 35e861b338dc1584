/* Writing files so that nothing is lost. */
#ifndef PMTOP_BASE_FILES_SAVE_H
#define PMTOP_BASE_FILES_SAVE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum save_mode {
    SAVE_REPLACE, /* durable: on the disk before it returns */
    SAVE_NEW,     /* durable, and fails if the file exists, also when another process races us */
    SAVE_REFRESH, /* atomic but not flushed, for a file that is rewritten all the time */
};

/* Writes a temporary file beside the target and renames it, so a failure leaves the old file
 * whole. A symbolic link stays and its target changes; the old file's mode and owner stay. A
 * target that is no regular file is written in place. */
bool save_file(const char *path, const char *bytes, size_t size, enum save_mode mode,
               struct error *err);

/* Whether it is a name such as /dev/stdout. That may lead to a regular file, which whoever opened
 * it still writes to. */
bool save_names_descriptor(const char *path);

/* Writes all of it, through interruptions, and waits even where O_NONBLOCK is set, as a process
 * that shares the descriptor may do. Returns 0 or an errno. */
int save_write_all(int fd, const char *bytes, size_t size);

/* "; free some space and try again" for that errno of a write, or "". */
const char *save_advice(int failure);

/* Like mkdir -p. */
bool save_make_folders(const char *path, struct error *err);

/* Under sudo, gives a file or folder that was just made to the owner of the folder that holds it,
 * or in one like /tmp to sudo's caller, so that the user can replace it later. save_file() and
 * save_make_folders() do so themselves. */
void save_adopt_owner(const char *path);

#endif
