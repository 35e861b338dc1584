#include "cli/report.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/number.h"
#include "base/save.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/writers/writer.h"

struct report {
    struct sheet sheet;
    struct monitor *monitor;
    const struct writer *writer;
    int fd; /* -1 when the file is replaced each time */
    bool started;
    struct strlist said; /* the reasons given so far */
};

typedef void row_sink(struct sheet *sheet, const struct row *row);

enum group_by report_grouping(enum row_split split)
{
    static const enum group_by groupings[] = {
        [SPLIT_NONE] = BY_ALL,      [SPLIT_CPU] = BY_PLACE, [SPLIT_CORE] = BY_CORE,
        [SPLIT_SOCKET] = BY_SOCKET, [SPLIT_NODE] = BY_NODE, [SPLIT_PROCESS] = BY_ALL,
    };
    return groupings[split];
}

static const struct writer *writer_of(enum output_format format)
{
    static const struct writer *const writers[] = {
        [FORMAT_UNSET] = &table_writer,
        [FORMAT_TABLE] = &table_writer,
        [FORMAT_CSV] = &csv_writer,
        [FORMAT_JSONL] = &jsonl_writer,
        [FORMAT_PROMETHEUS] = &prometheus_writer,
        [FORMAT_PERF_CSV] = &perf_csv_writer,
        [FORMAT_PERF_JSON] = &perf_json_writer,
    };
    return writers[format];
}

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

bool report_check(const struct options *options, const char *recording, struct error *err)
{
    if (options->format == FORMAT_PROMETHEUS && options->split == SPLIT_PROCESS)
        return error_usage(err, "--per-process would give Prometheus a series for every process "
                                "that ever ran; count a service with -G or -p instead");
    if (recording && has_file(options) && is_same_file(options->output, recording))
        return error_usage(err, "-o would write over %s; choose another file", recording);
    return true;
}

/* Returns 0 or an errno. A file that is replaced each time stays closed, but a wrong path should
 * not come to light only when a long COMMAND has ended. */
static int open_output(const char *path, const struct writer *writer, int *fd)
{
    const bool is_descriptor =
        text_starts_with(path, "/dev/std") || text_starts_with(path, "/dev/fd/");
    const bool is_new = !file_exists(path);
    if (writer->replaces_file && !is_descriptor && (is_new || file_is_regular(path))) {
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

struct report *report_open(const struct options *options, struct monitor *monitor,
                           bool has_intervals, struct error *err)
{
    const struct writer *writer = writer_of(options->format);
    int fd = has_file(options) ? -1 : STDOUT_FILENO;
    const int failure = has_file(options) ? open_output(options->output, writer, &fd) : 0;
    if (failure) {
        fail_to_write(options, failure, err);
        return NULL;
    }
    struct report *report = mem_alloc(sizeof(*report));
    *report = (struct report){
        .sheet = {.options = options, .monitor = monitor, .has_intervals = has_intervals},
        .monitor = monitor,
        .writer = writer,
        .fd = fd,
    };
    return report;
}

bool report_close(struct report *report, struct error *err)
{
    if (!report)
        return true;
    const struct options *options = report->sheet.options;
    const bool closed = !has_file(options) || report->fd < 0 || close(report->fd) == 0 ||
                        fail_to_write(options, errno, err);
    strbuf_free(&report->sheet.text);
    strbuf_free(&report->sheet.time);
    strlist_free(&report->said);
    free(report);
    return closed;
}

static struct row start_row(const struct gauge *gauge)
{
    return (struct row){.watch = gauge->watch, .gauge = gauge, .mode = gauge_mode(gauge)};
}

/* The watch's rows for up to `most` of its groups, from the `first`. */
static void walk_groups(struct report *report, const struct gauge *gauge, size_t first, size_t most,
                        row_sink *sink)
{
    const struct monitor *monitor = report->monitor;
    const struct grouping *groups =
        monitor_rows(monitor, gauge->watch, report_grouping(report->sheet.options->split));
    struct row row = start_row(gauge);
    for (size_t i = first; i < groups->count && i - first < most; i++) {
        row.group = &groups->items[i];
        row.value = gauge_read(gauge, row.group, monitor->history.frame_count - 1);
        const bool is_all = row.group->by == BY_ALL;
        row.scope = is_all && monitor->target.kind == TARGET_USER ? "user" : row.group->label;
        if (row.value.state == STATE_ABSENT && is_all)
            row.value.state = STATE_NOT_COUNTED;
        if (row.value.state != STATE_ABSENT)
            sink(&report->sheet, &row);
    }
}

/* What has no owner is all unattributed, so that the rows still add up. */
static void walk_processes(struct report *report, const struct gauge *gauge, row_sink *sink)
{
    const struct monitor *monitor = report->monitor;
    const bool unowned =
        gauge_unowned_reason(&monitor->ledger, gauge->watch) || !monitor->ledger.rows.count;
    struct row row = start_row(gauge);
    if (unowned || gauge->watch->state != STATE_AVAILABLE) {
        row.scope = "unattributed";
        row.account = &(struct account){.kind = OWNER_UNATTRIBUTED};
        row.value = gauge_read(gauge, monitor_all(monitor), monitor->history.frame_count - 1);
        row.value.state = row.value.state == STATE_ABSENT ? STATE_NOT_COUNTED : row.value.state;
        sink(&report->sheet, &row);
        return;
    }
    vec_each(owner, &monitor->ledger.rows) {
        char scope[GROUP_LABEL_SIZE];
        row.account = owner->account;
        row.scope = row.account->kind == OWNER_IDLE ? "idle" : "unattributed";
        if (row.account->kind == OWNER_TASK) {
            snprintf(scope, sizeof(scope), "pid%d", (int)row.account->pid);
            row.scope = scope;
        }
        row.value = gauge_share(&monitor->ledger, gauge->watch, owner, false);
        if (row.value.state != STATE_ABSENT)
            sink(&report->sheet, &row);
    }
}

static void walk_rows(struct report *report, row_sink *sink)
{
    const struct monitor *monitor = report->monitor;
    const enum row_split split = report->sheet.options->split;
    const bool groups_first =
        report->writer->groups_first && split >= SPLIT_CORE && split <= SPLIT_NODE;
    const size_t rounds = groups_first ? monitor->history.place_count : 1;
    for (size_t round = 0; round < rounds; round++) {
        vec_each(watch, &monitor->selection.watches) {
            if (report->writer->leaves_out && report->writer->leaves_out(&report->sheet, *watch))
                continue;
            struct gauge gauge;
            gauge_bind(&gauge, &monitor->history, *watch);
            if (split == SPLIT_PROCESS)
                walk_processes(report, &gauge, sink);
            else
                walk_groups(report, &gauge, round, groups_first ? 1 : SIZE_MAX, sink);
        }
    }
}

static void say_once(struct report *report, const struct watch *watch, const char *reason)
{
    enum {
        MOST_REASONS = 100
    };
    if (!reason || report->said.count == MOST_REASONS || strlist_has(&report->said, reason))
        return;
    strlist_add(&report->said, reason);
    console_say("%s: %s", watch->name, reason);
}

static bool has_troubles(const struct history *history)
{
    vec_each(series, &history->series) {
        if ((*series)->reason)
            return true;
    }
    return false;
}

static void say_troubles(struct report *report)
{
    const struct monitor *monitor = report->monitor;
    if (report->sheet.options->split != SPLIT_PROCESS && !has_troubles(&monitor->history))
        return;
    vec_each(watch, &monitor->selection.watches) {
        if ((*watch)->state != STATE_AVAILABLE)
            continue;
        struct gauge gauge;
        gauge_bind(&gauge, &monitor->history, *watch);
        say_once(report, *watch, gauge_reason(&gauge));
        if (report->sheet.options->split == SPLIT_PROCESS)
            say_once(report, *watch, gauge_unowned_reason(&monitor->ledger, *watch));
    }
}

static void spell_time(struct report *report)
{
    const struct history *history = &report->monitor->history;
    const uint64_t time_ns = history_moment(history, history->frame_count - 1)->time_ns;
    strbuf_truncate(&report->sheet.time, 0);
    number_add_fixed(&report->sheet.time, (double)time_ns / (double)NS_PER_SECOND,
                     report->writer->time_decimals);
}

static void compose(struct report *report)
{
    struct strbuf *text = &report->sheet.text;
    const struct writer *writer = report->writer;
    strbuf_truncate(text, 0);
    spell_time(report);
    if (writer->measure)
        writer->measure(&report->sheet);
    if (!report->started && writer->start)
        writer->start(&report->sheet);
    report->started = true;
    if (report->sheet.options->split == SPLIT_PROCESS)
        ledger_gather(&report->monitor->ledger, LEDGER_BY_PROCESS, true);

    for (size_t i = 0; i < WRITER_PASS_LIMIT && writer->passes[i].row; i++) {
        const size_t before = text->length;
        strbuf_add(text, writer->passes[i].heading ? writer->passes[i].heading : "");
        const size_t empty = text->length;
        walk_rows(report, writer->passes[i].row);
        if (text->length == empty)
            strbuf_truncate(text, before);
    }
}

enum report_result report_frame(struct report *report, struct error *err)
{
    say_troubles(report);
    compose(report);
    const struct strbuf *text = &report->sheet.text;
    const struct options *options = report->sheet.options;
    if (report->fd < 0) {
        const bool saved = save_file(options->output, text->text, text->length, SAVE_REFRESH, err);
        return saved ? REPORT_WRITTEN : REPORT_FAILED;
    }
    const int failure = save_write_all(report->fd, text->text, text->length);
    if (failure == EPIPE)
        return REPORT_READER_GONE;
    return !failure || fail_to_write(options, failure, err) ? REPORT_WRITTEN : REPORT_FAILED;
}

static void say_idle(const struct selection *selection, size_t first)
{
    enum {
        MOST_NAMES = 8
    };
    const char *reason = selection->watches.items[first]->reason;
    struct strlist names = {0};
    size_t more = 0;
    for (size_t i = 0; i < selection->watches.count; i++) {
        const struct watch *watch = selection->watches.items[i];
        if (watch->state == STATE_AVAILABLE || !text_equal(watch->reason, reason))
            continue;
        if (i < first)
            return;
        if (names.count == MOST_NAMES)
            more++;
        else if (!strlist_has(&names, watch->name))
            strlist_add(&names, watch->name);
    }
    if (more)
        strlist_addf(&names, "and %zu more", more);
    char *joined = strlist_join(&names, ", ");
    console_say("%s cannot count: %s", joined, reason);
    free(joined);
    strlist_free(&names);
}

size_t report_idle_watches(const struct selection *selection)
{
    size_t counting = 0;
    for (size_t i = 0; i < selection->watches.count; i++) {
        if (selection->watches.items[i]->state == STATE_AVAILABLE)
            counting++;
        else
            say_idle(selection, i);
    }
    return counting;
}
