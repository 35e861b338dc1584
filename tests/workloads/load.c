/* load [PERCENT]: take page faults and context switches in waves, until it is killed or its parent
 * ends. PERCENT scales the waves. */
#include "workload.h"

#include <signal.h>
#include <sys/prctl.h>

/* Rises from 1 to 100 and falls back over each period. */
static uint64_t wave(uint64_t period_ms)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const uint64_t ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
    const uint64_t phase = ms % period_ms * 200 / period_ms;
    return phase < 100 ? phase + 1 : 200 - phase;
}

int main(int argc, char **argv)
{
    const uint64_t percent = argc > 1 ? count_argument(argc, argv) : 100;
    const struct timespec rest = {.tv_nsec = 10000000};
    /* Two copies should not draw the same curve. */
    const uint64_t drift_ms = (uint64_t)getpid() % 7 * 400;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;) {
        take_faults(wave(3100 + drift_ms) * 4 * percent / 100);
        take_switches(wave(4700 + drift_ms) / 4 * percent / 100);
        nanosleep(&rest, NULL);
    }
}
