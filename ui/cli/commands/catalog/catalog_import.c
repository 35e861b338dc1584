#include "cli/commands/catalog/catalog_import.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files/file.h"
#include "base/files/save.h"
#include "base/number.h"
#include "base/text.h"
#include "catalog/import/import.h"
#include "catalog/import/store.h"
#include "cli/output/console.h"
#include "cli/signals.h"

enum {
    TERMINAL_PROGRESS_MS = 100,
    LOGGED_PROGRESS_MS = 2000,
    SHOWN_FAULT_LIMIT = 20,
    USUAL_COLUMNS = 80,
};

static volatile sig_atomic_t caught_signal;

/* On a terminal one line that is written over; elsewhere a line now and then. */
struct progress {
    size_t columns; /* 0 when standard error is no terminal */
    const char *step;
    uint64_t shown_at;
    size_t shown_width;
};

static void overwrite_line(struct progress *progress, const char *text)
{
    AUTO_FREE(strbuf) line = {0};
    size_t length = strnlen(text, progress->columns - 1);
    char *part = mem_strndup(text, length);
    strbuf_add_char(&line, '\r');
    text_add_padded(&line, part, progress->shown_width);
    strbuf_add_char(&line, '\r');
    progress->shown_width = length;
    save_write_all(STDERR_FILENO, line.text, line.length);
    free(part);
}

static void show_progress(void *context, const char *step, const char *detail)
{
    struct progress *progress = context;
    uint64_t pause = progress->columns ? TERMINAL_PROGRESS_MS : LOGGED_PROGRESS_MS;
    bool same_step = text_equal(step, progress->step);
    if (same_step && clock_now_ns() - progress->shown_at < pause * NS_PER_MS)
        return;
    progress->step = step;
    progress->shown_at = clock_now_ns();
    char *text =
        same_step && *detail ? mem_printf("%s: %s", step, detail) : mem_printf("%s...", step);
    if (progress->columns)
        overwrite_line(progress, text);
    else
        console_say("%s", text);
    free(text);
}

static size_t message_columns(void)
{
    struct winsize size = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

static void note_signal(int number)
{
    caught_signal = number;
}

/* The first signal lets the import clean up; a second ends it at once. */
static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction before;
        struct sigaction action = {.sa_handler = note_signal, .sa_flags = (int)SA_RESETHAND};
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
    /* Were this ignored, as a parent may leave it, a failure of tar would go unseen. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

json_t *catalog_describe_stored(const char *path)
{
    static const char *const keys[] = {"format", "origin", "imported",
                                       "models", "events", "metrics"};
    struct error err;
    json_t *record = store_read_record(path, &err);
    if (!record)
        console_say("%s", err.text);
    json_t *row =
        json_pack("{s:o, s:o}", "name", json_text(file_base_name(path)), "path", json_text(path));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        json_t *value = json_object_get(record, keys[i]);
        json_object_set(row, keys[i], value ? value : json_null());
    }
    json_decref(record);
    return row;
}

static void add_count(struct strbuf *out, const char *lead, size_t count, const char *noun)
{
    strbuf_add(out, lead);
    number_add_grouped(out, (double)count, 0);
    strbuf_addf(out, " %s%s", noun, count == 1 ? "" : "s");
}

void catalog_add_totals(struct strbuf *out, const struct check_report *report)
{
    add_count(out, "", report->event_count, "event");
    add_count(out, " and ", report->metric_count, "metric");
    if (report->model_count)
        add_count(out, " for ", report->model_count, "model");
}

static void say_some(const struct strlist *lines)
{
    for (size_t i = 0; i < lines->count && i < SHOWN_FAULT_LIMIT; i++)
        console_say("%s", lines->items[i]);
    if (lines->count > SHOWN_FAULT_LIMIT)
        console_say("and %zu more; pmtop catalog check lists the faults",
                    lines->count - SHOWN_FAULT_LIMIT);
}

static int print_result(const struct import_result *result, bool as_json)
{
    if (as_json) {
        json_t *row = catalog_describe_stored(result->path);
        json_object_set_new(row, "replaced", json_boolean(result->replaced));
        json_object_set_new(row, "faults", json_texts(&result->report.faults));
        json_object_set_new(row, "left_out", json_texts(&result->skipped));
        return console_print_json(row);
    }
    struct strbuf out = {0};
    strbuf_addf(&out, "%s %s: ", result->replaced ? "Replaced" : "Imported",
                file_base_name(result->path));
    catalog_add_totals(&out, &result->report);
    strbuf_add(&out, ", in ");
    text_add_printable(&out, result->path);
    strbuf_add_char(&out, '\n');
    return console_print(&out);
}

static int run_import(const struct options *options, const char *source,
                      bool (*import)(const struct import_job *, const char *,
                                     struct import_result *, struct error *))
{
    struct progress progress = {.columns = message_columns()};
    struct import_job job = {options->name, options->force, show_progress, &progress,
                             &caught_signal};
    AUTO_FREE(import_result) result = {0};
    struct error err;
    catch_signals();
    bool ok = import(&job, source, &result, &err);
    if (progress.shown_width)
        overwrite_line(&progress, "");
    say_some(&result.skipped);
    say_some(&result.report.faults);
    int status = ok ? print_result(&result, options->json) : console_fail(&err);
    return !ok && caught_signal ? EXIT_SIGNALLED + caught_signal : status;
}

int catalog_import(const struct options *options)
{
    return run_import(options, options->words[1], import_path);
}

int catalog_update(const struct options *options)
{
    return run_import(options, options->words[1] ? options->words[1] : IMPORT_LINUX_URL,
                      import_repository);
}
