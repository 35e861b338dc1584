#include "cli/commands/profile.h"

#include <unistd.h>

#include "base/text.h"
#include "cli/batch.h"
#include "cli/configure.h"
#include "cli/output/console.h"
#include "cli/output/destination.h"
#include "cli/output/profile_rows.h"
#include "session/profiling.h"

struct run {
    const struct options *options;
    struct configuration config;
    struct batch batch;
    struct destination *destination;
    struct event_list events;
    struct profiler *profiler;
};

static bool check_options(const struct options *options, struct error *err)
{
    if (options->off_cpu && (options->requests.count || options->period))
        return error_usage(err, "--off-cpu measures every wait; leave out -e and --period");
    if (options->requests.count > 1)
        return error_usage(err, "a profile is of one event; give -e once");
    const bool to_stdout = !options->output || text_equal(options->output, "-");
    if (options->format == FORMAT_PPROF && to_stdout && isatty(STDOUT_FILENO))
        return error_usage(err, "pprof's format is not text; name a file with -o");
    return true;
}

static bool refuse_several(const struct event_list *events, const char *name, bool is_metric,
                           struct error *err)
{
    enum {
        NAMED_LIMIT = 12
    };
    AUTO_FREE(strlist) names = {0};
    for (size_t at = 0; at < events->count && names.count < NAMED_LIMIT;
         at = profiling_next(events, at))
        strlist_add(&names, events->items[at].name);
    char *list = strlist_join(&names, ", ");
    error_usage(err, "%s is %s, and a profile is of one event; choose among %s", name,
                is_metric ? "a metric" : "several events", list);
    free(list);
    return false;
}

static bool choose_event(struct run *run, struct profile_request *request, struct error *err)
{
    const struct options *options = run->options;
    const struct selection *selection = session_selection(run->batch.session);
    if (options->off_cpu)
        return true;
    const char *name = options->requests.count ? options->requests.items[0].text : NULL;
    size_t at = 0;
    bool is_metric = false;
    if (!(name ? profiling_add_name(&run->events, run->config.machine, selection, name, &at,
                                    &is_metric, err)
               : profiling_add_default(&run->events, run->config.machine, selection, &at, err)))
        return false;
    if (is_metric || profiling_next(&run->events, 0) < run->events.count)
        return refuse_several(&run->events, name, is_metric, err);
    profiling_choose(&run->events, at, request);
    return true;
}

/* The session counts nothing. It holds the COMMAND, and its one frame tells of the end. */
static bool start(struct run *run, struct error *err)
{
    struct session *session = run->batch.session;
    struct profile_request request = {.target = session_target(session),
                                      .period = run->options->period};
    request.awaits_exec = request.target->kind == TARGET_COMMAND;
    if (!choose_event(run, &request, err) || !batch_start(&run->batch, err))
        return false;
    run->profiler = profiler_start(run->config.machine, &request, 0, err);
    session_set_interval(session, (uint32_t)run->options->duration_ms);
    return run->profiler && session_start(session, COUNT_IN_CALLER, err);
}

static bool stop_at_first_frame(__attribute__((unused)) void *data)
{
    return false;
}

static bool print(struct run *run, struct error *err)
{
    AUTO_FREE(profile) profile = {0};
    profiler_take(run->profiler, &profile);
    AUTO_FREE(strbuf) text = {0};
    const bool printed =
        profile_rows_add(&text, run->options->format, &profile, run->profiler, err) &&
        destination_write(run->destination, &text, err) != DELIVERY_FAILED;

    struct summary summary;
    AUTO_FREE(strlist) notes = {0};
    summary_build(&summary, &profile);
    summary_notes(&summary, &notes);
    if (!summary.total.weight)
        strlist_addf(&notes, "nothing was sampled: the target had no %s in that time",
                     profile.off_cpu ? "waits" : profile.event);
    vec_each(note, &notes)
        console_say("%s", *note);
    summary_free(&summary);
    return printed;
}

static int sample_and_print(struct run *run)
{
    struct error err;
    struct batch *batch = &run->batch;
    if (!start(run, &err))
        return console_fail(&err);
    const int failure = batch_release_command(batch);
    if (failure)
        return failure;
    while (session_run(batch->session, batch->signal_fd, stop_at_first_frame, NULL, &err) ==
               SOURCE_WAITING &&
           !batch_should_stop(batch))
        ;
    profiler_stop(run->profiler);
    if (batch_outlives_target(batch))
        batch_await_command(batch);
    const int status = batch_finish(batch);
    return print(run, &err) ? status : console_fail(&err);
}

int command_profile(const struct invocation *call)
{
    const struct options *options = &call->options;
    const bool rows_need_stdout = options->format > FORMAT_TABLE && !options->output;
    const struct command_style style = {
        .child_stdio = {-1, rows_need_stdout ? STDERR_FILENO : -1, -1}};
    /* What is shared with `stat` must see neither our event nor our formats. */
    struct invocation shared = *call;
    shared.options.requests.count = 0;
    shared.options.format = FORMAT_TABLE;

    struct run run = {.options = options, .batch = {.session = session_create(), .signal_fd = -1}};
    struct error err;
    if (check_options(options, &err))
        run.destination = destination_open(&shared.options, &err);
    const bool opened =
        run.destination && configure_session(run.batch.session, &run.config, &shared, &style, &err);
    int status = opened ? sample_and_print(&run) : console_fail(&err);
    if (run.config.catalogs)
        console_warn(catalogs_warnings(run.config.catalogs));
    if (!destination_close(run.destination, &err))
        status = console_fail(&err);
    profiler_destroy(run.profiler);
    event_list_free(&run.events);
    batch_close(&run.batch);
    configuration_free(&run.config);
    return status;
}
