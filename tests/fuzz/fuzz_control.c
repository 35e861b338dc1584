/* Whatever comes through --control, only a line that says so switches counting. */
#include <assert.h>
#include <limits.h>
#include <unistd.h>

#include "cli/stat/control.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int ends[2];
    if (size > PIPE_BUF || pipe(ends) != 0)
        return 0;
    char *channel = mem_printf("fd:%d", ends[0]);
    const struct stat_options options = {.control = channel};
    struct control control;
    struct error err;
    const bool is_ready =
        control_open(&control, &options, &err) && write(ends[1], data, size) == (ssize_t)size;
    assert(is_ready);
    close(ends[1]);
    control.has_refused = true; /* so that it says nothing */
    while (control.command_fd >= 0) {
        const enum control_step step = control_next(&control);
        const char *word = step == CONTROL_ENABLE ? "enable" : "disable";
        assert(step == CONTROL_NOTHING || memmem(data, size, word, strlen(word)));
    }
    control_close(&control);
    close(ends[0]);
    free(channel);
    return 0;
}
