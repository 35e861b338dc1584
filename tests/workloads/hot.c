/* hot WHAT N: functions with known shares, called through qsort() and without frame pointers.
 *   faults N   N rounds of 1,000 page faults: 800 in many_faults(), 200 in few_faults()
 *   paced N    N rounds, 1 ms apart, of 5 faults: 4 in many_faults(), 1 in few_faults()
 *   kids N     N children, one after the other, of 40 faults each: 32 and 8, as above
 *   headless N a thread that does as `spin`, after the first has exited
 *   threads N  N threads, each of which spins for half a millisecond and sleeps; then says "spun"
 *   spin MS    MS of CPU time in spin_here()
 *   deep MS    the same, under more stack than a sample holds
 *   signal MS  the same, in a signal handler
 *   jit MS     the same, in anonymous memory, named in /tmp/perf-PID.map if that can be made
 *   kernel MS  MS of CPU time, most of it in the kernel
 *   mixed MS   the same, most of it in spin_here() and some in the kernel
 *   waits N    N rounds of one long sleep in sleeps_long(), and 10 short ones in naps_often()
 * With N = 0 it goes on until it is killed. With HOT_WAIT set it first says "ready", and waits for
 * a line. */
#include "workload.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#if __has_attribute(noipa)
#define APART __attribute__((noipa))
#else
#define APART __attribute__((noinline))
#endif

static uint64_t amount;
static volatile uint64_t sink;
static volatile char *memory;
static size_t page_size, page_count = 1000;
static useconds_t pause_us;

static APART void many_faults(void)
{
    for (size_t page = 0; page < page_count * 4 / 5; page++)
        memory[page * page_size] = 1; /* the hot line */
}

static APART void few_faults(void)
{
    for (size_t page = page_count * 4 / 5; page < page_count; page++)
        memory[page * page_size] = 2;
}

static APART void run_faults(void)
{
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    void *pages = mmap(NULL, page_count * page_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        err(WORKLOAD_BROKEN, "mmap");
    (void)madvise(pages, page_count * page_size, MADV_NOHUGEPAGE);
    memory = pages;
    for (uint64_t round = 0; !amount || round < amount; round++) {
        many_faults();
        few_faults();
        madvise(pages, page_count * page_size, MADV_DONTNEED);
        if (pause_us)
            usleep(pause_us);
    }
    sink++;
}

static APART void run_paced(void)
{
    page_count = 5;
    pause_us = 1000;
    run_faults();
}

static APART void run_kids(void)
{
    const uint64_t kids = amount;
    page_count = 40;
    amount = 1;
    for (uint64_t i = 0; i < kids; i++) {
        const pid_t kid = fork();
        if (kid == 0) {
            run_faults();
            _exit(0);
        }
        if (kid < 0 || wait(NULL) < 0)
            err(WORKLOAD_BROKEN, "fork");
    }
}

static int has_time_left(void)
{
    return !amount || (uint64_t)clock() / (CLOCKS_PER_SEC / 1000) < amount;
}

static APART void spin_here(uint64_t turns)
{
    while (turns--)
        __asm__ volatile("");
}

static APART void run_spin(void)
{
    while (has_time_left())
        spin_here(3000000);
}

static void *spin_alone(void *unused)
{
    run_spin();
    return unused;
}

static APART void run_headless(void)
{
    pthread_t thread;
    if ((errno = pthread_create(&thread, NULL, spin_alone, NULL)))
        err(WORKLOAD_BROKEN, "pthread_create");
    pthread_exit(NULL);
}

static pthread_barrier_t all_have_spun;

static APART void *spin_briefly(void *unused)
{
    for (struct timespec used = {0}; used.tv_nsec < 500000;
         clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used))
        spin_here(100000);
    pthread_barrier_wait(&all_have_spun);
    pause();
    return NULL;
}

static APART void run_threads(void)
{
    pthread_t thread;
    pthread_barrier_init(&all_have_spun, NULL, (unsigned)amount + 1);
    for (uint64_t i = 0; i < amount; i++) {
        if ((errno = pthread_create(&thread, NULL, spin_briefly, NULL)))
            err(WORKLOAD_BROKEN, "pthread_create");
    }
    pthread_barrier_wait(&all_have_spun);
    puts("spun");
    fflush(stdout);
    pause();
}

static APART void run_deep(void)
{
    volatile char ballast[96 * 1024];
    ballast[0] = 0;
    run_spin();
    sink += (uint64_t)ballast[0];
}

static APART void on_signal(int number)
{
    run_spin();
    sink++;
}

static APART void run_signal(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    raise(SIGUSR1);
    sink++;
}

static APART void run_jit(void)
{
    char *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        err(WORKLOAD_BROKEN, "mmap");
    memcpy(code, (const void *)spin_here, 128);
    __builtin___clear_cache(code, code + 128);
    char path[64];
    snprintf(path, sizeof(path), "/tmp/perf-%d.map", (int)getpid());
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0644);
    if (fd >= 0)
        dprintf(fd, "%lx 80 old tier\n%lx 80 JS:*hot loop; app.js:3\n", (long)code, (long)code);
    while (has_time_left())
        ((void (*)(uint64_t))code)(3000000);
}

static APART void run_kernel(void)
{
    static char block[1 << 16];
    const int fd = open("/dev/urandom", O_RDONLY);
    while (has_time_left())
        sink += (uint64_t)read(fd, block, sizeof(block));
}

static APART void run_mixed(void)
{
    static char block[1 << 16];
    const int fd = open("/dev/urandom", O_RDONLY);
    while (has_time_left()) {
        spin_here(3000000);
        sink += (uint64_t)read(fd, block, sizeof(block));
    }
}

static APART void sleeps_long(void)
{
    usleep(200000); /* the long wait */
    sink++;
}

static APART void naps_often(void)
{
    usleep(500);
    sink++;
}

static APART void run_waits(void)
{
    for (uint64_t round = 0; !amount || round < amount; round++) {
        sleeps_long();
        for (int nap = 0; nap < 10; nap++)
            naps_often();
    }
}

static void (*chosen)(void);

static APART int compare_and_work(const void *left, const void *right)
{
    chosen();
    return *(const int *)left - *(const int *)right;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } kinds[] = {{"faults", run_faults}, {"spin", run_spin},   {"deep", run_deep},
                 {"signal", run_signal}, {"jit", run_jit},     {"kernel", run_kernel},
                 {"waits", run_waits},   {"paced", run_paced}, {"threads", run_threads},
                 {"mixed", run_mixed},   {"kids", run_kids},   {"headless", run_headless}};
    for (size_t i = 0; argc == 3 && i < sizeof(kinds) / sizeof(kinds[0]); i++)
        chosen = strcmp(argv[1], kinds[i].name) == 0 ? kinds[i].run : chosen;
    if (!chosen)
        errx(WORKLOAD_BROKEN, "usage: hot WHAT N");
    amount = count_argument(2, argv + 1);
    if (getenv("HOT_WAIT") && (puts("ready") < 0 || fflush(stdout) || getchar() < 0))
        return WORKLOAD_BROKEN;
    int pair[] = {2, 1};
    qsort(pair, 2, sizeof(pair[0]), compare_and_work);
    return pair[0] - 1;
}
