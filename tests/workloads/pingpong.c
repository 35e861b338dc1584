/* pingpong SWITCHES NS: two processes on one CPU take that many turns, and are busy for that long
 * in each. They go by the clock, since a shared CPU's speed changes from run to run. */
#include <sched.h>
#include <sys/wait.h>
#include <time.h>

#include "workload.h"

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void take_turns(int in, int out, uint64_t turns, uint64_t busy_ns)
{
    char ball = 0;
    for (uint64_t turn = 0; turn < turns; turn++) {
        if (read(in, &ball, 1) != 1)
            err(WORKLOAD_BROKEN, "read");
        for (const uint64_t end_ns = now_ns() + busy_ns; now_ns() < end_ns;)
            continue;
        if (write(out, &ball, 1) != 1)
            err(WORKLOAD_BROKEN, "write");
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(WORKLOAD_BROKEN, "usage: %s SWITCHES NS", argv[0]);
    const uint64_t turns = count_argument(2, argv) / 2, busy_ns = count_argument(2, argv + 1);
    cpu_set_t here;
    CPU_ZERO(&here);
    CPU_SET((size_t)sched_getcpu(), &here);
    int there[2], back[2];
    if (sched_setaffinity(0, sizeof(here), &here) || pipe(there) || pipe(back) ||
        write(back[1], "", 1) != 1)
        err(WORKLOAD_BROKEN, "preparing");
    const pid_t child = fork();
    if (child < 0)
        err(WORKLOAD_BROKEN, "fork");
    take_turns(child ? back[0] : there[0], child ? there[1] : back[1], turns, busy_ns);
    return child && wait(NULL) < 0 ? WORKLOAD_BROKEN : 0;
}
