/* Fails the Nth operation on a file or folder, or that makes a descriptor or a thread. With
 * FAULT_KILL set the program is killed there, in the middle if it is a write. */
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/timerfd.h>

#include "fault.h"

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static bool fails(const char *call, const char *subject, int failure)
{
    if (!fault_is_due(call, subject))
        return false;
    if (getenv("FAULT_KILL"))
        raise(SIGKILL);
    errno = failure;
    return true;
}

/* Pipes, timers and the terminal do not fail as files do. */
static bool is_file(int fd)
{
    struct stat status;
    const int before = errno;
    const bool regular = fd > STDERR_FILENO && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    errno = before;
    return regular;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
#define FAILING(type, name, failed, failure, subject, parameters, arguments)   \
    type name parameters                                                       \
    {                                                                          \
        return fails(#name, subject, failure) ? failed : NEXT(name) arguments; \
    }

/* clang-format off */
FAILING(int, access, -1, EIO, path, (const char *path, int mode), (path, mode))
FAILING(int, stat, -1, EIO, path, (const char *path, struct stat *out), (path, out))
FAILING(int, lstat, -1, EIO, path, (const char *path, struct stat *out), (path, out))
FAILING(ssize_t, readlink, -1, EIO, path, (const char *path, char *out, size_t size), (path, out, size))
FAILING(char *, realpath, NULL, EIO, path, (const char *path, char *out), (path, out))
FAILING(DIR *, opendir, NULL, EMFILE, path, (const char *path), (path))
FAILING(struct dirent *, readdir, NULL, EIO, "", (DIR *folder), (folder))
FAILING(int, mkdir, -1, ENOSPC, path, (const char *path, mode_t mode), (path, mode))
FAILING(char *, mkdtemp, NULL, ENOSPC, path, (char *path), (path))
FAILING(int, unlink, -1, EIO, path, (const char *path), (path))
FAILING(int, remove, -1, EIO, path, (const char *path), (path))
FAILING(int, rename, -1, EIO, to, (const char *from, const char *to), (from, to))
FAILING(int, renameat2, -1, EINVAL, to, (int a, const char *from, int b, const char *to, unsigned flags), (a, from, b, to, flags))
FAILING(int, fsync, -1, EIO, "", (int fd), (fd))
FAILING(int, syncfs, -1, EIO, "", (int fd), (fd))
FAILING(int, flock, -1, ENOLCK, "", (int fd, int operation), (fd, operation))
FAILING(int, pipe2, -1, EMFILE, "", (int ends[2], int flags), (ends, flags))
FAILING(int, eventfd, -1, EMFILE, "", (unsigned count, int flags), (count, flags))
FAILING(int, timerfd_create, -1, EMFILE, "", (clockid_t clock, int flags), (clock, flags))
FAILING(int, signalfd, -1, EMFILE, "", (int fd, const sigset_t *mask, int flags), (fd, mask, flags))
FAILING(int, pthread_create, EAGAIN, EAGAIN, "", (pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *data), (thread, attributes, run, data))
/* clang-format on */

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (strstr(path, ".gcda"))
        return NEXT(open)(path, flags, mode);
    return fails("open", path, EMFILE) ? -1 : NEXT(open)(path, flags, mode);
}

ssize_t read(int fd, void *bytes, size_t size)
{
    return is_file(fd) && fails("read", "", EIO) ? -1 : NEXT(read)(fd, bytes, size);
}

/* A file without a name is a memfd, which is read from memory and cannot fail. */
ssize_t pread(int fd, void *bytes, size_t size, off_t offset)
{
    struct stat status;
    const bool has_name = is_file(fd) && fstat(fd, &status) == 0 && status.st_nlink > 0;
    return has_name && fails("pread", "", EIO) ? -1 : NEXT(pread)(fd, bytes, size, offset);
}

/* A memfd needs no memory for what it already holds. */
static bool fits_in_memory(int fd, size_t size)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_nlink == 0 &&
           lseek(fd, 0, SEEK_CUR) + (off_t)size <= status.st_size;
}

/* Half is written at a time, so that the fault can come with the file in part on the disk. */
ssize_t write(int fd, const void *bytes, size_t size)
{
    static _Thread_local bool second_half;
    if (!is_file(fd) || fits_in_memory(fd, size))
        return NEXT(write)(fd, bytes, size);
    second_half = !second_half;
    return fails("write", "", ENOSPC) ? -1
                                      : NEXT(write)(fd, bytes, second_half ? (size + 1) / 2 : size);
}

/* As on NFS, which reports a failed write only now. The descriptor is closed all the same. */
int close(int fd)
{
    const bool written = is_file(fd) && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
    const int result = NEXT(close)(fd);
    return written && fails("close", "", EIO) ? -1 : result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
