#include "cli/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/save.h"
#include "base/text.h"
#include "cli/report.h"

struct destination {
    const struct options *options;
    int fd; /* -1 when the file is replaced each time */
};

static bool fail_to_write(const struct options *options, int failure, struct error *err)
{
    return error_set(err, "cannot write to %s: %s%s",
                     options->output ? options->output : "standard output", strerror(failure),
                     save_advice(failure));
}

static bool has_file(const struct options *options)
{
    return options->output && !text_equal(options->output, "-");
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
               first.st_ino == second.st_ino;
    char *folders[] = {file_parent(a), file_parent(b)};
    const bool same = text_equal(file_base_name(a), file_base_name(b)) &&
                      stat(folders[0], &first) == 0 && stat(folders[1], &second) == 0 &&
                      first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    free(folders[0]);
    free(folders[1]);
    return same;
}

bool destination_check(const struct options *options, const char *recording, struct error *err)
{
    if (recording && has_file(options) && is_same_file(options->output, recording))
        return error_usage(err, "-o would write over %s; choose another file", recording);
    return true;
}

/* Returns 0 or an errno. A file that is replaced each time stays closed, but a wrong path should
 * not come to light only when a long COMMAND has ended. */
static int open_output(const char *path, bool replaces, int *fd)
{
    const bool is_descriptor =
        text_starts_with(path, "/dev/std") || text_starts_with(path, "/dev/fd/");
    const bool is_new = !file_exists(path);
    if (replaces && !is_descriptor && (is_new || file_is_regular(path))) {
        char *folder = file_parent(path);
        const int failure = is_new && faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) < 0 ? errno : 0;
        free(folder);
        return failure;
    }
    *fd =
        open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (is_descriptor ? O_APPEND : O_TRUNC),
             DEFFILEMODE);
    if (*fd < 0)
        return errno;
    if (is_new)
        save_adopt_owner(path);
    return 0;
}

struct destination *destination_open(const struct options *options, struct error *err)
{
    int fd = has_file(options) ? -1 : STDOUT_FILENO;
    const int failure =
        has_file(options) ? open_output(options->output, report_replaces_file(options), &fd) : 0;
    if (failure) {
        fail_to_write(options, failure, err);
        return NULL;
    }
    struct destination *destination = mem_alloc(sizeof(*destination));
    *destination = (struct destination){options, fd};
    return destination;
}

enum delivery destination_write(struct destination *destination, const struct strbuf *text,
                                struct error *err)
{
    const struct options *options = destination->options;
    if (destination->fd < 0) {
        const bool saved = save_file(options->output, text->text, text->length, SAVE_REFRESH, err);
        return saved ? DELIVERED : DELIVERY_FAILED;
    }
    const int failure = save_write_all(destination->fd, text->text, text->length);
    if (failure == EPIPE)
        return DELIVERY_READER_GONE;
    return !failure || fail_to_write(options, failure, err) ? DELIVERED : DELIVERY_FAILED;
}

bool destination_close(struct destination *destination, struct error *err)
{
    if (!destination)
        return true;
    const struct options *options = destination->options;
    const bool closed = !has_file(options) || destination->fd < 0 || close(destination->fd) == 0 ||
                        fail_to_write(options, errno, err);
    free(destination);
    return closed;
}
