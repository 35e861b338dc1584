#include "cli/interactive.h"

#include <signal.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/options/split.h"
#include "cli/signals.h"
#include "proc/cgroup.h"
#include "term/app/chrome.h"
#include "term/app/loop.h"
#include "term/tty/screen.h"
#include "term/views/views.h"

static bool lacks_terminal(const struct interactive *ui, struct error *err)
{
    return error_set(err, "%s; for plain output use %s", err->text, ui->instead);
}

bool interactive_open(struct interactive *ui, const char *instead, struct error *err)
{
    *ui = (struct interactive){.instead = instead, .signal_fd = -1};
    if (!screen_check(err))
        return lacks_terminal(ui, err);
    struct error broken;
    if (!settings_load(&ui->settings, &broken))
        strlist_addf(&ui->notes, "%s: %s",
                     ui->settings.unread ? "Using the default settings"
                                         : "Using the default for a wrong setting",
                     broken.text);
    return true;
}

bool interactive_attach(struct interactive *ui, const struct options *options,
                        struct session *session, struct error *err)
{
    const struct target *target = session_target(session);
    if (target->kind == TARGET_CGROUPS && !cgroup_check_apart(target->cgroups, err))
        return error_usage(err, "%s; 'pmtop stat' and 'replay --format' print each one's rows",
                           err->text);
    struct app *app = &ui->app;
    session_watch_vitals(session);
    app_init(app, session, all_views);
    app->settings = &ui->settings;
    app->style = ui->settings.pane_style;
    app->theme =
        options->no_color || !text_is_empty(getenv("NO_COLOR")) ? THEME_MONO : ui->settings.theme;
    app->by =
        split_grouping(options->split) == BY_ALL ? BY_AGGR_ID : split_grouping(options->split);
    app->always_attributing = options->split == SPLIT_PROCESS;
    app->time.trigger_rows = split_trigger_rows(options->split);
    ui->signal_fd = signals_open_for_terminal(err);
    return ui->signal_fd >= 0;
}

bool interactive_open_screen(struct interactive *ui, const struct options *options,
                             struct error *err)
{
    if (!screen_open(!options->no_mouse, err))
        return lacks_terminal(ui, err);
    ui->app.canvas.glyphs =
        !options->ascii && screen_has_unicode() ? &unicode_glyphs : &ascii_glyphs;
    if (!screen_has_colour())
        ui->app.theme = THEME_MONO;
    screen_set_theme(ui->app.theme);
    screen_fit(&ui->app.canvas);
    return true;
}

static enum view_id first_view(const struct app *app)
{
    const struct machine *machine = app->machine;
    if (app->always_attributing)
        return VIEW_PROCESSES;
    if (app->replay)
        return VIEW_LIVE;
    if (catalog_model(catalogs_at_hand(selection_catalogs(app->selection)))->foreign)
        return VIEW_CATALOG;
    if (!machine->kernel)
        return VIEW_MACHINE;
    return session_is_counting(app->session) ? VIEW_LIVE : VIEW_CATALOG;
}

/* The first picture does not wait for an imported catalog; the first number does. */
static void show_then_settle(struct app *app)
{
    struct error err;
    chrome_draw(app);
    screen_show(&app->canvas);
    if (!session_load_set(app->session, &app->set, &err))
        app_fail(app, &err);
    app->changes++;
}

int interactive_run(struct interactive *ui, const struct options *options)
{
    struct app *app = &ui->app;
    app_show(app, first_view(app));
    if (selection_is_quick(app->selection))
        show_then_settle(app);
    if (ui->notes.count) {
        char *notes = strlist_join(&ui->notes, "\n");
        app_say(app, ROLE_WARN, "%s", notes);
        free(notes);
    }
    const struct loop_options loop = {
        .signal_fd = ui->signal_fd,
        .frame_limit = options->interval_count,
        .hurry_first = !options->interval_count && !options->record && !options->when,
    };
    ui->ending_signal = loop_run(app, &loop);
    if (ui->ending_signal)
        signals_hurry();
    return !ui->ending_signal || ui->ending_signal == SIGINT ? EXIT_SUCCESS
                                                             : EXIT_SIGNALLED + ui->ending_signal;
}

void interactive_close_screen(void)
{
    signals_drain(screen_leave());
    screen_close();
}

void interactive_close(struct interactive *ui)
{
    interactive_close_screen();
    if (ui->app.session)
        app_free(&ui->app);
    if (ui->signal_fd >= 0)
        close(ui->signal_fd);
    settings_free(&ui->settings);
    strlist_free(&ui->notes);
}
