#include "record/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/save.h"
#include "base/text.h"
#include "record/header.h"

#define BLANKS " \t\r\n"

static bool fail_to_open(const char *path, int failure, struct error *err)
{
    return error_set(err, "cannot write %s: %s%s", path, strerror(failure), save_advice(failure));
}

/* Only a recording takes its file for itself. Where the file system has no locks, the run goes
 * ahead. */
static bool lock(int fd, const char *path, unsigned flags, struct error *err)
{
    return flock(fd, (flags & OUTPUT_RECORDING ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0 ||
           errno != EWOULDBLOCK ||
           error_set(err, "another pmtop is writing %s; choose another name, or end that one",
                     path);
}

/* The text from the key's value on, or "". */
static const char *value_of(const char *json, const char *quoted_key)
{
    const char *key = strstr(json, quoted_key);
    const char *after = key ? key + strlen(quoted_key) : "";
    after += strspn(after, BLANKS);
    return *after == ':' ? after + 1 + strspn(after + 1, BLANKS) : "";
}

/* Every file of pmtop's is JSON that starts with its version, and a recording goes on with its
 * format. */
static bool may_lose(const char *path, unsigned flags, struct error *err)
{
    char start[128] = {0};
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const bool was_read = fd >= 0 && read(fd, start, sizeof(start) - 1) >= 0;
    const int failure = was_read ? 0 : errno;
    if (fd >= 0)
        close(fd);
    if (failure && failure != EACCES)
        return fail_to_open(path, failure, err);

    const char *json = *start == '{' ? start : "";
    const unsigned long version = strtoul(value_of(json, "\"version\""), NULL, 10);
    if (version > RECORDING_VERSION)
        return error_set(err,
                         "%s has version %lu, from a newer pmtop, and is never replaced; choose "
                         "another name",
                         path, version);
    const bool is_recording =
        text_starts_with(value_of(json, "\"format\""), "\"" RECORDING_FORMAT "\"");
    if (flags & OUTPUT_FORCE || !(is_recording || flags & OUTPUT_RECORDING))
        return true;
    return error_set(err, "%s %s; choose another name, or add --force to replace it", path,
                     flags & OUTPUT_RECORDING ? "already exists" : "holds a recording");
}

/* The file is judged under its lock, so what is judged is what will be emptied. */
static bool take(struct output_file *file, unsigned flags, struct error *err)
{
    struct stat status;
    if (fstat(file->fd, &status) < 0)
        return fail_to_open(file->path, errno, err);
    if (S_ISBLK(status.st_mode) && flags & OUTPUT_RECORDING)
        return may_lose(file->path, flags, err);
    if (!S_ISREG(status.st_mode))
        return true;
    if (!lock(file->fd, file->path, flags, err))
        return false;
    if (fstat(file->fd, &status) < 0)
        return fail_to_open(file->path, errno, err);
    if (!status.st_nlink && !save_names_descriptor(file->path))
        return error_set(err, "%s was removed while it was being opened; try again", file->path);
    file->must_empty = status.st_size > 0;
    return !file->must_empty || may_lose(file->path, flags, err);
}

bool output_file_open(struct output_file *file, const char *path, unsigned flags, struct error *err)
{
    const bool appends = save_names_descriptor(path) && !(flags & OUTPUT_RECORDING);
    const int how = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (appends ? O_APPEND : 0) |
                    (flags & OUTPUT_NO_WAIT ? O_NONBLOCK : 0);
    *file = (struct output_file){.path = mem_strdup(path)};
    file->fd = open(path, how | O_EXCL, DEFFILEMODE);
    file->is_new = file->fd >= 0;
    if (file->is_new)
        save_adopt_owner(path);
    else if (errno == EEXIST)
        file->fd = open(path, how, DEFFILEMODE);
    if (file->fd < 0 ? fail_to_open(path, errno, err) : appends || take(file, flags, err))
        return true;
    output_file_close(file);
    return false;
}

int output_file_start(struct output_file *file)
{
    file->started = true;
    return file->must_empty && ftruncate(file->fd, 0) < 0 ? errno : 0;
}

/* Another pmtop may have opened the new file meanwhile, and then it is that one's. */
static bool is_unused(const struct output_file *file)
{
    return file->is_new && !file->started &&
           (flock(file->fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
           lseek(file->fd, 0, SEEK_END) == 0;
}

int output_file_close(struct output_file *file)
{
    if (is_unused(file))
        unlink(file->path);
    const int failure = file->path && file->fd >= 0 && close(file->fd) < 0 ? errno : 0;
    free(file->path);
    *file = (struct output_file){0};
    return failure;
}

bool output_file_may_replace(const char *path, unsigned flags, struct error *err)
{
    if (save_names_descriptor(path) || !file_is_regular(path))
        return true;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const bool may = (fd < 0 || lock(fd, path, flags, err)) && may_lose(path, flags, err);
    if (fd >= 0)
        close(fd);
    return may;
}
