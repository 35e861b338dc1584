#include "term/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool output_open(struct output *output, struct error *err)
{
    *output = (struct output){.read_fd = -1, .stdio = {-1, -1, -1}};
    int ends[2];
    output->stdio[0] = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (output->stdio[0] < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return error_set(err, "cannot make a pipe for the command's output: %s", strerror(errno));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    output->read_fd = ends[0];
    output->stdio[1] = ends[1];
    output->stdio[2] = isatty(STDERR_FILENO) ? ends[1] : -1;
    return true;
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
    char block[64 * 1024];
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

void output_close(struct output *output)
{
    output_hand_over(output);
    close_once(&output->read_fd);
    strbuf_free(&output->text);
}
