#include "base/files/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/decode.h"

static _Thread_local struct error trouble;

char *file_format_path(char out[static PATH_ROOM], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out, PATH_ROOM, format, arguments);
    va_end(arguments);
    return out;
}

/* Returns `failure`, and leaves it in errno. */
static int note(int failure, const char *path)
{
    if (failure == ENOMEM)
        mem_exhausted();
    const bool is_trouble = failure == EIO || failure == ESTALE || failure == ETIMEDOUT ||
                            failure == ENOTCONN || failure == EMFILE || failure == ENFILE;
    if (is_trouble && !*trouble.text)
        error_set(&trouble, "cannot read %s: %s", path, strerror(failure));
    return errno = failure;
}

void file_forget_trouble(void)
{
    *trouble.text = '\0';
}

bool file_check_trouble(struct error *err)
{
    return !*trouble.text || error_set(err, "%s", trouble.text);
}

static int read_to_end(int fd, size_t limit, struct strbuf *out)
{
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && (uint64_t)status.st_size > limit)
        return EFBIG;

    char block[16 * KIB];
    strbuf_add(out, "");
    for (size_t total = 0;;) {
        const ssize_t got = TEMP_FAILURE_RETRY(read(fd, block, sizeof(block)));
        if (got <= 0)
            return got < 0 ? errno : 0;
        total += (size_t)got;
        if (total > limit)
            return EFBIG;
        strbuf_add_bytes(out, block, (size_t)got);
    }
}

int file_read_bytes(const char *path, size_t limit, struct strbuf *out)
{
    /* Without O_NONBLOCK, opening a FIFO that nobody writes to would never return. */
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (fd < 0)
        return note(errno, path);
    const int failure = fcntl(fd, F_SETFL, 0) < 0 ? errno : read_to_end(fd, limit, out);
    close(fd);
    return note(failure, path);
}

char *file_read_text(const char *path, size_t limit, struct error *err)
{
    AUTO_FREE(strbuf) bytes = {0};
    const int failure = file_read_bytes(path, limit, &bytes);
    char *text = NULL;
    if (failure == EFBIG)
        error_set(err,
                  "%s: larger than the limit of %zu %s for this kind of file; is it the right one?",
                  path, limit / (limit >= MIB ? MIB : KIB), limit >= MIB ? "MiB" : "KiB");
    else if (failure)
        error_set(err, "%s: %s", path, strerror(failure));
    else
        text = decode_text(bytes.text, bytes.length, path, err);
    return text;
}

int file_list(const char *folder, struct strlist *names)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return note(errno, folder);
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry)
            break;
        if (entry->d_name[0] != '.')
            strlist_add(names, entry->d_name);
    }
    const int failure = errno;
    closedir(listing);
    strlist_sort(names);
    return note(failure, folder);
}

/* 0 for what is not there. */
static mode_t type_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return status.st_mode & S_IFMT;
    note(errno, path);
    return 0;
}

bool file_exists(const char *path)
{
    return type_of(path) != 0;
}

bool file_is_folder(const char *path)
{
    return type_of(path) == S_IFDIR;
}

bool file_is_regular(const char *path)
{
    return type_of(path) == S_IFREG;
}

char *file_real_path(const char *path)
{
    char *real = realpath(path, NULL);
    if (!real)
        note(errno, path);
    return real;
}

const char *file_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
