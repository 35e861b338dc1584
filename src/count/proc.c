#include "count/proc.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"

enum {
    PATH_SIZE = 64
};

bool pids_have(const struct pids *pids, pid_t pid)
{
    vec_each(member, pids) {
        if (*member == pid)
            return true;
    }
    return false;
}

void proc_list(DIR *folder, struct pids *pids)
{
    rewinddir(folder);
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0)
            vec_push(pids, pid);
    }
}

static void list_path(const char *path, struct pids *pids)
{
    DIR *folder = opendir(path);
    if (folder) {
        proc_list(folder, pids);
        closedir(folder);
    }
}

void proc_processes(struct pids *processes)
{
    list_path("/proc", processes);
}

void proc_threads(pid_t process, struct pids *threads)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "/proc/%d/task", (int)process);
    list_path(path, threads);
}

/* The number after `label` in the task's status, or 0. A name there has its newlines escaped. */
static long status_number(pid_t tid, const char *label, char *state)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "/proc/%d/status", (int)tid);
    struct strbuf text = {0};
    file_read_bytes(path, MIB, &text);
    const char *line = strstr(strbuf_text(&text), label);
    const long number = line ? strtol(line + strlen(label), NULL, 10) : 0;
    line = strstr(strbuf_text(&text), "\nState:\t");
    if (state && line)
        *state = line[strlen("\nState:\t")];
    strbuf_free(&text);
    return number;
}

pid_t proc_parent_of(pid_t process)
{
    return (pid_t)status_number(process, "\nPPid:", NULL);
}

/* For kernels built without CONFIG_PROC_CHILDREN. */
static void search_children(pid_t process, struct pids *children)
{
    struct pids all = {0};
    proc_processes(&all);
    vec_each(pid, &all) {
        if (proc_parent_of(*pid) == process)
            vec_push(children, *pid);
    }
    vec_free(&all);
}

void proc_children(pid_t process, struct pids *children)
{
    if (!file_exists("/proc/thread-self/children")) {
        search_children(process, children);
        return;
    }
    struct pids threads = {0};
    struct strbuf text = {0};
    proc_threads(process, &threads);
    vec_each(tid, &threads) {
        char path[PATH_SIZE];
        snprintf(path, sizeof path, "/proc/%d/task/%d/children", (int)process, (int)*tid);
        file_read_bytes(path, (size_t)64 * MIB, &text);
    }
    char *end = NULL;
    for (long pid = strtol(strbuf_text(&text), &end, 10); pid > 0; pid = strtol(end, &end, 10))
        vec_push(children, (pid_t)pid);
    strbuf_free(&text);
    vec_free(&threads);
}

pid_t proc_process_of(pid_t tid)
{
    return (pid_t)status_number(tid, "\nTgid:", NULL);
}

bool proc_has_ended(pid_t process)
{
    char state = 'X';
    const long threads = status_number(process, "\nThreads:", &state);
    return (state == 'Z' || state == 'X') && threads <= 1;
}

int proc_open(pid_t tid, const char *leaf)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)tid, leaf);
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool proc_read_comm(int fd, char comm[static COMM_SIZE])
{
    char text[COMM_SIZE];
    const ssize_t size = pread(fd, text, sizeof text, 0);
    if (size <= 0)
        return false;
    memset(comm, 0, COMM_SIZE);
    memcpy(comm, text, (size_t)size - 1); /* all but the newline, or as much as fits */
    return true;
}

bool proc_comm(pid_t tid, char comm[static COMM_SIZE])
{
    const int fd = proc_open(tid, "comm");
    if (fd < 0)
        return false;
    const bool found = proc_read_comm(fd, comm);
    close(fd);
    return found;
}
