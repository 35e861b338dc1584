#include "term/views/sampling.h"

#include <stdio.h>

#include "base/text.h"
#include "base/time_of_day.h"
#include "profile/narrow.h"
#include "session/profiling.h"

enum {
    REFRESH_MS = 1000
};

static void take_profile(struct sampling *sampling)
{
    struct browser *browser = &sampling->browser;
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

void sampling_stop(struct sampling *sampling)
{
    if (!sampling->is_running)
        return;
    sampling->is_running = false;
    profiler_stop(sampling->browser.profiler);
    take_profile(sampling);
}

void sampling_forget(struct sampling *sampling)
{
    profiler_destroy(sampling->browser.profiler);
    sampling->browser.profiler = NULL;
    sampling->is_running = sampling->is_stored = false;
    browser_clear(&sampling->browser);
}

bool sampling_is_possible(const struct app *app, struct error *why)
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

void sampling_start(struct sampling *sampling, struct app *app)
{
    sampling_forget(sampling);
    if (!sampling_is_possible(app, &sampling->trouble) ||
        (!sampling->off_cpu && !sampling->choices.count))
        return;
    struct target target = sampling->target;
    struct profile_request request = {.target = &target, .rate = sampling->rate};
    if (sampling->off_cpu)
        target.cpus = (struct cpuset){0};
    else
        profiling_choose(&sampling->choices, sampling->chosen, &request);
    if (!sampling->off_cpu && !sampling->is_narrowed)
        request.rate = rate_of_pane(app, request.events->name);
    sampling->browser.profiler =
        profiler_start(app->machine, &request, REFRESH_MS, &sampling->trouble);
    sampling->is_running = sampling->browser.profiler != NULL;
    results_freeze(app->results, false);
}

static void choose_target(struct sampling *sampling, struct app *app,
                          const struct sampling_subject *subject)
{
    vec_free(&sampling->target.pids);
    free(sampling->cgroup);
    sampling->cgroup = NULL;
    sampling->who[0] = sampling->where[0] = '\0';
    sampling->is_narrowed = subject->name != NULL;
    target_copy(&sampling->target, session_target(app->session));
    if (subject->name)
        text_copy(sampling->who, sizeof(sampling->who), subject->name);
    if (subject->pids.count) {
        sampling->target.kind = TARGET_PROCESSES;
        sampling->target.pids.count = 0;
        vec_each(pid, &subject->pids)
            vec_push(&sampling->target.pids, *pid);
    } else if (subject->name) {
        sampling->target.kind = TARGET_CGROUP;
        sampling->target.cgroup = sampling->cgroup = mem_strdup(subject->name);
    }
    if (!subject->cpus || subject->cpus->by == BY_ALL || subject->cpus->aggr.kind != AGGR_CPU)
        return;
    const struct grouping *cpus = results_grouping(app->results, BY_AGGR_ID);
    sampling->target.cpus = (struct cpuset){0};
    for (size_t i = 0; i < subject->cpus->member_count; i++)
        cpuset_add(&sampling->target.cpus, cpus->items[subject->cpus->members[i]].aggr.id);
    text_copy(sampling->where, sizeof(sampling->where), subject->cpus->label);
}

/* The subject's events come first, then the one that tells where time goes, then the panes'. */
static void choose_events(struct sampling *sampling, struct app *app,
                          const struct sampling_subject *subject)
{
    struct event_list *choices = &sampling->choices;
    event_list_free(choices);
    size_t at = 0;
    struct error why, ignored;
    const bool refused =
        subject->watch
            ? !profiling_add_watch(choices, app->machine, subject->watch, &at, &why)
            : subject->event && !profiling_add_name(choices, app->machine, app->selection,
                                                    subject->event, &at, NULL, &why);
    const bool has_several = profiling_next(choices, 0) < choices->count;
    profiling_add_default(choices, app->machine, app->selection, &at, &sampling->trouble);
    vec_each(watch, selection_watches(app->selection))
        profiling_add_watch(choices, app->machine, *watch, &at, &ignored);
    sampling->chosen = 0;
    sampling->rate = refused ? 0 : subject->rate;
    if (refused && choices->count && !(subject->watch && subject->watch->kind == KIND_METRIC))
        app_say(app, ROLE_WARN, "%s. This is %s instead.", why.text, choices->items[0].name);
    else if (has_several)
        app_say(app, ROLE_ACCENT, "This is %s, an input of %s. > goes to the next.",
                choices->items[0].name, subject->watch ? subject->watch->name : subject->event);
}

void sampling_recall(struct sampling *sampling, struct app *app)
{
    struct profile *profile = &sampling->browser.profile;
    uint64_t wall_ns = 0;
    sampling_forget(sampling);
    sampling->recalled_at = replay_status(app->replay).frame;
    sampling->where[0] = '\0';
    text_copy(sampling->who, sizeof(sampling->who), sampling->process_name);
    sampling->is_stored = replay_find_profile(app->replay, profile, &wall_ns, &sampling->trouble);
    if (!sampling->is_stored) {
        browser_clear(&sampling->browser);
        return;
    }
    char from[TIME_OF_DAY_SIZE], to[TIME_OF_DAY_SIZE];
    snprintf(sampling->where, sizeof(sampling->where), "%.8s to %.8s",
             time_of_day_text(from, wall_ns - profile->duration_ns, TIME_CLOCK),
             time_of_day_text(to, wall_ns, TIME_CLOCK));
    if (!profile->duration_ns && profile->notes.count)
        error_set(&sampling->trouble, "%s", profile->notes.items[0]);
    else
        error_set(
            &sampling->trouble,
            "No sample fell %s in that time. Sampling begins when the interval that fired has "
            "ended, so a shorter interval catches shorter bursts.",
            sampling->process_name[0] ? "in this process" : "anywhere");
    if (sampling->process_name[0])
        profile_narrow(profile, sampling->process_name);
    browser_update(&sampling->browser);
}

void sampling_take_subject(struct sampling *sampling, struct app *app,
                           const struct sampling_subject *subject)
{
    sampling->off_cpu = false;
    if (app->replay) {
        text_copy(sampling->process_name, sizeof(sampling->process_name),
                  subject->process_name ? subject->process_name : "");
        sampling_recall(sampling, app);
        return;
    }
    if (sampling_is_possible(app, &sampling->trouble)) {
        choose_target(sampling, app, subject);
        choose_events(sampling, app, subject);
    }
    sampling_start(sampling, app);
}

static bool subject_has_ended(const struct sampling *sampling)
{
    if (!sampling->is_narrowed || sampling->target.kind != TARGET_PROCESSES)
        return false;
    return vec_all(pid, &sampling->target.pids, proc_has_ended(*pid));
}

void sampling_update(struct sampling *sampling, const struct app *app)
{
    if (session_has_ended(app->session) || subject_has_ended(sampling))
        sampling_stop(sampling);
    else
        take_profile(sampling);
}

void sampling_choose(struct sampling *sampling, struct app *app, size_t position)
{
    sampling->chosen = position;
    sampling->rate = 0;
    sampling->off_cpu = false;
    sampling_start(sampling, app);
}

void sampling_step(struct sampling *sampling, struct app *app, bool on)
{
    const struct event_list *choices = &sampling->choices;
    size_t at = on ? profiling_next(choices, sampling->chosen) : 0;
    const size_t end = sampling->chosen ? sampling->chosen : choices->count;
    while (!on && profiling_next(choices, at) < end)
        at = profiling_next(choices, at);
    sampling_choose(sampling, app,
                    sampling->off_cpu     ? sampling->chosen
                    : at < choices->count ? at
                                          : 0);
}

void sampling_free(struct sampling *sampling)
{
    profiler_destroy(sampling->browser.profiler);
    browser_free(&sampling->browser);
    event_list_free(&sampling->choices);
    vec_free(&sampling->target.pids);
    free(sampling->cgroup);
}
