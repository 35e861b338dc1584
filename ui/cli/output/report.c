#include "cli/output/report.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/output/console.h"
#include "cli/output/writer.h"

struct report {
    struct sheet sheet;
    const struct session *session;
    const struct writer *writer;
    bool started;
    struct strlist said; /* the reasons given so far */
};

typedef void row_sink(struct sheet *sheet, const struct row *row);

enum group_by report_grouping(enum row_split split)
{
    static const enum group_by groupings[] = {
        [SPLIT_NONE] = BY_ALL,      [SPLIT_CPU] = BY_AGGR_ID, [SPLIT_CORE] = BY_CORE,
        [SPLIT_SOCKET] = BY_SOCKET, [SPLIT_NODE] = BY_NODE,   [SPLIT_PROCESS] = BY_ALL,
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

bool report_replaces_file(const struct options *options)
{
    return writer_of(options->format)->replaces_file;
}

bool report_check(const struct options *options, struct error *err)
{
    if (options->format == FORMAT_PROMETHEUS && options->split == SPLIT_PROCESS)
        return error_usage(err, "--per-process would give Prometheus a series for every process "
                                "that ever ran; count a service with -G or -p instead");
    return true;
}

struct report *report_open(const struct options *options, const struct session *session,
                           bool has_intervals)
{
    struct report *report = mem_alloc(sizeof(*report));
    *report = (struct report){
        .sheet = {.options = options,
                  .selection = session_selection(session),
                  .results = session_results(session),
                  .has_intervals = has_intervals},
        .session = session,
        .writer = writer_of(options->format),
    };
    return report;
}

void report_close(struct report *report)
{
    if (!report)
        return;
    strbuf_free(&report->sheet.text);
    strbuf_free(&report->sheet.time);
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

static void hand_over(struct report *report, const struct row *row, row_sink *sink)
{
    if (row->value.state == STATE_ABSENT)
        return;
    if (row->value.reason)
        say_once(report, row->watch, row->value.reason);
    sink(&report->sheet, row);
}

static struct row start_row(const struct evaluator *evaluator)
{
    return (struct row){
        .watch = evaluator->watch, .evaluator = evaluator, .mode = evaluator_mode(evaluator)};
}

/* The watch's rows for up to `most` of its groups, from the `first`. */
static void walk_groups(struct report *report, const struct evaluator *evaluator, size_t first,
                        size_t most, row_sink *sink)
{
    struct results *results = report->sheet.results;
    const struct grouping *groups =
        results_rows(results, evaluator->watch, report_grouping(report->sheet.options->split));
    struct row row = start_row(evaluator);
    for (size_t i = first; i < groups->count && i - first < most; i++) {
        row.group = &groups->items[i];
        row.value = evaluator_read(evaluator, row.group, results_shown_frame(results));
        const bool is_all = row.group->by == BY_ALL;
        row.scope = is_all && session_target(report->session)->kind == TARGET_USER
                        ? "user"
                        : row.group->label;
        if (row.value.state == STATE_ABSENT && is_all)
            row.value.state = STATE_NOT_COUNTED;
        hand_over(report, &row, sink);
    }
}

/* What has no task is all unattributed, so that the rows still add up. */
static void walk_processes(struct report *report, const struct evaluator *evaluator, row_sink *sink)
{
    struct results *results = report->sheet.results;
    const bool unowned =
        evaluator_unattributed_reason(results_shown_tasks(results), evaluator->watch) ||
        !results_shown_tasks(results)->has_tasks;
    struct row row = start_row(evaluator);
    if (unowned || evaluator->watch->state != STATE_AVAILABLE) {
        row.scope = "unattributed";
        row.entry = &(struct task_entry){.kind = TASK_UNATTRIBUTED};
        row.value = evaluator_read(evaluator, results_all(results), results_shown_frame(results));
        row.value.state = row.value.state == STATE_ABSENT ? STATE_NOT_COUNTED : row.value.state;
        hand_over(report, &row, sink);
        return;
    }
    vec_each(task, &results_shown_tasks(results)->rows) {
        char scope[GROUP_LABEL_SIZE];
        row.entry = task->entry;
        row.scope = row.entry->kind == TASK_IDLE ? "idle" : "unattributed";
        if (row.entry->kind == TASK_THREAD) {
            snprintf(scope, sizeof(scope), "pid%d", (int)row.entry->pid);
            row.scope = scope;
        }
        row.value = evaluator_share(evaluator, results_shown_tasks(results), task, false);
        hand_over(report, &row, sink);
    }
}

static void walk_rows(struct report *report, row_sink *sink)
{
    struct results *results = report->sheet.results;
    const enum row_split split = report->sheet.options->split;
    const bool groups_first =
        report->writer->groups_first && split >= SPLIT_CORE && split <= SPLIT_NODE;
    const size_t rounds = groups_first ? results_shown_history(results)->aggr_count : 1;
    for (size_t round = 0; round < rounds; round++) {
        vec_each(watch, &report->sheet.selection->watches) {
            if (report->writer->leaves_out && report->writer->leaves_out(&report->sheet, *watch))
                continue;
            struct evaluator evaluator;
            results_bind(results, &evaluator, *watch);
            if (split == SPLIT_PROCESS)
                walk_processes(report, &evaluator, sink);
            else
                walk_groups(report, &evaluator, round, groups_first ? 1 : SIZE_MAX, sink);
        }
    }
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
    struct results *results = report->sheet.results;
    if (report->sheet.options->split != SPLIT_PROCESS &&
        !has_troubles(results_shown_history(results)))
        return;
    vec_each(watch, &report->sheet.selection->watches) {
        if ((*watch)->state != STATE_AVAILABLE)
            continue;
        struct evaluator evaluator;
        results_bind(results, &evaluator, *watch);
        say_once(report, *watch, evaluator_reason(&evaluator));
        if (report->sheet.options->split == SPLIT_PROCESS)
            say_once(report, *watch,
                     evaluator_unattributed_reason(results_shown_tasks(results), *watch));
    }
}

static void spell_time(struct report *report)
{
    const struct history *history = results_shown_history(report->sheet.results);
    const struct moment *moment = history_moment(history, history->frame_count - 1);
    const uint64_t time_ns = moment->time_ns;
    time_of_day_text(report->sheet.timestamp, moment->wall_ns, TIME_ISO);
    strbuf_truncate(&report->sheet.time, 0);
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
    if (writer->measure)
        writer->measure(&report->sheet);
    if (!report->started && writer->start)
        writer->start(&report->sheet);
    report->started = true;
    if (report->sheet.options->split == SPLIT_PROCESS)
        task_totals_gather(results_shown_tasks(report->sheet.results), TASKS_BY_PROCESS, true);

    for (size_t i = 0; i < WRITER_PASS_LIMIT && writer->passes[i].row; i++) {
        const size_t before = text->length;
        strbuf_add(text, writer->passes[i].heading ? writer->passes[i].heading : "");
        const size_t empty = text->length;
        walk_rows(report, writer->passes[i].row);
        if (text->length == empty)
            strbuf_truncate(text, before);
    }
}

const struct strbuf *report_frame(struct report *report)
{
    say_troubles(report);
    compose(report);
    return &report->sheet.text;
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
