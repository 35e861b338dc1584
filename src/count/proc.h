/* What /proc says about tasks. They come and go, so one that is not there is no error. */
#ifndef PMTOP_COUNT_PROC_H
#define PMTOP_COUNT_PROC_H

#include <dirent.h>
#include <stdbool.h>

#include "frame/frame.h"

struct pids {
    VEC_OF(pid_t);
};

bool pids_have(const struct pids *pids, pid_t pid);

/* These add to the list. The first takes an open /proc or task folder, from its start. */
void proc_list(DIR *folder, struct pids *pids);
void proc_processes(struct pids *processes);
void proc_threads(pid_t process, struct pids *threads);
void proc_children(pid_t process, struct pids *children);

/* The process that a thread belongs to, or 0. */
pid_t proc_process_of(pid_t tid);

pid_t proc_parent_of(pid_t process);

/* True for a zombie too. */
bool proc_has_ended(pid_t process);

/* Opens /proc/TID/LEAF; -1 on failure. */
int proc_open(pid_t tid, const char *leaf);

/* Reads from an open `comm` file, or from a thread's. On failure `comm` is left alone. */
bool proc_read_comm(int fd, char comm[static COMM_SIZE]);
bool proc_comm(pid_t tid, char comm[static COMM_SIZE]);

#endif
