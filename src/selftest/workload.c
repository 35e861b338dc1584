#include "selftest/workload.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files/file.h"

enum {
    PAGES_AT_ONCE = 250,
    SLEEP_NS = 50000,
    ROUNDS_AT_ONCE = 1000000,
};

/* The same few pages are given back and touched again, so that it needs little memory. */
static bool touch_pages(unsigned count)
{
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE), size = PAGES_AT_ONCE * page_size;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t done = 0; done < count; done++) {
        if (done % PAGES_AT_ONCE == 0)
            madvise(memory, size, MADV_DONTNEED);
        ((volatile char *)memory)[done % PAGES_AT_ONCE * page_size] = 1;
    }
    munmap(memory, size);
    return true;
}

static void run_rounds(uint64_t rounds)
{
#if defined(__x86_64__)
    __asm__ volatile(".p2align 4; 1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
#elif defined(__aarch64__)
    __asm__ volatile(".p2align 4; 1: subs %0, %0, #1; b.ne 1b" : "+r"(rounds) : : "cc");
#elif defined(__s390x__)
    __asm__ volatile("1: aghi %0, -1; jne 1b" : "+d"(rounds) : : "cc");
#else
    while (--rounds)
        __asm__ volatile("" : "+r"(rounds));
#endif
}

/* Returns the rounds. Looking at the clock adds some tens of instructions to each two million. */
static uint64_t loop_for(unsigned ms)
{
    uint64_t rounds = 0;
    for (const uint64_t end_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + ms * NS_PER_MS;
         clock_read_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns; rounds += ROUNDS_AT_ONCE)
        run_rounds(ROUNDS_AT_ONCE);
    return rounds;
}

/* How long this process has waited for a CPU so far; 0 on a kernel that does not keep track. */
static uint64_t run_queue_ns(void)
{
    AUTO_FREE(strbuf) text = {0};
    file_read_bytes("/proc/self/schedstat", KIB, &text);
    const char *second_field = strchr(strbuf_text(&text), ' ');
    const uint64_t ns = second_field ? strtoull(second_field, NULL, 10) : 0;
    return ns;
}

static struct work_done usage_so_far(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (struct work_done){.faults = (uint64_t)(usage.ru_minflt + usage.ru_majflt),
                              .switches = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw),
                              .cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID)};
}

static bool work(const struct workload *workload, struct work_done *usage)
{
    const struct work_done before = usage_so_far();
    const uint64_t start_ns = clock_now_ns(), waited_before_ns = run_queue_ns();

    if (workload->kind == WORKLOAD_TOUCH_PAGES && !touch_pages(workload->amount))
        return false;
    for (unsigned i = 0; workload->kind == WORKLOAD_SLEEP && i < workload->amount; i++)
        nanosleep(&(struct timespec){.tv_nsec = SLEEP_NS}, NULL);
    const uint64_t rounds = workload->kind == WORKLOAD_LOOP ? loop_for(workload->amount) : 0;

    const uint64_t waited_ns = run_queue_ns() - waited_before_ns;
    const uint64_t wall_ns = clock_now_ns() - start_ns;
    const struct work_done after = usage_so_far();
    *usage = (struct work_done){.faults = after.faults - before.faults,
                                .switches = after.switches - before.switches,
                                .rounds = rounds,
                                .cpu_ns = after.cpu_ns - before.cpu_ns,
                                .scheduled_ns = wall_ns > waited_ns ? wall_ns - waited_ns : 0};
    return true;
}

static bool receive(int fd, void *message, size_t size)
{
    return TEMP_FAILURE_RETRY(recv(fd, message, size, MSG_WAITALL)) == (ssize_t)size;
}

/* The first, tiny run takes the page faults that follow a fork, and its answer says "ready". */
static _Noreturn void serve(int fd, const struct workload *workload)
{
    const struct workload warm_up = {.kind = workload->kind, .amount = 1};
    struct work_done usage;
    char go = 0;
    for (const struct workload *next = &warm_up; work(next, &usage); next = workload) {
        send(fd, &usage, sizeof(usage), MSG_NOSIGNAL);
        if (!receive(fd, &go, 1))
            break;
    }
    _exit(EXIT_SUCCESS);
}

/* It stays within the CPUs that pmtop was given, as by taskset. */
static bool confine(pid_t pid, const struct cpuset *cpus, struct error *err)
{
    cpu_set_t mask[CPU_LIMIT / CPU_SETSIZE] = {0};
    sched_getaffinity(0, sizeof(mask), mask);
    for (int cpu = 0; cpu < CPU_LIMIT; cpu++) {
        if (!cpuset_has(cpus, cpu))
            CPU_CLR_S((size_t)cpu, sizeof(mask), mask);
    }
    return sched_setaffinity(pid, sizeof(mask), mask) == 0 ||
           error_set(err, "pmtop may run on no online CPU of this core type; widen its CPU "
                          "affinity or its cpuset");
}

bool worker_start(struct worker *worker, const struct workload *workload, struct error *err)
{
    int link[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, link) != 0)
        return error_set(err, "cannot start the workload: %s", strerror(errno));
    *worker = (struct worker){.pid = fork(), .fd = link[0]};
    if (worker->pid == 0) {
        close(link[0]);
        serve(link[1], workload);
    }
    const int error = errno;
    close(link[1]);
    if (worker->pid < 0) {
        close(link[0]);
        return error_set(err, "cannot start the workload: %s", strerror(error));
    }
    struct work_done warm_up;
    if (worker_wait(worker, &warm_up, err) &&
        (!workload->cpus || confine(worker->pid, workload->cpus, err)))
        return true;
    worker_stop(worker);
    return false;
}

void worker_release(const struct worker *worker)
{
    send(worker->fd, "", 1, MSG_NOSIGNAL);
}

bool worker_wait(const struct worker *worker, struct work_done *usage, struct error *err)
{
    return receive(worker->fd, usage, sizeof(*usage)) ||
           error_set(err, "the workload was killed or ran out of memory; try again");
}

void worker_stop(const struct worker *worker)
{
    shutdown(worker->fd, SHUT_RDWR);
    close(worker->fd);
    TEMP_FAILURE_RETRY(waitpid(worker->pid, NULL, 0));
}
