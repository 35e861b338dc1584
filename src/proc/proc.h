/* What /proc says about tasks. They come and go, so one that is not there is no error. */
#ifndef PMTOP_PROC_PROC_H
#define PMTOP_PROC_PROC_H

#include <dirent.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/containers/vec.h"

enum {
    COMM_SIZE = 16
};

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

/* From /proc/PID/stat. Times are of the whole process, in steps of a hundredth of a second. */
struct proc_stat {
    char state;
    pid_t parent;
    uid_t file_owner; /* root for a process that may not be traced, or has exited */
    bool is_kernel_thread, is_exiting, ignores_children;
    uint64_t start_ns; /* on CLOCK_BOOTTIME */
    uint64_t faults, user_ns, system_ns;
    uint64_t children_faults, children_user_ns, children_cpu_ns; /* of those that it waited for */
};

bool proc_stat(pid_t process, struct proc_stat *stat);

/* The same from an open stat file, which may be read again and again. */
bool proc_read_stat(int fd, struct proc_stat *stat);

struct mode_times {
    uint64_t user_ns, system_ns;
};

/* Of the children that pmtop has waited for, to the microsecond. */
struct mode_times proc_own_children_time(void);

/* Waits for a child of pmtop to end, and leaves it to be reaped. Its time includes the children
 * that it waited for. False if it has been reaped already. */
bool proc_ended_child_time(pid_t child, struct mode_times *time);

/* The CPU time of all its threads, to the nanosecond. It opens no file. */
bool proc_cpu_time(pid_t process, uint64_t *cpu_ns);

/* Its effective user, which is known even where it may not be traced. */
bool proc_belongs_to(pid_t process, uid_t user);

/* The same user by number. False if the process has gone. */
bool proc_user(pid_t process, uid_t *user);

/* Its arguments with blanks between them, or as many as fit; outside text. Empty for a kernel
 * thread, and for a process that has ended. */
void proc_command_line(pid_t process, char *out, size_t size);

/* Whether the thread is in an interruptible sleep or stopped, and so not in the middle of a fork.
 */
bool proc_is_asleep(pid_t tid);

/* Whether this is the machine's first pid namespace, where every task has a pid. */
bool proc_sees_all_tasks(void);

/* Tells whether any task has been created, without listing them. */
struct proc_births {
    int fd;
    long last_pid;
};

void proc_births_open(struct proc_births *births);
void proc_births_close(struct proc_births *births);

/* Since the previous call. True on the first, and where the kernel does not tell. */
bool proc_births_happened(struct proc_births *births);

/* Opens /proc/TID/LEAF; -1 on failure. */
int proc_open(pid_t tid, const char *leaf);

/* Reads from an open `comm` file, or from a thread's. On failure `comm` is left alone. */
bool proc_read_comm(int fd, char comm[static COMM_SIZE]);
bool proc_comm(pid_t tid, char comm[static COMM_SIZE]);

#endif
