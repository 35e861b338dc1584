/* The processes that the user named, and what they have started since. It does not change once
 * counting has begun, apart from `ended`, which is the poller's. */
#ifndef PMTOP_COUNT_TARGET_FAMILY_H
#define PMTOP_COUNT_TARGET_FAMILY_H

#include "proc/proc.h"

struct watched {
    pid_t pid;
    int fd; /* a pidfd, or -1 where the kernel has none */
    bool ended;
};

/* A zeroed one is empty. */
struct family {
    VEC(struct watched) watched;
    struct pids first_threads; /* without inheritance, the only ones that count */
    struct pids strangers;     /* children that the processes had before counting began */
};

bool family_watches(const struct family *family, pid_t process);
void family_watch(struct family *family, pid_t process);

/* Completes a list of its processes, which may be empty: adds the named ones and what /proc shows
 * any of them to have started, and takes out repetitions. */
void family_processes(const struct family *family, struct pids *processes);

/* Whether every named process has ended. */
bool family_has_ended(struct family *family);

void family_free(struct family *family);

#endif
