#include "proc/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files/file.h"

#define FIRST_PID_NAMESPACE 0xEFFFFFFCU /* the inode number that the kernel fixes for it */

enum {
    PF_EXITING = 0x4,
    PF_KTHREAD = 0x200000,
};

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum stat_field {
    STAT_PPID = 4,
    STAT_FLAGS = 9,
    STAT_MINFLT,
    STAT_CMINFLT,
    STAT_MAJFLT,
    STAT_CMAJFLT,
    STAT_UTIME,
    STAT_STIME,
    STAT_CUTIME,
    STAT_CSTIME,
    STAT_STARTTIME = 22,
    STAT_SIGIGNORE = 33,
    STAT_FIELDS
};

bool pids_have(const struct pids *pids, pid_t pid)
{
    return vec_any(member, pids, *member == pid);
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
    list_path(PATH_OF("/proc/%d/task", (int)process), threads);
}

/* The number after `label` in the task's status, or 0. A name there has its newlines escaped. */
static long status_number(pid_t tid, const char *label, char *state)
{
    AUTO_FREE(strbuf) text = {0};
    file_read_bytes(PATH_OF("/proc/%d/status", (int)tid), MIB, &text);
    const char *line = strstr(strbuf_text(&text), label);
    const long number = line ? strtol(line + strlen(label), NULL, 10) : 0;
    line = strstr(strbuf_text(&text), "\nState:\t");
    if (state && line)
        *state = line[strlen("\nState:\t")];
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
    AUTO_FREE(strbuf) text = {0};
    proc_threads(process, &threads);
    vec_each(tid, &threads) {
        const char *path = PATH_OF("/proc/%d/task/%d/children", (int)process, (int)*tid);
        file_read_bytes(path, (size_t)64 * MIB, &text);
    }
    char *end = NULL;
    for (long pid = strtol(strbuf_text(&text), &end, 10); pid > 0; pid = strtol(end, &end, 10))
        vec_push(children, (pid_t)pid);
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

bool proc_read_stat(int fd, struct proc_stat *stat)
{
    char text[1024];
    struct stat file;
    const ssize_t size = fstat(fd, &file) == 0 ? pread(fd, text, sizeof text - 1, 0) : -1;
    if (size <= 0)
        return false;
    text[size] = '\0';
    /* The name before it may hold anything, brackets too. */
    char *cursor = strrchr(text, ')');
    if (!cursor || strlen(cursor) < sizeof ") S")
        return false;
    const char state = cursor[2];
    cursor += strlen(") S");
    uint64_t fields[STAT_FIELDS];
    for (size_t i = STAT_PPID; i < STAT_FIELDS; i++)
        fields[i] = strtoull(cursor, &cursor, 10);
    const uint64_t tick_ns = NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    *stat = (struct proc_stat){
        .state = state,
        .parent = (pid_t)fields[STAT_PPID],
        .file_owner = file.st_uid,
        .is_kernel_thread = (fields[STAT_FLAGS] & PF_KTHREAD) != 0,
        .is_exiting = (fields[STAT_FLAGS] & PF_EXITING) != 0,
        .ignores_children = (fields[STAT_SIGIGNORE] >> (SIGCHLD - 1) & 1) != 0,
        .start_ns = fields[STAT_STARTTIME] * tick_ns,
        .faults = fields[STAT_MINFLT] + fields[STAT_MAJFLT],
        .user_ns = fields[STAT_UTIME] * tick_ns,
        .system_ns = fields[STAT_STIME] * tick_ns,
        .children_faults = fields[STAT_CMINFLT] + fields[STAT_CMAJFLT],
        .children_user_ns = fields[STAT_CUTIME] * tick_ns,
        .children_cpu_ns = (fields[STAT_CUTIME] + fields[STAT_CSTIME]) * tick_ns,
    };
    return true;
}

static bool read_stat(pid_t tid, const char *leaf, struct proc_stat *stat)
{
    const int fd = proc_open(tid, leaf);
    if (fd < 0)
        return false;
    const bool was_read = proc_read_stat(fd, stat);
    close(fd);
    return was_read;
}

bool proc_stat(pid_t process, struct proc_stat *stat)
{
    return read_stat(process, "stat", stat);
}

bool proc_cpu_time(pid_t process, uint64_t *cpu_ns)
{
    clockid_t clock = 0;
    struct timespec time;
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0)
        return false;
    *cpu_ns = (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
    return true;
}

static uint64_t in_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

struct mode_times proc_own_children_time(void)
{
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    return (struct mode_times){in_ns(used.ru_utime), in_ns(used.ru_stime)};
}

/* The C library's waitid() hides the system call's last argument. */
bool proc_ended_child_time(pid_t child, struct mode_times *time)
{
    siginfo_t info;
    struct rusage used;
    if (TEMP_FAILURE_RETRY(syscall(SYS_waitid, P_PID, child, &info, WEXITED | WNOWAIT, &used)) != 0)
        return false;
    *time = (struct mode_times){in_ns(used.ru_utime), in_ns(used.ru_stime)};
    return true;
}

bool proc_user(pid_t process, uid_t *user)
{
    struct stat folder;
    if (stat(PATH_OF("/proc/%d", (int)process), &folder) != 0)
        return false;
    *user = folder.st_uid;
    return true;
}

bool proc_belongs_to(pid_t process, uid_t user)
{
    uid_t owner = 0;
    return proc_user(process, &owner) && owner == user;
}

void proc_command_line(pid_t process, char *out, size_t size)
{
    const int fd = proc_open(process, "cmdline");
    ssize_t length = fd < 0 ? 0 : read(fd, out, size - 1);
    if (fd >= 0)
        close(fd);
    while (length > 0 && (out[length - 1] == '\0' || out[length - 1] == ' '))
        length--;
    for (ssize_t i = 0; i < length; i++) {
        if (out[i] == '\0')
            out[i] = ' ';
    }
    out[length > 0 ? length : 0] = '\0';
}

/* The thread's own file, since its process's would add up all the threads first. */
bool proc_is_asleep(pid_t tid)
{
    const char *leaf = PATH_OF("task/%d/stat", (int)tid);
    struct proc_stat stat;
    return read_stat(tid, leaf, &stat) && (stat.state == 'S' || stat.state == 'T');
}

bool proc_sees_all_tasks(void)
{
    struct stat status;
    return stat("/proc/self/ns/pid", &status) != 0 || status.st_ino == FIRST_PID_NAMESPACE;
}

void proc_births_open(struct proc_births *births)
{
    *births = (struct proc_births){.fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC)};
}

void proc_births_close(struct proc_births *births)
{
    if (births->fd >= 0)
        close(births->fd);
}

/* The file ends in the pid that was given out last. */
bool proc_births_happened(struct proc_births *births)
{
    char text[128] = "";
    const char *last = pread(births->fd, text, sizeof text - 1, 0) > 0 ? strrchr(text, ' ') : NULL;
    const long before = births->last_pid;
    births->last_pid = last ? strtol(last, NULL, 10) : 0;
    return births->last_pid == 0 || births->last_pid != before;
}

int proc_open(pid_t tid, const char *leaf)
{
    return open(PATH_OF("/proc/%d/%s", (int)tid, leaf), O_RDONLY | O_CLOEXEC);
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
