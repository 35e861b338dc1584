#include "cli/output/report.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/options/split.h"
#include "cli/output/console.h"
#include "cli/output/formats/writer.h"

struct report {
    struct sheet sheet;
    const struct writer *writer;
    bool started;
    struct repeats repeats;
    struct strlist said; /* the reasons given so far */
};

static const struct writer *writer_of(enum output_format format)
{
    static const struct writer *const writers[] = {
        [FORMAT_UNSET] = &table_writer,       [FORMAT_TABLE] = &table_writer,
        [FORMAT_WIDE] = &wide_writer,         [FORMAT_CSV] = &csv_writer,
        [FORMAT_JSONL] = &jsonl_writer,       [FORMAT_PROMETHEUS] = &prometheus_writer,
        [FORMAT_PERF_CSV] = &perf_csv_writer, [FORMAT_PERF_JSON] = &perf_json_writer,
    };
    return writers[format];
}

bool report_replaces_file(const struct options *options)
{
    return writer_of(options->format)->replaces_file;
}

bool report_check(const struct options *options, struct error *err)
{
    if (options->topdown_levels && (options->sort || options->top))
        return error_usage(err, "--topdown keeps the tree's order, and cannot go with --sort or "
                                "--top; sort the rows of -M TopdownL1 instead");
    if (options->command_lines && !split_is_by_task(options->split))
        return error_usage(err, "--command-lines needs rows of processes; add --per-process");
    if (options->command_lines && !options->record && options->format != FORMAT_CSV &&
        options->format != FORMAT_JSONL)
        return error_usage(err, "--command-lines is for --format csv or jsonl, or for --record");
    if (options->format == FORMAT_PROMETHEUS && options->split == SPLIT_CGROUP)
        return error_usage(err, "--per-cgroup would give Prometheus a series for every cgroup that "
                                "ever ran; name them with -G A,B or --for-each-cgroup instead");
    if (options->format == FORMAT_PROMETHEUS && split_is_by_task(options->split))
        return error_usage(err,
                           "rows by process, thread or name would give Prometheus a series for "
                           "every one that ever ran; count a service with -G or -p instead");
    return true;
}

bool report_check_sort(const struct options *options, const struct selection *selection,
                       struct error *err)
{
    vec_each(watch, selection_watches(selection)) {
        if (row_list_sorts_by(options, *watch))
            return true;
    }
    return !options->sort ||
           error_usage(err,
                       "--sort %s names nothing that is counted; add it with -e or -M, "
                       "spelt in the same way",
                       options->sort);
}

struct report *report_open(const struct options *options, const struct session *session,
                           bool has_intervals)
{
    struct report *report = mem_alloc(sizeof(*report));
    *report = (struct report){
        .sheet = {.options = options, .has_intervals = has_intervals},
        .writer = writer_of(options->format),
    };
    report_follow(report, session);
    return report;
}

void report_follow(struct report *report, const struct session *session)
{
    report->sheet.session = session;
    report->sheet.selection = session_selection(session);
    report->sheet.results = session_results(session);
    vec_each(watch, selection_watches(report->sheet.selection))
        report->sheet.has_filters |= watch_filter(*watch) != NULL;
}

void report_close(struct report *report)
{
    if (!report)
        return;
    if (report->started && report->writer->free)
        report->writer->free(&report->sheet);
    row_list_free(&report->sheet.rows);
    strbuf_free(&report->sheet.text);
    strbuf_free(&report->sheet.time);
    repeats_free(&report->repeats);
    strlist_free(&report->said);
    free(report);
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

static void write_rows(struct report *report, void (*write)(struct sheet *, const struct row *))
{
    struct sheet *sheet = &report->sheet;
    vec_each(row, &sheet->rows) {
        if (!report->writer->leaves_out || !report->writer->leaves_out(sheet, row->watch))
            write(sheet, row);
    }
}

static bool has_troubles(const struct history *history)
{
    return vec_any(series, &history->series, (*series)->reason);
}

static void say_troubles(struct report *report)
{
    struct results *results = report->sheet.results;
    const bool by_task = row_list_is_by_task(report->sheet.options, report->sheet.session);
    if (!by_task && !has_troubles(results_shown_history(results)))
        return;
    vec_each(watch, selection_watches(report->sheet.selection)) {
        if ((*watch)->state != STATE_AVAILABLE)
            continue;
        struct evaluator evaluator;
        results_bind(results, &evaluator, *watch);
        say_once(report, *watch, evaluator_reason(&evaluator));
        if (by_task)
            say_once(report, *watch,
                     evaluator_unattributed_reason(results_shown_tasks(results), *watch));
    }
}

static void spell_time(struct report *report)
{
    const struct history *history = results_shown_history(report->sheet.results);
    const struct moment *moment = history_moment(history, history->frame_count - 1);
    const struct repeats *repeats = report->sheet.rows.repeats;
    const uint64_t time_ns = repeats ? repeats->total_ns / repeats->run_count : moment->time_ns;
    if (report->writer->has_timestamp)
        time_of_day_text(report->sheet.timestamp, moment->wall_ns, TIME_ISO);
    strbuf_truncate(&report->sheet.time, 0);
    if (report->sheet.is_sum)
        return;
    if (!time_ns && !report->sheet.has_intervals) /* a log that does not tell */
        return;
    number_add_fixed(&report->sheet.time, (double)time_ns / (double)NS_PER_SECOND,
                     report->writer->time_decimals);
}

static void compose(struct report *report)
{
    struct strbuf *text = &report->sheet.text;
    const struct writer *writer = report->writer;
    strbuf_truncate(text, 0);
    spell_time(report);
    row_list_fill(&report->sheet.rows, report->sheet.options, report->sheet.session,
                  writer->groups_first);
    vec_each(row, &report->sheet.rows)
        say_once(report, row->watch, row->value.reason);
    if (writer->measure)
        writer->measure(&report->sheet);
    if (!report->started && writer->start)
        writer->start(&report->sheet);
    report->started = true;

    for (size_t i = 0; i < WRITER_PASS_LIMIT && writer->passes[i].row; i++) {
        const size_t before = text->length;
        strbuf_add(text, writer->passes[i].heading ? writer->passes[i].heading : "");
        const size_t empty = text->length;
        write_rows(report, writer->passes[i].row);
        if (text->length == empty)
            strbuf_truncate(text, before);
    }
    if (writer->finish)
        writer->finish(&report->sheet);
}

const struct strbuf *report_frame(struct report *report)
{
    say_troubles(report);
    compose(report);
    return &report->sheet.text;
}

const struct strbuf *report_sum(struct report *report)
{
    report->sheet.is_sum = true;
    compose(report);
    report->sheet.is_sum = false;
    return &report->sheet.text;
}

static void add_time(struct report *report, const char *name, uint64_t ns)
{
    repeats_add(&report->repeats, name, &(struct value){STATE_EXACT, .number = (double)ns}, 0);
}

void report_add_run(struct report *report)
{
    const struct history *history = results_shown_history(report->sheet.results);
    const struct child *command = session_command(report->sheet.session);
    const uint64_t elapsed_ns = history_moment(history, history->frame_count - 1)->time_ns;
    say_troubles(report);
    repeats_begin_run(&report->repeats, elapsed_ns);
    row_list_add_run(report->sheet.options, report->sheet.session, &report->repeats);
    add_time(report, REPEATS_ELAPSED, elapsed_ns);
    if (command->ended) {
        add_time(report, REPEATS_USER, command->times.user_ns);
        add_time(report, REPEATS_SYSTEM, command->times.system_ns);
    }
}

const struct strbuf *report_means(struct report *report)
{
    report->sheet.rows.repeats = &report->repeats;
    compose(report);
    return &report->sheet.text;
}

static void say_idle(const struct selection *selection, size_t first)
{
    enum {
        MOST_NAMES = 8
    };
    const char *reason = selection_watches(selection)->items[first]->reason;
    AUTO_FREE(strlist) names = {0};
    size_t more = 0;
    for (size_t i = 0; i < selection_watches(selection)->count; i++) {
        const struct watch *watch = selection_watches(selection)->items[i];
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
}

size_t report_idle_watches(const struct selection *selection)
{
    size_t counting = 0;
    for (size_t i = 0; i < selection_watches(selection)->count; i++) {
        if (selection_watches(selection)->items[i]->state == STATE_AVAILABLE)
            counting++;
        else
            say_idle(selection, i);
    }
    return counting;
}
