#include "term/tty/tty.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/files/file.h"

enum {
    LARGE_PICTURE = 4 * MIB
};

static FILE *stream;
static struct spool *spool;
static bool diverted;

FILE *tty_open(struct error *err)
{
    spool = spool_open(STDOUT_FILENO);
    const int fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (stream)
        return stream;
    error_set(err, "cannot write to the terminal: %s", strerror(errno));
    if (fd >= 0)
        close(fd);
    tty_close();
    return NULL;
}

/* ulimit -f holds for a file in memory too, and would cut pictures off. */
void tty_divert(void)
{
    struct rlimit size;
    if (getrlimit(RLIMIT_FSIZE, &size) < 0 || size.rlim_cur < LARGE_PICTURE)
        return;
    const int memory = memfd_create("pmtop-screen", MFD_CLOEXEC);
    if (memory < 0)
        return;
    diverted = dup3(memory, fileno(stream), O_CLOEXEC) >= 0;
    close(memory);
}

void tty_close(void)
{
    if (stream)
        fclose(stream);
    spool_close(spool);
    stream = NULL;
    spool = NULL;
    diverted = false;
}

void tty_flush(void)
{
    if (!diverted)
        return;
    char block[16 * KIB];
    const int fd = fileno(stream);
    const off_t end = lseek(fd, 0, SEEK_CUR);
    for (off_t at = 0; at < end;) {
        const size_t left = (size_t)(end - at);
        const ssize_t got = pread(fd, block, left < sizeof(block) ? left : sizeof(block), at);
        if (got <= 0)
            break;
        spool_write(spool, block, (size_t)got);
        at += got;
    }
    if (end > 0)
        lseek(fd, 0, SEEK_SET);
}

void tty_send(const char *text)
{
    tty_flush();
    spool_write(spool, text, strlen(text));
}

bool tty_is_ready(void)
{
    return !spool_backlog(spool) &&
           (diverted || poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, 0) > 0);
}

struct spool *tty_spool(void)
{
    return spool;
}
