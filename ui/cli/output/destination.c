#include "cli/output/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/save.h"
#include "base/text.h"
#include "cli/output/console.h"
#include "cli/output/report.h"
#include "cli/signals.h"
#include "record/output_file.h"

struct destination {
    const struct options *options;
    struct output_file file;
    int fd;              /* -1 when the file is replaced each time */
    struct spool *spool; /* NULL where a write may wait */
    bool shares_spool;   /* with the messages */
    bool started;
    bool ended;        /* by a write, which told the caller why */
    int start_failure; /* an errno */
    uint64_t left_out; /* intervals */

    /* Of the file that --append adds to, until the first write. */
    char old_start[256];
    bool lacks_newline;
};

static bool has_file(const struct options *options)
{
    return options->output && !text_equal(options->output, "-");
}

static const char *name_of(const struct options *options)
{
    if (options->stat.has_log_fd)
        return "the descriptor of --log-fd";
    return has_file(options) ? options->output : "standard output";
}

static bool fail_to_write(const struct options *options, int failure, struct error *err)
{
    return error_set(err, "cannot write to %s: %s%s", name_of(options), spool_strerror(failure),
                     save_advice(failure));
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
               first.st_ino == second.st_ino;
    return text_equal(file_base_name(a), file_base_name(b)) && stat(PARENT_OF(a), &first) == 0 &&
           stat(PARENT_OF(b), &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool destination_check(const struct options *options, const char *recording, struct error *err)
{
    if (recording && has_file(options) && is_same_file(options->output, recording))
        return error_usage(err, "-o would write over %s; choose another file", recording);
    return true;
}

static unsigned flags_of(const struct options *options)
{
    /* Rows at the end of a recording would only spoil it. */
    return options->force && !options->stat.append ? OUTPUT_FORCE : 0;
}

static bool is_replaced_each_time(const struct options *options)
{
    const char *path = options->output;
    return report_replaces_file(options) && !save_names_descriptor(path) &&
           (!file_exists(path) || file_is_regular(path));
}

/* Such a file stays closed, but a wrong path should not come to light only when a long COMMAND has
 * ended. */
static bool check_replaceable(const struct options *options, struct error *err)
{
    if (file_exists(options->output))
        return output_file_may_replace(options->output, flags_of(options), err);
    const char *folder = PARENT_OF(options->output);
    const int failure = faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) < 0 ? errno : 0;
    return !failure || fail_to_write(options, failure, err);
}

static bool prepare_to_append(struct destination *destination, struct error *err)
{
    const struct options *options = destination->options;
    const bool has_rows = destination->file.must_empty;
    destination->file.must_empty = false;
    if (fcntl(destination->fd, F_SETFL, O_APPEND) < 0)
        return fail_to_write(options, errno, err);
    const int fd = has_rows ? open(options->output, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return true;
    char last = '\n';
    (void)!read(fd, destination->old_start, sizeof(destination->old_start) - 1);
    (void)!pread(fd, &last, 1, lseek(fd, -1, SEEK_END));
    destination->lacks_newline = last != '\n';
    close(fd);
    return true;
}

struct destination *destination_open(const struct options *options, struct error *err)
{
    struct destination opened = {
        .options = options, .fd = options->stat.has_log_fd ? options->stat.log_fd : STDOUT_FILENO};
    if (has_file(options) && is_replaced_each_time(options)) {
        if (!check_replaceable(options, err))
            return NULL;
        opened.fd = -1;
    } else if (has_file(options)) {
        if (!output_file_open(&opened.file, options->output, flags_of(options), err))
            return NULL;
        opened.fd = opened.file.fd;
        if (options->stat.append && !prepare_to_append(&opened, err)) {
            output_file_close(&opened.file);
            return NULL;
        }
    }
    struct destination *destination = mem_alloc(sizeof(*destination));
    *destination = opened;
    return destination;
}

static void start(struct destination *destination)
{
    destination->started = true;
    destination->start_failure = output_file_start(&destination->file);
}

void destination_start_live(struct destination *destination)
{
    if (destination->fd < 0)
        return;
    start(destination);
    struct spool *shared = console_spool_for(destination->fd);
    destination->shares_spool = shared != NULL;
    destination->spool = shared ? shared : spool_open(destination->fd);
}

/* A recording may have taken the name since the last time, and --force was not meant for it. */
static bool replace_file(struct destination *destination, const struct strbuf *text,
                         struct error *err)
{
    const struct options *options = destination->options;
    const unsigned flags = destination->started ? 0 : flags_of(options);
    destination->started = true;
    return output_file_may_replace(options->output, flags, err) &&
           save_file(options->output, text->text, text->length, SAVE_REFRESH, err);
}

/* Returns 0 or an errno. */
static int append(struct destination *destination, const char *text, size_t length)
{
    if (!destination->started)
        start(destination);
    if (destination->start_failure)
        return destination->start_failure;
    if (!destination->spool)
        return save_write_all(destination->fd, text, length);
    if (spool_backlog(destination->spool) <= SPOOL_LIMIT)
        return spool_write(destination->spool, text, length);
    if (!destination->left_out++)
        console_say("the reader of %s is %d MiB behind, so intervals are being left out",
                    name_of(destination->options), SPOOL_LIMIT / MIB);
    return 0;
}

/* A table that is added to keeps its one header. Returns 0 or an errno. */
static int append_rows(struct destination *destination, const struct strbuf *text)
{
    const char *rows = strbuf_text(text);
    const size_t header = *destination->old_start ? strcspn(rows, "\n") + 1 : 0;
    const bool has_header = destination->options->format == FORMAT_CSV && header <= text->length &&
                            strncmp(rows, destination->old_start, header) == 0;
    const int failure = destination->lacks_newline ? append(destination, "\n", 1) : 0;
    const size_t skipped = has_header ? header : 0;
    *destination->old_start = '\0';
    destination->lacks_newline = false;
    return failure ? failure : append(destination, rows + skipped, text->length - skipped);
}

enum delivery destination_write(struct destination *destination, const struct strbuf *text,
                                struct error *err)
{
    if (destination->fd < 0)
        return replace_file(destination, text, err) ? DELIVERED : DELIVERY_FAILED;
    const int failure = append_rows(destination, text);
    if (!failure)
        return DELIVERED;
    destination->ended = true;
    fail_to_write(destination->options, failure, err);
    return failure == EPIPE ? DELIVERY_READER_GONE : DELIVERY_FAILED;
}

/* Returns 0 or an errno. */
static int finish_spool(const struct destination *destination)
{
    signals_drain(destination->spool);
    if (!destination->shares_spool)
        return spool_close(destination->spool);
    return spool_backlog(destination->spool) ? EAGAIN : spool_write(destination->spool, "", 0);
}

bool destination_close(struct destination *destination, struct error *err)
{
    if (!destination)
        return true;
    const int unwritten = finish_spool(destination);
    const int unclosed = output_file_close(&destination->file);
    const int failure = unwritten ? unwritten : unclosed;
    bool whole = !failure || failure == EPIPE || destination->ended ||
                 fail_to_write(destination->options, failure, err);
    if (whole && destination->left_out)
        whole = error_set(err,
                          "%" PRIu64 " intervals were left out, as the reader of %s did not keep "
                          "up; -o FILE or --record FILE keeps them all",
                          destination->left_out, name_of(destination->options));
    free(destination);
    return whole;
}
