#include "cli/stat/hook.h"

#include <paths.h>
#include <poll.h>
#include <signal.h>

#include "cli/output/console.h"
#include "cli/signals.h"

int hook_run(struct batch *batch, const char *option, const char *command,
             const int stdio[static 3])
{
    char shell[] = _PATH_BSHELL, flag[] = "-c";
    char *const argv[] = {shell, flag, mem_strdup(command), NULL};
    struct child child;
    struct error err;
    const bool started = batch_take_signals(batch, &err) &&
                         child_prepare(&child, argv, stdio, &err) && child_release(&child, &err);
    while (started && !child_reap(&child, false)) {
        poll(&(struct pollfd){.fd = batch->signal_fd, .events = POLLIN}, 1, -1);
        for (int number; (number = signals_next_for_command(batch->signal_fd, &batch->signal));)
            kill(child.pid, number);
    }
    free(argv[2]);
    if (!started)
        return console_fail(&err);
    if (child.status && !batch->signal)
        console_say("%s failed with status %d: %s", option, child.status, command);
    return child.status;
}
