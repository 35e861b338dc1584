#include "term/app/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files/save.h"

enum {
    BLOCK_SIZE = 64 * 1024
};

/* In a session of its own, out of reach of the terminal's signals. It goes on reading when the
 * terminal has gone. */
static _Noreturn void relay(int read_fd, int lifeline_fd)
{
    char block[BLOCK_SIZE];
    TEMP_FAILURE_RETRY(read(lifeline_fd, block, 1));
    for (;;) {
        poll(&(struct pollfd){read_fd, POLLIN, 0}, 1, -1);
        const ssize_t got = read(read_fd, block, sizeof(block));
        if (got > 0)
            save_write_all(STDOUT_FILENO, block, (size_t)got);
        else if (!got || (errno != EAGAIN && errno != EINTR))
            _exit(0);
    }
}

/* Returns 0 or an errno. */
static int start_relay(struct output *output)
{
    int lifeline[2];
    if (pipe2(lifeline, O_CLOEXEC) < 0)
        return errno;
    output->lifeline_fd = lifeline[1];
    const pid_t parent = fork();
    if (parent == 0) {
        close(output->lifeline_fd);
        output_hand_over(output);
        close(STDIN_FILENO);
        close(STDERR_FILENO);
        setsid();
        const pid_t child = fork();
        if (child == 0)
            relay(output->read_fd, lifeline[0]);
        _exit(child < 0 ? errno : 0);
    }
    const int failure = parent < 0 ? errno : 0;
    close(lifeline[0]);
    int status = 0;
    while (parent > 0 && waitpid(parent, &status, 0) < 0 && errno == EINTR)
        continue;
    return failure ? failure : WEXITSTATUS(status);
}

bool output_open(struct output *output, struct error *err)
{
    *output = (struct output)OUTPUT_CLOSED;
    int ends[2];
    output->stdio[0] = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (output->stdio[0] < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return error_set(err, "cannot make a pipe for the command's output: %s", strerror(errno));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    output->read_fd = ends[0];
    output->stdio[1] = ends[1];
    output->stdio[2] = isatty(STDERR_FILENO) ? ends[1] : -1;
    const int failure = start_relay(output);
    return !failure ||
           error_set(err, "cannot start a process for the command's output: %s", strerror(failure));
}

static void close_once(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

void output_hand_over(struct output *output)
{
    close_once(&output->stdio[0]);
    close_once(&output->stdio[1]);
    output->stdio[2] = -1;
}

void output_read(struct output *output)
{
    char block[BLOCK_SIZE];
    const ssize_t got = output->read_fd < 0 ? -1 : read(output->read_fd, block, sizeof(block));
    if (!got)
        close_once(&output->read_fd);
    if (got <= 0)
        return;
    struct strbuf *text = &output->text;
    strbuf_add_bytes(text, block, (size_t)got);
    if (text->length > (size_t)2 * OUTPUT_KEPT_BYTES) {
        memmove(text->text, text->text + text->length - OUTPUT_KEPT_BYTES, OUTPUT_KEPT_BYTES);
        strbuf_truncate(text, OUTPUT_KEPT_BYTES);
        output->cut = true;
    }
}

void output_abandon(struct output *output)
{
    save_write_all(STDOUT_FILENO, output->text.text, output->text.length);
    close_once(&output->lifeline_fd);
}

void output_close(struct output *output)
{
    output_hand_over(output);
    close_once(&output->read_fd);
    close_once(&output->lifeline_fd);
    strbuf_free(&output->text);
}
