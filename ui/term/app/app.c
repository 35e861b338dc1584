#include "term/app/app.h"

#include <stdio.h>

enum {
    PLAY_MS = 200
};

void app_init(struct app *app, struct session *session, const struct view *const *views)
{
    *app = (struct app){.session = session,
                        .machine = session_machine(session),
                        .selection = session_selection(session),
                        .results = session_results(session),
                        .replay = session_replay(session),
                        .child = session_command(session),
                        .views = views,
                        .by = BY_AGGR_ID,
                        .play_ms = PLAY_MS};
    app->canvas.glyphs = &ascii_glyphs;
    for (size_t i = 0; i < VIEW_COUNT; i++)
        app->states[i] = mem_alloc(views[i]->state_size);
}

void app_free(struct app *app)
{
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        if (app->views[i]->destroy)
            app->views[i]->destroy(app);
        free(app->states[i]);
    }
    set_free(&app->set);
    vec_free(&app->home_target.pids);
    canvas_free(&app->canvas);
    strbuf_free(&app->scratch);
    free(app->followed);
    free(app->notice);
    free(app->recording_failure);
}

void app_show(struct app *app, enum view_id view)
{
    if (view == VIEW_PAGE && app->view != VIEW_PAGE)
        app->under_page = app->view;
    app->view = view;
    const enum view_id tab = view == VIEW_ZOOM ? VIEW_LIVE : view;
    if (view == VIEW_PAGE || tab == app->tab)
        return;
    if (app->views[app->tab]->leave)
        app->views[app->tab]->leave(app);
    app->tab = tab;
    if (app->views[tab]->enter)
        app->views[tab]->enter(app);
}

void app_say(struct app *app, enum style style, const char *format, ...)
{
    char *notice = mem_print_arguments(format);
    free(app->notice);
    app->notice = notice;
    app->notice_style = style;
}

bool app_fail(struct app *app, const struct error *err)
{
    app_say(app, ROLE_BAD, "%s", err->text);
    return false;
}

struct prompt *app_ask(struct app *app, bool (*accept)(struct app *, const char *),
                       const char *text, const char *label_format, ...)
{
    struct prompt prompt = {.accept = accept};
    editor_set(&prompt.editor, text);
    va_list arguments;
    va_start(arguments, label_format);
    vsnprintf(prompt.label, sizeof(prompt.label), label_format, arguments);
    va_end(arguments);
    app->prompt = prompt;
    return &app->prompt;
}

static bool keep_filter(struct app *app, const char *text)
{
    app->prompt.change(app, text);
    return true;
}

struct prompt *app_ask_filter(struct app *app, void (*change)(struct app *, const char *),
                              const char *text, const char *label)
{
    app_ask(app, keep_filter, text, "%s", label)->change = change;
    return &app->prompt;
}

const struct catalog *app_catalog(struct app *app)
{
    return catalogs_full(selection_catalogs(app->selection));
}

struct value app_value(const struct app *app, const struct evaluator *evaluator,
                       const struct aggr_group *group)
{
    const uint64_t frame = results_shown_frame(app->results);
    return app->figures == AS_TOTAL ? evaluator_total(evaluator, group, frame)
                                    : evaluator_read(evaluator, group, frame);
}

struct value app_total(const struct app *app, const struct watch *watch)
{
    struct evaluator evaluator;
    results_bind(app->results, &evaluator, watch);
    return app_value(app, &evaluator, results_all(app->results));
}

const char *app_reason(const struct app *app, const struct watch *watch)
{
    struct evaluator evaluator;
    results_bind(app->results, &evaluator, watch);
    return evaluator_reason(&evaluator);
}

bool app_has_numbers(const struct app *app)
{
    return session_is_counting(app->session) || app->replay;
}
