/* family PLAIN SETUID STEP...: grow a tree of tasks with known page faults, and end after the last
 * of them. PLAIN and SETUID are copies of this program. The steps:
 *
 *   fN       take N page faults          sN      sleep for N milliseconds
 *   ( ... )  a child                     [ ... ] a thread
 *   { ... }  a child that at once loses its parent
 *   x, u     go on in PLAIN, or in SETUID; not in a process that has threads
 *   q        do not wait for this process's children
 *   r        say "ready"                 g       wait for the end of the input
 *   tN       start N threads, 0.3 ms apart, that wait for the end of the input and take 100 faults
 *   cPATH    move into that cgroup       bN      be busy for N milliseconds
 */
#include "workload.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum {
    MOST_THREADS = 4096,
    STACK_SIZE = 256 * 1024
};

static char *programs[2];
static _Atomic int at_work;
static sem_t all_done;

static bool opens(const char *step)
{
    return strchr("([{", step[0]) != NULL;
}

/* The step that closes the block in which `step` lies, or the final NULL. */
static char **block_end(char **step)
{
    for (int depth = 0; *step; step++) {
        depth += opens(*step);
        if (strchr(")]}", **step) && depth-- == 0)
            break;
    }
    return step;
}

static void await_end_of(int fd)
{
    char byte;
    while (read(fd, &byte, 1) > 0)
        continue;
}

static void nap(uint64_t us)
{
    nanosleep(&(struct timespec){(time_t)(us / 1000000), (long)(us % 1000000 * 1000)}, NULL);
}

static void keep_busy(uint64_t ms)
{
    for (const clock_t end = clock() + (clock_t)ms * (CLOCKS_PER_SEC / 1000); clock() < end;)
        continue;
}

static void move_into(const char *cgroup)
{
    const int folder = open(cgroup, O_DIRECTORY);
    const int fd = openat(folder, "cgroup.procs", O_WRONLY);
    if (write(fd, "0", 1) < 0)
        err(WORKLOAD_BROKEN, "%s", cgroup);
    close(fd);
    close(folder);
}

/* None ends before all have taken their faults. When a thread of a user's process ends, pmtop opens
 * the others' counters anew, and what they count at that moment is an estimate. */
static void *wait_and_fault(void *unused)
{
    at_work++;
    prctl(PR_SET_NAME, "worker");
    await_end_of(STDIN_FILENO);
    take_faults(100);
    if (--at_work > 0)
        sem_wait(&all_done);
    sem_post(&all_done);
    return NULL;
}

static void start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    if (pthread_create(thread, &attributes, run, argument) != 0)
        errx(WORKLOAD_BROKEN, "cannot start a thread");
}

static void exec_rest(const char *program, char **step)
{
    char *arguments[1024] = {"again", programs[0], programs[1]};
    memcpy(&arguments[3], step, (size_t)(block_end(step) - step) * sizeof *step);
    execv(program, arguments);
    err(WORKLOAD_BROKEN, "%s", program);
}

static void *run(void *first);

static pid_t start_child(char **step, bool is_orphan)
{
    const pid_t child = fork();
    if (child < 0)
        err(WORKLOAD_BROKEN, "fork");
    if (child > 0)
        return child;
    if (!is_orphan || fork() == 0)
        run(step);
    _exit(0);
}

static void *run(void *first)
{
    pthread_t *threads = calloc(MOST_THREADS, sizeof *threads);
    pid_t children[64];
    size_t thread_count = 0, child_count = 0;
    for (char **step = first, **end = block_end(step); step < end; step++) {
        const char kind = **step;
        uint64_t number = strtoull(*step + 1, NULL, 10);
        if (kind == 'f')
            take_faults(number);
        else if (kind == 's')
            nap(1000 * number);
        else if (kind == '(' || kind == '{')
            children[child_count++] = start_child(step + 1, kind == '{');
        else if (kind == '[')
            start_thread(&threads[thread_count++], run, step + 1);
        else if (kind == 'x' || kind == 'u')
            exec_rest(programs[kind == 'u'], step + 1);
        else if (kind == 'b')
            keep_busy(number);
        else if (kind == 'c')
            move_into(*step + 1);
        else if (kind == 'q')
            child_count = 0;
        else if (kind == 'r' && write(STDOUT_FILENO, "ready\n", 6) < 0)
            err(WORKLOAD_BROKEN, "write");
        else if (kind == 'g')
            await_end_of(STDIN_FILENO);
        for (; kind == 't' && number > 0; number--, nap(300))
            start_thread(&threads[thread_count++], wait_and_fault, NULL);
        if (opens(*step))
            step = block_end(step + 1);
    }
    while (thread_count > 0)
        pthread_join(threads[--thread_count], NULL);
    while (child_count > 0)
        waitpid(children[--child_count], NULL, 0);
    free(threads);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(WORKLOAD_BROKEN, "usage: family PLAIN SETUID STEP...");
    sem_init(&all_done, 0, 0);
    memcpy(programs, &argv[1], sizeof programs);
    if (strcmp(argv[0], "again") == 0) {
        run(&argv[3]);
        return 0;
    }
    /* Every descendant holds the pipe open. */
    int alive[2];
    if (pipe(alive) != 0)
        err(WORKLOAD_BROKEN, "pipe");
    run(&argv[3]);
    close(alive[1]);
    await_end_of(alive[0]);
    return 0;
}
