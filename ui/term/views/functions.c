#include "term/views/functions.h"

#include <stdio.h>

#include "base/files/file.h"
#include "base/files/save.h"
#include "base/text.h"
#include "base/time_of_day.h"
#include "profile/export.h"
#include "profile/narrow.h"
#include "session/profiling.h"
#include "term/profile/browser.h"

enum {
    REFRESH_MS = 1000,
    PATH_SIZE = 400
};

struct functions {
    struct browser browser; /* holds the profiler too */
    bool is_sampling;
    bool is_stored;       /* the profile was taken earlier */
    bool has_subject;     /* it was given just before the view was entered */
    struct error trouble; /* why there is no profile */

    struct event_list choices;
    size_t chosen;
    double rate;
    bool off_cpu;

    struct target target;
    bool is_narrowed; /* to some processes or a cgroup, of all that the session counts */
    char *cgroup;
    char who[PATH_SIZE / 2], where[GROUP_LABEL_SIZE];
    void (*back)(struct app *app);

    /* In a replay. */
    char process_name[COMM_SIZE]; /* or empty for all */
    uint64_t recalled_at;         /* the position for which the profile was looked up */
};

static struct functions *state_of(const struct app *app)
{
    return app->states[VIEW_FUNCTIONS];
}

static void take_profile(struct app *app)
{
    struct browser *browser = &state_of(app)->browser;
    if (!profiler_take(browser->profiler, &browser->profile))
        return;
    const unsigned counters = profiler_counters(browser->profiler);
    if (counters)
        strlist_addf(
            &browser->profile.notes,
            "Sampling holds %u of each CPU's counters, so the panes may have to take turns.",
            counters);
    browser_update(browser);
}

static void stop(struct app *app)
{
    struct functions *view = state_of(app);
    if (!view->is_sampling)
        return;
    view->is_sampling = false;
    profiler_stop(view->browser.profiler);
    take_profile(app);
}

static void forget_profile(struct functions *view)
{
    profiler_destroy(view->browser.profiler);
    view->browser.profiler = NULL;
    view->is_sampling = view->is_stored = false;
    browser_clear(&view->browser);
}

static bool can_sample(const struct app *app, struct error *why)
{
    if (app->replay)
        return error_set(why, "A replay cannot sample.");
    if (!session_is_counting(app->session))
        return error_set(why, "Nothing is being counted, so there are no functions to show.");
    if (session_target(app->session)->accounts_only)
        return error_set(why, "You may not sample whole CPUs. To allow it: %s",
                         app->machine->permission.fix);
    return !session_has_ended(app->session) ||
           error_set(why, "The target has ended. 'pmtop profile COMMAND' samples from the start.");
}

/* A pane has counted for a whole interval, and so has seen bursts that a short trial may miss. */
static double rate_of_pane(const struct app *app, const char *event)
{
    double rate = 0;
    vec_each(watch, selection_watches(app->selection)) {
        if (!watch_is_count(*watch) || !text_equal((*watch)->name, event))
            continue;
        const struct value value = app_total(app, *watch);
        rate = state_has_value(value.state) ? value.rate / (*watch)->scale : rate;
    }
    return rate;
}

static void start(struct app *app)
{
    struct functions *view = state_of(app);
    forget_profile(view);
    if (!can_sample(app, &view->trouble) || (!view->off_cpu && !view->choices.count))
        return;
    struct target target = view->target;
    struct profile_request request = {.target = &target, .rate = view->rate};
    if (view->off_cpu)
        target.cpus = (struct cpuset){0};
    else
        profiling_choose(&view->choices, view->chosen, &request);
    if (!view->off_cpu && !view->is_narrowed)
        request.rate = rate_of_pane(app, request.events->name);
    view->browser.profiler = profiler_start(app->machine, &request, REFRESH_MS, &view->trouble);
    view->is_sampling = view->browser.profiler != NULL;
    results_freeze(app->results, false);
}

static void choose_target(struct app *app, const struct functions_subject *subject)
{
    struct functions *view = state_of(app);
    vec_free(&view->target.pids);
    free(view->cgroup);
    view->cgroup = NULL;
    view->who[0] = view->where[0] = '\0';
    view->is_narrowed = subject->name != NULL;
    target_copy(&view->target, session_target(app->session));
    if (subject->name)
        text_copy(view->who, sizeof(view->who), subject->name);
    if (subject->pids.count) {
        view->target.kind = TARGET_PROCESSES;
        view->target.pids.count = 0;
        vec_each(pid, &subject->pids)
            vec_push(&view->target.pids, *pid);
    } else if (subject->name) {
        view->target.kind = TARGET_CGROUP;
        view->target.cgroup = view->cgroup = mem_strdup(subject->name);
    }
    if (!subject->cpus || subject->cpus->by == BY_ALL || subject->cpus->aggr.kind != AGGR_CPU)
        return;
    const struct grouping *cpus = results_grouping(app->results, BY_AGGR_ID);
    view->target.cpus = (struct cpuset){0};
    for (size_t i = 0; i < subject->cpus->member_count; i++)
        cpuset_add(&view->target.cpus, cpus->items[subject->cpus->members[i]].aggr.id);
    text_copy(view->where, sizeof(view->where), subject->cpus->label);
}

/* The subject's events come first, then the one that tells where time goes, then the panes'. */
static void choose_events(struct app *app, const struct functions_subject *subject)
{
    struct functions *view = state_of(app);
    struct event_list *choices = &view->choices;
    event_list_free(choices);
    size_t at = 0;
    struct error why, ignored;
    const bool refused =
        subject->watch
            ? !profiling_add_watch(choices, app->machine, subject->watch, &at, &why)
            : subject->event && !profiling_add_name(choices, app->machine, app->selection,
                                                    subject->event, &at, NULL, &why);
    const bool has_several = profiling_next(choices, 0) < choices->count;
    profiling_add_default(choices, app->machine, app->selection, &at, &view->trouble);
    vec_each(watch, selection_watches(app->selection))
        profiling_add_watch(choices, app->machine, *watch, &at, &ignored);
    view->chosen = 0;
    view->rate = refused ? 0 : subject->rate;
    if (refused && choices->count && !(subject->watch && subject->watch->kind == KIND_METRIC))
        app_say(app, ROLE_WARN, "%s. This is %s instead.", why.text, choices->items[0].name);
    else if (has_several)
        app_say(app, ROLE_ACCENT, "This is %s, an input of %s. > goes to the next.",
                choices->items[0].name, subject->watch ? subject->watch->name : subject->event);
}

static void recall(struct app *app)
{
    struct functions *view = state_of(app);
    struct profile *profile = &view->browser.profile;
    uint64_t wall_ns = 0;
    forget_profile(view);
    view->recalled_at = replay_status(app->replay).frame;
    view->where[0] = '\0';
    text_copy(view->who, sizeof(view->who), view->process_name);
    view->is_stored = replay_find_profile(app->replay, profile, &wall_ns, &view->trouble);
    if (!view->is_stored) {
        browser_clear(&view->browser);
        return;
    }
    char from[TIME_OF_DAY_SIZE], to[TIME_OF_DAY_SIZE];
    snprintf(view->where, sizeof(view->where), "%.8s to %.8s",
             time_of_day_text(from, wall_ns - profile->duration_ns, TIME_CLOCK),
             time_of_day_text(to, wall_ns, TIME_CLOCK));
    if (!profile->duration_ns && profile->notes.count)
        error_set(&view->trouble, "%s", profile->notes.items[0]);
    else
        error_set(
            &view->trouble,
            "No sample fell %s in that time. Sampling begins when the interval that fired has "
            "ended, so a shorter interval catches shorter bursts.",
            view->process_name[0] ? "in this process" : "anywhere");
    if (view->process_name[0])
        profile_narrow(profile, view->process_name);
    browser_update(&view->browser);
}

static void take_subject(struct app *app, const struct functions_subject *subject)
{
    struct functions *view = state_of(app);
    view->back = subject->back;
    view->off_cpu = false;
    if (app->replay) {
        text_copy(view->process_name, sizeof(view->process_name),
                  subject->process_name ? subject->process_name : "");
        recall(app);
        return;
    }
    if (can_sample(app, &view->trouble)) {
        choose_target(app, subject);
        choose_events(app, subject);
    }
    start(app);
}

/* What was sampled of a target that has ended cannot be had again, and so stays. */
static void enter(struct app *app)
{
    struct functions *view = state_of(app);
    const bool keeps = view->browser.profiler && session_has_ended(app->session);
    if (!view->has_subject && !keeps)
        take_subject(app, &(struct functions_subject){0});
}

static void leave(struct app *app)
{
    if (session_has_ended(app->session))
        stop(app);
    else
        forget_profile(state_of(app));
}

void functions_view_open(struct app *app, const struct functions_subject *subject)
{
    /* Leaving a view may free the watch that it passes. */
    take_subject(app, subject);
    struct functions *view = state_of(app);
    view->has_subject = true;
    app_show(app, VIEW_FUNCTIONS);
    view->has_subject = false;
    view->browser.filter[0] = '\0';
}

static int wake_fd(const struct app *app)
{
    const struct functions *view = state_of(app);
    return view->is_sampling && !results_are_frozen(app->results)
               ? profiler_wake_fd(view->browser.profiler)
               : -1;
}

static bool subject_has_ended(const struct functions *view)
{
    if (!view->is_narrowed || view->target.kind != TARGET_PROCESSES)
        return false;
    vec_each(pid, &view->target.pids) {
        if (!proc_has_ended(*pid))
            return false;
    }
    return true;
}

static void wake(struct app *app)
{
    if (session_has_ended(app->session) || subject_has_ended(state_of(app)))
        stop(app);
    else
        take_profile(app);
}

static const char *event_name(const struct functions *view)
{
    if (view->is_stored)
        return view->browser.profile.event;
    if (view->off_cpu)
        return "off-CPU";
    return view->choices.count ? view->choices.items[view->chosen].name : "Functions";
}

static void draw(struct app *app, struct rect area)
{
    struct functions *view = state_of(app);
    if (app->replay && view->recalled_at != replay_status(app->replay).frame)
        recall(app);
    const char *step = app->canvas.glyphs->pointer;
    struct strbuf *path = &app->scratch;
    strbuf_truncate(path, 0);
    if (view->where[0] && !view->off_cpu)
        strbuf_addf(path, "%s %s ", view->where, step);
    if (view->who[0])
        strbuf_addf(path, "%s %s ", view->who, step);
    strbuf_add(path, event_name(view));
    if (view->browser.profiler && !view->is_sampling)
        strbuf_add(path, " (ended)");
    const char *waiting = view->trouble.text;
    if (view->browser.profiler)
        waiting = !view->is_sampling                   ? "It ended without a sample."
                  : !view->browser.profile.duration_ns ? "Sampling..."
                  : view->off_cpu                      ? "No thread has waited yet."
                                  : "No sample yet. > tries the next event, and w shows where "
                                    "threads wait.";
    browser_draw(&view->browser, &app->canvas, area, path->text, waiting);
}

static void set_filter(struct app *app, const char *text)
{
    struct browser *browser = &state_of(app)->browser;
    text_copy(browser->filter, sizeof(browser->filter), text);
    browser->is_open = false;
    browser->scene.has_moved &= !text[0];
    browser_update(browser);
}

static void sample_choice(struct app *app, size_t position)
{
    struct functions *view = state_of(app);
    view->chosen = position;
    view->rate = 0;
    view->off_cpu = false;
    start(app);
}

static void step_event(struct app *app, bool on)
{
    const struct functions *view = state_of(app);
    const struct event_list *choices = &view->choices;
    size_t at = on ? profiling_next(choices, view->chosen) : 0;
    const size_t end = view->chosen ? view->chosen : choices->count;
    while (!on && profiling_next(choices, at) < end)
        at = profiling_next(choices, at);
    sample_choice(app, view->off_cpu ? view->chosen : at < choices->count ? at : 0);
}

static bool accept_event(struct app *app, const char *text)
{
    size_t position = 0;
    struct error err;
    if (!text[strspn(text, " ")])
        return true;
    if (!profiling_add_name(&state_of(app)->choices, app->machine, app->selection, text, &position,
                            NULL, &err))
        return app_fail(app, &err);
    sample_choice(app, position);
    return true;
}

static bool write_export(struct app *app, const char *path, enum save_mode mode)
{
    const struct profile *profile = &state_of(app)->browser.profile;
    const bool is_pprof = text_ends_with(path, ".pprof") || text_ends_with(path, ".gz");
    struct strbuf bytes = {0};
    struct error err;
    if (!is_pprof)
        export_folded(profile, &bytes);
    const bool saved = (!is_pprof || export_pprof(profile, &bytes, &err)) &&
                       save_file(path, strbuf_text(&bytes), bytes.length, mode, &err);
    strbuf_free(&bytes);
    if (!saved)
        return app_fail(app, &err);
    app_say(app, ROLE_GOOD, "Wrote %s to %s.", is_pprof ? "a pprof profile" : "folded stacks",
            path);
    return true;
}

static bool accept_replacing(struct app *app, const char *path)
{
    return write_export(app, path, SAVE_REPLACE);
}

static bool accept_export(struct app *app, const char *text)
{
    char typed[EDITOR_SIZE];
    text_copy(typed, sizeof(typed), text);
    const char *path = text_trim(typed);
    if (!path[0])
        return true;
    if (!file_exists(path))
        return write_export(app, path, SAVE_NEW);
    if (file_is_regular(path))
        app_ask(app, accept_replacing, path, "%.150s exists. Replace it?", path)->yes_or_no = true;
    else
        app_say(app, ROLE_BAD, "%s is no regular file; name another.", path);
    return false;
}

static void ask_export(struct app *app)
{
    if (!state_of(app)->browser.scene.summary.total.weight) {
        app_say(app, ROLE_WARN, "There is no profile to export yet.");
        return;
    }
    editor_suggest(&app_ask(app, accept_export, "", "Export to (.folded or .pprof):")->editor,
                   "pmtop.folded");
}

/* These start a new profile, which only a running target can give. */
static bool act_on_sampling(struct app *app, enum action action)
{
    struct functions *view = state_of(app);
    struct error why;
    if (action != DO_ZERO && action != DO_OFF_CPU && action != DO_SORT_ON &&
        action != DO_SORT_BACK && action != DO_TYPE_EVENT)
        return false;
    if (view->is_stored || (view->browser.profiler && !view->is_sampling)) {
        app_say(app, ROLE_WARN, "This profile has ended, and cannot be taken again.");
    } else if (!can_sample(app, &why)) {
        app_say(app, ROLE_WARN, "%s", why.text);
    } else if (action == DO_TYPE_EVENT) {
        app_ask(app, accept_event, "", "Event to sample:");
    } else if (action == DO_SORT_ON || action == DO_SORT_BACK) {
        step_event(app, action == DO_SORT_ON);
    } else {
        view->off_cpu ^= action == DO_OFF_CPU;
        view->rate = 0;
        start(app);
    }
    return true;
}

static bool back_out(struct app *app)
{
    const struct functions *view = state_of(app);
    if (view->browser.filter[0])
        set_filter(app, "");
    else if (view->back)
        view->back(app);
    else
        return false;
    return true;
}

static bool act(struct app *app, enum action action)
{
    struct browser *browser = &state_of(app)->browser;
    const struct spot *line = browser_chosen_line(browser);
    if (action == DO_OPEN && line)
        app_say(app, ROLE_ACCENT, "%s:%u\n%s", line->file, line->line,
                line->text ? line->text : "");
    else if (action == DO_FILTER)
        app_ask_filter(app, set_filter, browser->filter, "Filter:");
    else if (action == DO_EXPORT)
        ask_export(app);
    else
        return browser_act(browser, action) || act_on_sampling(app, action) ||
               (action == DO_BACK && back_out(app));
    return true;
}

static void click(struct app *app, int item)
{
    browser_click(&state_of(app)->browser, item);
}

static bool offers(const struct app *app, enum action action)
{
    const struct functions *view = state_of(app);
    struct error why;
    switch (action) {
    case DO_OPEN:
    case DO_STYLE:
    case DO_FILTER:
    case DO_EXPORT:
        return view->browser.profile.duration_ns > 0;
    case DO_SORT_ON:
    case DO_OFF_CPU:
        return !view->is_stored && (view->is_sampling || !view->browser.profiler) &&
               can_sample(app, &why);
    case DO_ZERO:
    case DO_FREEZE:
        return view->is_sampling;
    default:
        return true;
    }
}

static void destroy(struct app *app)
{
    struct functions *view = state_of(app);
    profiler_destroy(view->browser.profiler);
    browser_free(&view->browser);
    event_list_free(&view->choices);
    vec_free(&view->target.pids);
    free(view->cgroup);
}

const struct view functions_view = {.title = "Functions",
                                    .state_size = sizeof(struct functions),
                                    .enter = enter,
                                    .leave = leave,
                                    .draw = draw,
                                    .act = act,
                                    .offers = offers,
                                    .click = click,
                                    .wake_fd = wake_fd,
                                    .wake = wake,
                                    .destroy = destroy};
