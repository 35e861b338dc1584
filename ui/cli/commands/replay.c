#include "cli/commands/replay.h"

#include "base/text.h"
#include "cli/interactive.h"
#include "cli/options/requests.h"
#include "cli/options/split.h"
#include "cli/output/console.h"
#include "cli/output/destination.h"
#include "cli/output/report.h"
#include "term/app/progress.h"

struct run {
    const struct options *options;
    struct replay *replay;
    struct session *session;
    struct report *report;
    struct destination *destination;
    uint64_t printed;
    bool has_passed_over;   /* a frame that could be printed, for the trigger */
    enum delivery delivery; /* of the last frame printed */
    struct error *err;      /* for why that failed */
};

static bool choose(const struct run *run, struct error *err)
{
    if (!run->options->requests.count)
        return true;
    AUTO_FREE(set) set = {0};
    replay_choose(run->replay);
    const bool chosen =
        requests_apply(run->options, NULL, session_selection(run->session), &set, err);
    if (!chosen && replay_status(run->replay).is_perf_log && !run->options->machine &&
        !run->options->catalog.model) {
        const struct error cause = *err;
        error_set(err, "%s\nFor the names of the log's own CPU, add --model or --machine.",
                  cause.text);
        err->kind = cause.kind;
    }
    return chosen;
}

static bool set_trigger(const struct run *run, struct error *err)
{
    const struct options *options = run->options;
    return !options->when || session_set_trigger(run->session, options->when,
                                                 split_trigger_rows(options->split), err);
}

static bool has_anything(const struct selection *selection)
{
    return vec_any(watch, selection_watches(selection), (*watch)->state == STATE_AVAILABLE);
}

/* Why this frame cannot be split as asked; NULL when it can. */
static const char *split_obstacle(const struct run *run)
{
    struct results *results = session_results(run->session);
    const enum row_split split = run->options->split;
    const struct aggr_id *first = results_shown_history(results)->aggr_ids;
    const bool is_log = replay_status(run->replay).is_perf_log;
    if (split == SPLIT_NONE)
        return NULL;
    if (first->kind == AGGR_CGROUP)
        return split == SPLIT_CGROUP
                   ? NULL
                   : "has only the total of each of its cgroups; record one with -G to split it";
    if (split == SPLIT_CGROUP && is_log)
        return "does not tell its threads' cgroups; leave out --per-cgroup";
    if (split_is_by_task(split) && results_shown_tasks(results)->frame_count)
        return NULL;
    if (split_is_by_task(split))
        return is_log ? "has no rows for processes; run perf with --per-thread"
                      : "does not tell who caused the counts; record with --per-process";
    if (grouping_needs_machine(split_grouping(split)) && first->kind == AGGR_CPU &&
        !results_offer(results, split_grouping(split)))
        return "does not tell which CPUs share clusters or caches; try --per-socket";
    if (split == SPLIT_CPU ? first->kind != AGGR_CPU
                           : !results_grouping(results, split_grouping(split))->count)
        return is_log ? "is not split that finely; run perf with -A"
                      : "was not counted by CPU; record with -A";
    if (is_log && split != SPLIT_CPU && first->kind == AGGR_CPU &&
        selection_context(session_selection(run->session))->machine_is_unknown)
        return "does not tell where its CPUs lie; add --machine with the output of 'pmtop capture'";
    return NULL;
}

/* The selection and the target may change, so only the end shows that there was nothing. */
static bool explain_silence(const struct run *run, struct error *err)
{
    const struct replay_status status = replay_status(run->replay);
    if (!status.frame_count && (run->options->from || run->options->to))
        return error_set(err,
                         "%s has no interval that ends in that time; a time of day means the "
                         "first one after the start, unless it has a date",
                         status.path);
    if (run->has_passed_over) {
        console_say("the trigger holds in no interval of %s", status.path);
        return true;
    }
    if (!status.frame_count) {
        if (!status.warning)
            console_say("%s has no frames", status.path);
        return true;
    }
    if (split_obstacle(run))
        return error_set(err, "%s %s", status.path, split_obstacle(run));
    report_idle_watches(session_selection(run->session));
    return error_set(err, "%s has none of that; leave out -e, -M and -s to see what it has",
                     status.path);
}

/* The session's listener. */
static bool print_frame(void *data)
{
    struct run *run = data;
    const bool is_empty =
        run->options->requests.count && !has_anything(session_selection(run->session));
    if (is_empty || split_obstacle(run))
        return true;
    if (!session_is_triggered(run->session)) {
        run->has_passed_over = true;
        return true;
    }
    if (!run->report) {
        if (!report_check_sort(run->options, session_selection(run->session), run->err)) {
            run->delivery = DELIVERY_FAILED;
            return false;
        }
        report_idle_watches(session_selection(run->session));
        run->report =
            report_open(run->options, run->session, replay_status(run->replay).has_intervals);
        run->destination = destination_open(run->options, run->err);
    }
    run->delivery = run->destination
                        ? destination_write(run->destination, report_frame(run->report), run->err)
                        : DELIVERY_FAILED;
    return run->delivery == DELIVERED && ++run->printed != run->options->interval_count;
}

static bool print_frames(struct run *run, struct error *err)
{
    run->err = err;
    const enum source_step step = session_run(run->session, -1, print_frame, run, err);
    if (step == SOURCE_FRAME)
        return run->delivery != DELIVERY_FAILED;
    return step == SOURCE_END && (run->printed || explain_silence(run, err));
}

static bool open_file(struct run *run, const struct machine *machine, bool seekable,
                      struct error *err)
{
    const struct replay_options options = {machine, &run->options->catalog, seekable,
                                           run->options->from, run->options->to};
    const bool opened = session_open_replay(run->session, run->options->words[0], &options, err);
    run->replay = session_replay(run->session);
    return opened;
}

static int print(struct run *run, const struct machine *machine)
{
    struct error err;
    if (!open_file(run, machine, false, &err))
        return console_fail(&err);
    if (machine && session_machine(run->session) != machine)
        console_say("--machine is for perf's logs; a recording describes its own");
    const bool chosen = choose(run, &err) && set_trigger(run, &err);
    console_warn(catalogs_warnings(selection_catalogs(session_selection(run->session))));
    int status = chosen && print_frames(run, &err) ? EXIT_SUCCESS : console_fail(&err);
    if (replay_status(run->replay).warning)
        console_say("%s", replay_status(run->replay).warning);
    report_close(run->report);
    if (!destination_close(run->destination, &err))
        status = console_fail(&err);
    return status;
}

static bool open_on_screen(struct run *run, struct interactive *ui, struct error *err)
{
    if (!interactive_attach(ui, run->options, run->session, err) || !choose(run, err) ||
        !set_trigger(run, err) || !interactive_open_screen(ui, run->options, err))
        return false;
    session_apply(run->session);
    if (!replay_load(run->replay, progress_show, &ui->app.canvas, err))
        return false;
    if (replay_status(run->replay).warning)
        strlist_add(&ui->notes, replay_status(run->replay).warning);
    if (!replay_status(run->replay).has_intervals)
        ui->app.figures = AS_TOTAL;
    return true;
}

static int show(struct run *run, const struct machine *machine)
{
    struct error err;
    struct interactive ui;
    const bool opened = interactive_open(&ui, "'pmtop replay FILE --format table'", &err) &&
                        open_file(run, machine, true, &err) && open_on_screen(run, &ui, &err);
    const int status = opened ? interactive_run(&ui, run->options) : EXIT_FAILURE;
    interactive_close(&ui);
    return opened ? status : console_fail(&err);
}

static bool check_call(const struct options *options, struct error *err)
{
    if (options->word_count != 1)
        return error_usage(err, "replay takes one FILE: a recording, or a log of perf stat");
    const char *path = text_equal(options->words[0], "-") ? "/dev/stdin" : options->words[0];
    return report_check(options, err) && destination_check(options, path, err);
}

int command_replay(const struct invocation *call)
{
    const struct options *options = &call->options;
    struct error err;
    if (!check_call(options, &err))
        return console_fail(&err);
    struct machine *machine = options->machine ? cli_open_machine(call, &err) : NULL;
    if (options->machine && !machine)
        return console_fail(&err);
    const bool on_screen = options->format == FORMAT_UNSET && !options->output &&
                           options->split <= SPLIT_PROCESS && !options->sort && !options->top;
    struct run run = {.options = options, .session = session_create()};
    const int status = on_screen ? show(&run, machine) : print(&run, machine);
    session_close(run.session);
    machine_close(machine);
    return status;
}
