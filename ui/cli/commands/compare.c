#include "cli/commands/compare.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/compare/limits.h"
#include "cli/compare/rows.h"
#include "cli/compare/runner.h"
#include "cli/compare/table.h"
#include "cli/configure.h"
#include "cli/output/console.h"
#include "cli/output/destination.h"
#include "cli/output/report.h"
#include "cli/signals.h"
#include "proc/command_line.h"
#include "session/rounds.h"

enum {
    DEFAULT_ROUNDS = 30,
    DEFAULT_WARMUPS = 1
};

struct compare {
    const struct options *options;
    uint64_t round_count, warmup_count;
    struct strlist *words; /* of each command */
    struct limits limits;
    struct destination *destination;
    struct configuration config;
    struct set set;
    struct runner runner;
    struct comparison comparison;
    struct rounds *rounds;
};

static bool take_options(struct compare *compare, struct error *err)
{
    const struct options *options = compare->options;
    compare->round_count = options->repeat.is_given ? options->repeat.number : DEFAULT_ROUNDS;
    compare->warmup_count = options->warmup.is_given ? options->warmup.number : DEFAULT_WARMUPS;
    if (options->word_count < 2)
        return error_usage(err, "compare takes two or more commands, each as one argument: pmtop "
                                "compare './old input' './new input'");
    if (compare->round_count < RUNS_LEAST_ROUNDS)
        return error_usage(err, "-r takes %d or more rounds; fewer can show nothing at 95%%",
                           RUNS_LEAST_ROUNDS);
    for (size_t i = 0; i < options->word_count; i++) {
        if (!command_line_split(options->words[i], &compare->words[i], err))
            return false;
    }
    return limits_parse(&compare->limits, &options->limits, err);
}

static bool run_once(void *data, struct session *session, size_t command, struct error *err)
{
    struct compare *compare = data;
    return runner_run(&compare->runner, session, compare->comparison.commands[command], err);
}

/* Names are resolved and counters tried on the first command, which is held back and never runs. */
static bool plan(struct compare *compare, const struct invocation *call, struct session *model,
                 struct error *err)
{
    struct invocation first = *call;
    first.options.words = compare->words[0].items;
    first.options.word_count = compare->words[0].count;
    const struct command_style style = {.child_stdio = {-1, -1, -1},
                                        .start_set = SET_DEFAULT_PRESET};
    const bool is_configured = configure_session(model, &compare->config, &first, &style, err);
    if (compare->config.catalogs)
        console_warn(catalogs_warnings(compare->config.catalogs));
    if (!is_configured || !limits_select(&compare->limits, session_selection(model), err))
        return false;
    if (!call->options.requests.count)
        set_items_add(&compare->set.items, "duration_time", NULL);
    selection_to_items(session_selection(model), &compare->set.items);
    if (!session_load_set(model, &compare->set, err) || !session_start(model, COUNT_IN_CALLER, err))
        return false;
    if (!report_idle_watches(session_selection(model)))
        return error_set(err,
                         "there is nothing to count; 'pmtop list --available' shows what can be");
    const struct rounds_settings settings = {&compare->comparison, compare->words,
                                             compare->runner.stdio, run_once, compare};
    compare->rounds = rounds_create(model, &compare->set, &settings);
    return limits_bind(&compare->limits, session_selection(model), err);
}

static bool is_live_terminal(int fd)
{
    return isatty(fd) && !text_equal(getenv("TERM"), "dumb");
}

/* Between rounds only, and seldom, so that the terminal draws little while a command runs. */
static void show_progress(const struct compare *compare, uint64_t done, uint64_t elapsed_ns)
{
    enum {
        BAR_WIDTH = 20
    };
    const uint64_t all = compare->warmup_count + compare->round_count;
    const int filled = (int)(BAR_WIDTH * done / all);
    AUTO_FREE(strbuf) line = {0};
    strbuf_add(&line, "\r[");
    strbuf_repeat(&line, '#', (size_t)filled);
    strbuf_addf(&line, "%*s] ", BAR_WIDTH - filled, "");
    if (done < compare->warmup_count)
        strbuf_add(&line, "warming up");
    else
        strbuf_addf(&line, "round %" PRIu64 " of %" PRIu64, done - compare->warmup_count + 1,
                    compare->round_count);
    const uint64_t left_s = done ? elapsed_ns / done * (all - done) / NS_PER_SECOND + 1 : 0;
    if (left_s)
        strbuf_addf(&line, ", %" PRIu64 ":%02" PRIu64 " left", left_s / 60, left_s % 60);
    fprintf(stderr, "%s\033[K", line.text);
}

static bool run_rounds(struct compare *compare, struct error *err)
{
    const uint64_t start_ns = clock_now_ns(), redraw_ns = 200 * NS_PER_MS;
    const bool shows_progress = is_live_terminal(STDERR_FILENO);
    bool is_fine = true;
    for (uint64_t done = 0, drawn_ns = 0;
         is_fine && done < compare->warmup_count + compare->round_count; done++) {
        if (shows_progress && clock_now_ns() - drawn_ns >= redraw_ns) {
            drawn_ns = clock_now_ns();
            show_progress(compare, done, drawn_ns - start_ns);
        }
        is_fine = rounds_run(compare->rounds, done < compare->warmup_count, err);
    }
    if (shows_progress)
        fputs("\r\033[K", stderr);
    console_warn(rounds_warnings(compare->rounds));
    return is_fine;
}

static bool print(const struct compare *compare, struct error *err)
{
    const struct options *options = compare->options;
    const bool is_on_screen = !options->output && is_live_terminal(STDOUT_FILENO);
    AUTO_FREE(strbuf) text = {0};
    if (options->format <= FORMAT_TABLE)
        compare_add_table(&text, &compare->comparison, is_on_screen ? console_width() : 0,
                          is_on_screen && !options->no_color && text_is_empty(getenv("NO_COLOR")));
    else
        compare_add_rows(&text, &compare->comparison, options->format == FORMAT_JSONL);
    const enum delivery result = destination_write(compare->destination, &text, err);
    return result != DELIVERY_FAILED;
}

static int run_and_print(struct compare *compare, const struct invocation *call)
{
    struct error err;
    struct session *model = session_create();
    const bool is_planned = runner_open(&compare->runner, &err) && plan(compare, call, model, &err);
    session_close(model);
    if (!is_planned || (!run_rounds(compare, &err) && !compare->runner.signal))
        return console_fail(&err);
    const size_t rounds = compare->comparison.rounds;
    if (compare->runner.signal)
        console_say("stopped after %zu of %" PRIu64 " rounds%s", rounds, compare->round_count,
                    rounds < RUNS_LEAST_ROUNDS ? ", too few for a verdict" : "");
    if (rounds && !print(compare, &err))
        return console_fail(&err);
    return compare->runner.signal ? EXIT_SIGNALLED + compare->runner.signal
                                  : limits_judge(&compare->limits, &compare->comparison);
}

int command_compare(const struct invocation *call)
{
    const struct options *options = &call->options;
    struct compare compare = {
        .options = options,
        .words = mem_array(options->word_count + 1, sizeof(*compare.words)),
        .comparison = {.commands = options->words, .command_count = options->word_count},
    };
    struct error err;
    int status = EXIT_SUCCESS;
    if (take_options(&compare, &err) && (compare.destination = destination_open(options, &err))) {
        status = run_and_print(&compare, call);
        runner_close(&compare.runner);
    } else {
        status = console_fail(&err);
    }
    if (!destination_close(compare.destination, &err))
        status = console_fail(&err);

    rounds_destroy(compare.rounds);
    comparison_free(&compare.comparison);
    limits_free(&compare.limits);
    set_free(&compare.set);
    configuration_free(&compare.config);
    for (size_t i = 0; i < options->word_count; i++)
        strlist_free(&compare.words[i]);
    free(compare.words);
    return status;
}
