/* Writing to a pipe, a socket or a terminal without ever waiting for its reader. What the reader
 * cannot take yet is kept in memory, and a thread writes it, in order. While the reader keeps up
 * there is no thread and no copy. A spool is for one calling thread. */
#ifndef PMTOP_BASE_FILES_SPOOL_H
#define PMTOP_BASE_FILES_SPOOL_H

#include <stdbool.h>
#include <stddef.h>

enum {
    SPOOL_LIMIT = 16 * 1024 * 1024 /* with a backlog past this, callers stop adding to it */
};

struct spool;

/* `fd` stays the caller's and keeps its flags, which other processes may share. A file is simply
 * written. */
struct spool *spool_open(int fd);

/* Returns 0, or the errno of the first write that failed, after which nothing more is written. */
int spool_write(struct spool *spool, const char *bytes, size_t size);

/* The bytes that are kept for the reader. */
size_t spool_backlog(struct spool *spool);

/* False if there is still a backlog after that time. */
bool spool_wait(struct spool *spool, unsigned timeout_ms);

/* Takes NULL, and does not wait. Returns as spool_write() does, or EAGAIN for a backlog that is
 * given up. */
int spool_close(struct spool *spool);

/* strerror() for what these functions return. */
const char *spool_strerror(int failure);

#endif
