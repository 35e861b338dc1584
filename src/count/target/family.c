#include "count/target/family.h"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/containers/index.h"

bool family_watches(const struct family *family, pid_t process)
{
    return vec_any(watched, &family->watched, watched->pid == process);
}

void family_watch(struct family *family, pid_t process)
{
    vec_push(&family->watched,
             (struct watched){process, (int)syscall(SYS_pidfd_open, process, 0), false});
}

void family_processes(const struct family *family, struct pids *processes)
{
    vec_each(watched, &family->watched)
        vec_push(processes, watched->pid);
    AUTO_FREE(index) seen = {0};
    size_t kept = 0;
    for (size_t i = 0, at = 0; i < processes->count; i++) {
        const pid_t pid = processes->items[i];
        if (index_find(&seen, (uint64_t)pid, &at) ||
            (pids_have(&family->strangers, pid) && !family_watches(family, pid)))
            continue;
        index_add(&seen, (uint64_t)pid, kept);
        processes->items[kept++] = pid;
        proc_children(pid, processes);
    }
    processes->count = kept;
}

bool family_has_ended(struct family *family)
{
    vec_each(watched, &family->watched) {
        struct pollfd exit = {.fd = watched->fd, .events = POLLIN};
        if (!watched->ended)
            watched->ended =
                watched->fd >= 0 ? poll(&exit, 1, 0) > 0 : proc_has_ended(watched->pid);
        if (!watched->ended)
            return false;
    }
    return family->watched.count > 0;
}

void family_free(struct family *family)
{
    vec_each(watched, &family->watched) {
        if (watched->fd >= 0)
            close(watched->fd);
    }
    vec_free(&family->watched);
    vec_free(&family->first_threads);
    vec_free(&family->strangers);
}
