/* The user's COMMAND, held back until its counters are open. */
#ifndef PMTOP_PROC_CHILD_H
#define PMTOP_PROC_CHILD_H

#include <sys/types.h>

#include "base/error.h"
#include "proc/proc.h"

struct child {
    pid_t pid;
    const char *name;
    int link_fd; /* carries the release one way and a failed exec the other; then -1 */
    bool ended;
    int status; /* once ended, as a shell gives it: 127 not found, 126 not runnable, 128 + signal */
    struct mode_times times; /* once ended, with the children that it waited for */
};

/* Forks, and waits until the child is ready for its exec; call it before any thread is started. The
 * child takes `stdio` (-1: ours) as descriptors 0 to 2, and gets the signal mask, dispositions and
 * limits that we were started with. */
bool child_prepare(struct child *child, char *const argv[], const int stdio[static 3],
                   struct error *err);

/* Lets it exec. On failure it has ended, with its status set. */
bool child_release(struct child *child, struct error *err);

/* Reaps it if it has ended, or with `wait` when it does. Returns `ended`. */
bool child_reap(struct child *child, bool wait);

/* Ends a child that was never released, without running the command. */
void child_abandon(struct child *child);

#endif
