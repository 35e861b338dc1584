#include "term/views/functions.h"

#include "base/files/file.h"
#include "base/files/save.h"
#include "base/text.h"
#include "profile/export.h"
#include "session/profiling.h"

struct functions {
    struct sampling sampling;
    bool has_subject; /* it was given just before the view was entered */
    void (*back)(struct app *app);
};

static struct sampling *sampling_of(const struct app *app)
{
    return &((struct functions *)app->states[VIEW_FUNCTIONS])->sampling;
}

/* What was sampled of a target that has ended cannot be had again, and so stays. */
static void enter(struct app *app)
{
    struct functions *view = app->states[VIEW_FUNCTIONS];
    const bool keeps = view->sampling.browser.profiler && session_has_ended(app->session);
    if (view->has_subject || keeps)
        return;
    view->back = NULL;
    sampling_take_subject(&view->sampling, app, &(struct sampling_subject){0});
}

static void leave(struct app *app)
{
    if (session_has_ended(app->session))
        sampling_stop(sampling_of(app));
    else
        sampling_forget(sampling_of(app));
}

void functions_view_open(struct app *app, const struct sampling_subject *subject,
                         void (*back)(struct app *app))
{
    struct functions *view = app->states[VIEW_FUNCTIONS];
    /* Leaving a view may free the watch that it passes. */
    sampling_take_subject(&view->sampling, app, subject);
    view->back = back;
    view->has_subject = true;
    app_show(app, VIEW_FUNCTIONS);
    view->has_subject = false;
    view->sampling.browser.filter[0] = '\0';
}

static void wake(struct app *app)
{
    sampling_update(sampling_of(app), app);
}

static int wake_fd(const struct app *app)
{
    const struct sampling *sampling = sampling_of(app);
    return sampling->is_running && !results_are_frozen(app->results)
               ? profiler_wake_fd(sampling->browser.profiler)
               : -1;
}

static const char *event_name(const struct sampling *sampling)
{
    if (sampling->is_stored)
        return sampling->browser.profile.event;
    if (sampling->off_cpu)
        return "off-CPU";
    return sampling->choices.count ? sampling->choices.items[sampling->chosen].name : "Functions";
}

static void draw(struct app *app, struct rect area)
{
    struct sampling *sampling = sampling_of(app);
    if (app->replay && sampling->recalled_at != replay_status(app->replay).frame)
        sampling_recall(sampling, app);
    const char *step = app->canvas.glyphs->pointer;
    struct strbuf *path = &app->scratch;
    strbuf_truncate(path, 0);
    if (sampling->where[0] && !sampling->off_cpu)
        strbuf_addf(path, "%s %s ", sampling->where, step);
    if (sampling->who[0])
        strbuf_addf(path, "%s %s ", sampling->who, step);
    strbuf_add(path, event_name(sampling));
    if (sampling->browser.profiler && !sampling->is_running)
        strbuf_add(path, " (ended)");
    const char *waiting = sampling->trouble.text;
    if (sampling->browser.profiler)
        waiting = !sampling->is_running                    ? "It ended without a sample."
                  : !sampling->browser.profile.duration_ns ? "Sampling..."
                  : sampling->off_cpu                      ? "No thread has waited yet."
                                      : "No sample yet. > tries the next event, and w shows where "
                                        "threads wait.";
    browser_draw(&sampling->browser, &app->canvas, area, path->text, waiting);
}

static void set_filter(struct app *app, const char *text)
{
    struct browser *browser = &sampling_of(app)->browser;
    text_copy(browser->filter, sizeof(browser->filter), text);
    browser->is_open = false;
    browser->scene.has_moved &= !text[0];
    browser_update(browser);
}

static bool accept_event(struct app *app, const char *text)
{
    size_t position = 0;
    struct error err;
    if (!text[strspn(text, " ")])
        return true;
    if (!profiling_add_name(&sampling_of(app)->choices, app->machine, app->selection, text,
                            &position, NULL, &err))
        return app_fail(app, &err);
    sampling_choose(sampling_of(app), app, position);
    return true;
}

static bool write_export(struct app *app, const char *path, enum save_mode mode)
{
    const struct profile *profile = &sampling_of(app)->browser.profile;
    const bool is_pprof = text_ends_with(path, ".pprof") || text_ends_with(path, ".gz");
    AUTO_FREE(strbuf) bytes = {0};
    struct error err;
    if (!is_pprof)
        export_folded(profile, &bytes);
    const bool saved = (!is_pprof || export_pprof(profile, &bytes, &err)) &&
                       save_file(path, strbuf_text(&bytes), bytes.length, mode, &err);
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
    if (!sampling_of(app)->browser.scene.summary.total.weight) {
        app_say(app, ROLE_WARN, "There is no profile to export yet.");
        return;
    }
    editor_suggest(&app_ask(app, accept_export, "", "Export to (.folded or .pprof):")->editor,
                   "pmtop.folded");
}

/* These start a new profile, which only a running target can give. */
static bool act_on_sampling(struct app *app, enum action action)
{
    struct sampling *sampling = sampling_of(app);
    struct error why;
    if (action != DO_ZERO && action != DO_OFF_CPU && action != DO_SORT_ON &&
        action != DO_SORT_BACK && action != DO_TYPE_EVENT)
        return false;
    if (sampling->is_stored || (sampling->browser.profiler && !sampling->is_running)) {
        app_say(app, ROLE_WARN, "This profile has ended, and cannot be taken again.");
    } else if (!sampling_is_possible(app, &why)) {
        app_say(app, ROLE_WARN, "%s", why.text);
    } else if (action == DO_TYPE_EVENT) {
        app_ask(app, accept_event, "", "Event to sample:");
    } else if (action == DO_SORT_ON || action == DO_SORT_BACK) {
        sampling_step(sampling, app, action == DO_SORT_ON);
    } else {
        sampling->off_cpu ^= action == DO_OFF_CPU;
        sampling->rate = 0;
        sampling_start(sampling, app);
    }
    return true;
}

static bool back_out(struct app *app)
{
    const struct functions *view = app->states[VIEW_FUNCTIONS];
    if (view->sampling.browser.filter[0])
        set_filter(app, "");
    else if (view->back)
        view->back(app);
    else
        return false;
    return true;
}

static bool act(struct app *app, enum action action)
{
    struct browser *browser = &sampling_of(app)->browser;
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
    browser_click(&sampling_of(app)->browser, item);
}

static bool offers(const struct app *app, enum action action)
{
    const struct sampling *sampling = sampling_of(app);
    struct error why;
    switch (action) {
    case DO_OPEN:
    case DO_STYLE:
    case DO_FILTER:
    case DO_EXPORT:
        return sampling->browser.profile.duration_ns > 0;
    case DO_SORT_ON:
    case DO_OFF_CPU:
        return !sampling->is_stored && (sampling->is_running || !sampling->browser.profiler) &&
               sampling_is_possible(app, &why);
    case DO_ZERO:
    case DO_FREEZE:
        return sampling->is_running;
    default:
        return true;
    }
}

static const char *label(const struct app *app, enum action action)
{
    return action == DO_OFF_CPU && sampling_of(app)->off_cpu ? "on CPU" : NULL;
}

static void destroy(struct app *app)
{
    sampling_free(sampling_of(app));
}

const struct view functions_view = {.title = "Functions",
                                    .state_size = sizeof(struct functions),
                                    .enter = enter,
                                    .leave = leave,
                                    .draw = draw,
                                    .act = act,
                                    .offers = offers,
                                    .label = label,
                                    .click = click,
                                    .wake_fd = wake_fd,
                                    .wake = wake,
                                    .destroy = destroy};
