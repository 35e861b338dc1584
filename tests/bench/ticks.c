/* The monitor, ticking as fast as it can instead of waiting for its interval. It needs a terminal,
 * and prints its figures on standard error.
 *
 *     ticks redraw|metrics|toggling [PMTOP'S OPTIONS]
 *
 * With PMTOP_FAKE it runs on the fake kernel. */
#include <dirent.h>
#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/text.h"
#include "bench/measure.h"
#include "cli/configure.h"
#include "cli/interactive.h"
#include "cli/options/parse.h"
#include "fake/script.h"
#include "session/selection_state.h"
#include "term/app/chrome.h"
#include "term/app/dispatch.h"
#include "term/app/time/playback.h"
#include "term/tty/screen.h"
#include "term/tty/tty.h"

enum {
    ROUNDS = 51,
    FAKE_DESCRIPTORS = 1000000,
    METRICS = 200,
    FIRST_TICKS = 1000,
    ALL_TICKS = 100000,
    TICKS_PER_TOGGLE = 10
};

static bool is_fake;

/* The fake kernel's descriptors cost nothing, so the host's limit shall not cut the work short. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int getrlimit(__rlimit_resource_t resource, struct rlimit *limit)
{
    const int result = prlimit(0, resource, NULL, limit);
    if (is_fake && resource == RLIMIT_NOFILE)
        limit->rlim_cur = limit->rlim_max = FAKE_DESCRIPTORS;
    return result;
}

static struct reader *open_fake_reader(void)
{
    struct error error;
    json_t *script = json_read(getenv("PMTOP_FAKE"), (size_t)1 << 20, &error);
    must(script, &error);
    struct reader *reader = fake_run_script(script, true);
    json_decref(script);
    return reader;
}

static void tick(struct app *app)
{
    if (is_fake)
        fake_advance(NS_PER_SECOND);
    session_end_interval(app->session);
    playback_notice_frame(app);
}

static void redraw(struct app *app)
{
    chrome_draw(app);
    screen_show(&app->canvas);
}

static long status_kb(const char *key)
{
    char line[256];
    long kb = 0;
    FILE *status = fopen("/proc/self/status", "re");
    while (status && fgets(line, sizeof(line), status)) {
        if (text_starts_with(line, key))
            kb = strtol(line + strlen(key), NULL, 10);
    }
    if (status)
        fclose(status);
    return kb;
}

/* Returns how many had a value. */
static size_t evaluate_all(const struct app *app)
{
    size_t values = 0;
    vec_each(watch, &app->selection->watches) {
        struct evaluator evaluator;
        results_bind(app->results, &evaluator, *watch);
        vec_each(group, results_grouping(app->results, BY_AGGR_ID))
            values += state_has_value(app_value(app, &evaluator, group).state);
    }
    return values;
}

static void measure_redraw(struct app *app)
{
    const struct history *history = results_shown_history(app->results);
    while (history->frame_count < history->depth)
        tick(app);
    struct times times = {0};
    for (int round = 0; round < ROUNDS; round++) {
        const double start = cpu_ms();
        tick(app);
        redraw(app);
        vec_push(&times, cpu_ms() - start);
    }
    fprintf(stderr, "{\"ms\": %f, \"kb\": %ld, \"values\": %zu}\n", take_median(&times),
            status_kb("VmHWM:"), evaluate_all(app));
}

/* Takes them evenly from those of the catalog that have a value for each CPU. */
static void watch_metrics(struct app *app)
{
    const struct selection *selection = app->selection;
    struct entry_list all = {0};
    struct error error;
    vec_each(entry, catalog_entries(app_catalog(app))) {
        if ((*entry)->definition.kind == KIND_METRIC && (*entry)->state == STATE_AVAILABLE)
            vec_push(&all, *entry);
    }
    while (selection->watches.count)
        session_remove(app->session, 0);
    for (size_t i = 0; all.count && i < METRICS; i++) {
        const char *name = all.items[i * all.count / METRICS]->definition.name;
        must(selection_add_metric(app->selection, name, &error), &error);
    }
    session_apply(app->session);
    vec_free(&all);
}

static void measure_metrics(struct app *app)
{
    watch_metrics(app);
    struct times times = {0};
    size_t values = 0;
    for (int round = 0; round < ROUNDS; round++) {
        tick(app);
        const double start = cpu_ms();
        values = evaluate_all(app);
        vec_push(&times, cpu_ms() - start);
    }
    fprintf(stderr, "{\"ms\": %f, \"metrics\": %zu, \"values\": %zu}\n", take_median(&times),
            app->selection->watches.count, values);
}

/* The monitor draws nothing while the terminal is behind. */
static void await_terminal(void)
{
    while (!spool_wait(tty_spool(), 1000))
        continue;
}

static void press(struct app *app, const char *keys)
{
    for (; *keys; keys++) {
        dispatch_input(app, &(struct key_input){.key = *keys == '\r' ? K_ENTER : *keys});
        await_terminal();
        if (!app->prompt.accept)
            redraw(app);
    }
}

static int open_descriptors(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

static void add_holdings(struct strbuf *out, const char *key)
{
    await_terminal();
    const struct mallinfo2 heap = mallinfo2();
    strbuf_addf(out, "\"%s\": {\"heap\": %zu, \"kb\": %ld, \"descriptors\": %d}, ", key,
                heap.uordblks + heap.hblkhd, status_kb("RssAnon:"), open_descriptors());
}

/* An event goes on and off in the catalog, and a formula in the Live view. */
static void measure_toggling(struct app *app)
{
    static const char *const toggles[] = {"/minor-faults\r 1", "eratio=cpu-clock / cs\r", "G ",
                                          "/minor-faults\r 1"};
    struct strbuf figures = {0};
    strbuf_repeat(&figures, ' ', BUFSIZ);
    strbuf_truncate(&figures, 0);
    size_t changes = 0;
    for (size_t done = 0; done < ALL_TICKS;) {
        const size_t watched = app->selection->watches.count;
        if (done % TICKS_PER_TOGGLE == 0)
            press(app, toggles[done / TICKS_PER_TOGGLE % COUNT_OF(toggles)]);
        changes += watched != app->selection->watches.count;
        tick(app);
        if (++done == FIRST_TICKS || done == ALL_TICKS)
            add_holdings(&figures, done == FIRST_TICKS ? "first" : "last");
    }
    fprintf(stderr, "{%s\"toggles\": %zu}\n", figures.text, changes);
    strbuf_free(&figures);
}

int main(int argc, char **argv)
{
    static const struct host real = {&kernel_linux, reader_live},
                             faked = {&fake_kernel, open_fake_reader};
    const struct command_style style = {
        .interactive = true, .start_set = SET_DEFAULT_PRESET, .interval_ms = INTERVAL_DEFAULT_MS};
    if (argc < 2)
        errx(EXIT_FAILURE, "usage: ticks redraw|metrics|toggling [OPTIONS]");
    const char *work = argv[1];
    is_fake = getenv("PMTOP_FAKE") != NULL;
    struct invocation call = {.host = is_fake ? &faked : &real};
    struct interactive ui;
    struct session *session = session_create();
    struct configuration config = {0};
    struct error error;
    setlocale(LC_CTYPE, "");
    must(options_parse(&call.options, argc - 1, argv + 1, &error) &&
             interactive_open(&ui, "make bench", &error) &&
             configure_session(session, &config, &call, &style, &error) &&
             interactive_attach(&ui, &call.options, session, &error) &&
             session_start(session, COUNT_IN_CALLER, &error) &&
             interactive_open_screen(&ui, &call.options, &error),
         &error);
    if (text_equal(work, "redraw"))
        measure_redraw(&ui.app);
    else if (text_equal(work, "metrics"))
        measure_metrics(&ui.app);
    else
        measure_toggling(&ui.app);
    interactive_close(&ui);
    session_close(session);
    configuration_free(&config);
    options_free(&call.options);
    return EXIT_SUCCESS;
}
