#include "cli/out_of_memory.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files/save.h"

static _Atomic pid_t running_command;
static struct output *_Atomic command_output;

void out_of_memory_outlast(pid_t command, struct output *output)
{
    running_command = command;
    command_output = output;
}

/* Nobody reads the signals' descriptor any more, and the handlers of curses would draw. */
static void let_signals_act(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (signal(numbers[i], SIG_DFL) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
        sigaddset(&signals, numbers[i]);
    }
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

/* Several threads may get here. */
void out_of_memory_exit(void)
{
    static atomic_bool said;
    const pid_t command = running_command;
    let_signals_act();
    if (!atomic_exchange(&said, true)) {
        const char *message = command ? "pmtop: out of memory; the command goes on uncounted\n"
                                      : "pmtop: out of memory\n";
        save_write_all(STDERR_FILENO, message, strlen(message));
        if (command_output)
            output_abandon(command_output);
    }
    while (command && waitpid(command, NULL, 0) < 0 && errno == EINTR)
        continue;
    _exit(EXIT_FAILURE);
}
