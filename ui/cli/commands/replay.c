/* pmtop replay: a recording or a log of perf's, in the monitor or printed as `stat` would. */
#include "session/replay.h"

#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/interactive.h"
#include "cli/options/requests.h"
#include "cli/output/console.h"
#include "cli/output/destination.h"
#include "cli/output/report.h"
#include "term/app/progress.h"

struct run {
    const struct options *options;
    struct replay *replay;
    struct monitor *monitor;
    struct report *report;
    struct destination *destination;
};

static bool choose(const struct run *run, struct error *err)
{
    if (!run->options->requests.count)
        return true;
    struct set set = {0};
    replay_choose(run->replay);
    const bool chosen = requests_apply(run->options, NULL, &run->monitor->selection, &set, err);
    set_free(&set);
    if (!chosen && replay_status(run->replay).is_perf_log && !run->options->machine &&
        !run->options->catalog.model) {
        const struct error cause = *err;
        error_set(err, "%s\nFor the names of the log's own CPU, add --model or --machine.",
                  cause.text);
        err->kind = cause.kind;
    }
    return chosen;
}

static bool has_anything(const struct selection *selection)
{
    vec_each(watch, &selection->watches) {
        if ((*watch)->state == STATE_AVAILABLE)
            return true;
    }
    return false;
}

/* Why this frame cannot be split as asked; NULL when it can. */
static const char *split_obstacle(const struct run *run)
{
    const struct monitor *monitor = run->monitor;
    const enum row_split split = run->options->split;
    const struct aggr_id *first = monitor->history.aggr_ids;
    const bool is_log = replay_status(run->replay).is_perf_log;
    if (split == SPLIT_NONE)
        return NULL;
    if (split == SPLIT_PROCESS && monitor->per_task.frame_count)
        return NULL;
    if (split == SPLIT_PROCESS)
        return is_log ? "has no rows for processes; run perf with --per-thread"
                      : "does not tell who caused the counts; record with --per-process";
    if (split == SPLIT_CPU ? first->kind != AGGR_CPU
                           : !monitor->groupings[report_grouping(split)].count)
        return is_log ? "is not split that finely; run perf with -A"
                      : "was not counted by CPU; record with -A";
    if (is_log && split != SPLIT_CPU && first->kind == AGGR_CPU &&
        monitor->selection.context.machine_is_unknown)
        return "does not tell where its CPUs lie; add --machine with the output of 'pmtop capture'";
    return NULL;
}

/* The selection and the target may change, so only the end shows that there was nothing. */
static bool explain_silence(const struct run *run, struct error *err)
{
    const struct replay_status status = replay_status(run->replay);
    if (!status.frame_count) {
        if (!status.warning)
            console_say("%s has no frames", status.path);
        return true;
    }
    if (split_obstacle(run))
        return error_set(err, "%s %s", status.path, split_obstacle(run));
    report_idle_watches(&run->monitor->selection);
    return error_set(err, "%s has none of that; leave out -e, -M and -s to see what it has",
                     status.path);
}

static bool print_frames(struct run *run, struct error *err)
{
    uint64_t printed = 0;
    enum replay_step step;
    while ((step = replay_next(run->replay, err)) == REPLAY_FRAME) {
        const bool is_empty =
            run->options->requests.count && !has_anything(&run->monitor->selection);
        if (is_empty || split_obstacle(run))
            continue;
        if (!printed) {
            report_idle_watches(&run->monitor->selection);
            run->report =
                report_open(run->options, run->monitor, replay_status(run->replay).has_intervals);
            run->destination = destination_open(run->options, err);
        }
        const enum delivery result =
            run->destination ? destination_write(run->destination, report_frame(run->report), err)
                             : DELIVERY_FAILED;
        if (result != DELIVERED || ++printed == run->options->interval_count)
            return result != DELIVERY_FAILED;
    }
    return step == REPLAY_END && (printed || explain_silence(run, err));
}

static int print(const struct invocation *call, const struct machine *machine)
{
    const struct options *options = &call->options;
    struct error err;
    struct run run = {.options = options};
    run.replay = replay_open(options->words[0],
                             &(struct replay_options){machine, &options->catalog, false}, &err);
    if (!run.replay)
        return console_fail(&err);
    run.monitor = replay_monitor(run.replay);
    if (machine && run.monitor->machine != machine)
        console_say("--machine is for perf's logs; a recording describes its own");
    const bool chosen = choose(&run, &err);
    console_warn(catalogs_warnings(run.monitor->selection.catalogs));
    int status = chosen && print_frames(&run, &err) ? EXIT_SUCCESS : console_fail(&err);
    if (replay_status(run.replay).warning)
        console_say("%s", replay_status(run.replay).warning);
    report_close(run.report);
    if (!destination_close(run.destination, &err))
        status = console_fail(&err);
    replay_close(run.replay);
    return status;
}

static bool open_on_screen(struct run *run, struct interactive *ui, struct error *err)
{
    if (!interactive_attach(ui, run->options, run->monitor, err) || !choose(run, err) ||
        !interactive_open_screen(ui, run->options, err))
        return false;
    ui->app.replay = run->replay;
    monitor_apply(run->monitor);
    if (!replay_load(run->replay, progress_show, &ui->app.canvas, err))
        return false;
    if (replay_status(run->replay).warning)
        strlist_add(&ui->notes, replay_status(run->replay).warning);
    if (!replay_status(run->replay).has_intervals)
        ui->app.figures = AS_TOTAL;
    return true;
}

static int show(const struct invocation *call, const struct machine *machine)
{
    const struct options *options = &call->options;
    struct error err;
    struct interactive ui;
    struct run run = {.options = options};
    if (interactive_open(&ui, "'pmtop replay FILE --format table'", &err))
        run.replay = replay_open(options->words[0],
                                 &(struct replay_options){machine, &options->catalog, true}, &err);
    run.monitor = run.replay ? replay_monitor(run.replay) : NULL;
    const bool opened = run.replay && open_on_screen(&run, &ui, &err);
    const int status = opened ? interactive_run(&ui, options) : EXIT_FAILURE;
    interactive_close(&ui);
    if (run.replay)
        replay_close(run.replay);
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
    const bool on_screen = options->format == FORMAT_UNSET && !options->output;
    const int status = on_screen ? show(call, machine) : print(call, machine);
    machine_close(machine);
    return status;
}
