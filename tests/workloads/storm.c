/* storm N: fork N children, one after the other, that each take 10 page faults. Nobody waits for
 * them by name: SIGCHLD is ignored, so each has lost its pid by its last context switch. */
#include "workload.h"

#include <signal.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
    signal(SIGCHLD, SIG_IGN);
    for (uint64_t left = count_argument(argc, argv); left > 0; left--) {
        if (fork() == 0) {
            take_faults(10);
            _exit(0);
        }
        wait(NULL);
    }
    return 0;
}
