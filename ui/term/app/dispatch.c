#include "term/app/dispatch.h"

#include "base/text.h"
#include "term/app/chrome.h"
#include "term/app/time/playback.h"
#include "term/app/time/searching.h"
#include "term/app/watching.h"
#include "term/tty/screen.h"
#include "term/views/catalog.h"
#include "term/views/page.h"

static void next_theme(struct app *app)
{
    app->theme = app->theme == THEME_MONO ? THEME_AUTO : app->theme + 1;
    screen_set_theme(app->theme);
    app_say(app, ROLE_ACCENT, "The theme %s. S keeps it.", theme_title(app->theme));
    app->settings->theme = app->theme;
}

static void save_settings(struct app *app)
{
    struct error err;
    if (!app->replay)
        app->settings->interval_ms = session_interval_ms(app->session);
    app->settings->pane_style = app->style;
    if (settings_save(app->settings, &err))
        app_say(app, ROLE_GOOD,
                "Saved the interval, the theme and the pane style as your settings.");
    else
        app_fail(app, &err);
}

static void act_globally(struct app *app, enum action action, int key)
{
    static void (*const handlers[ACTION_COUNT])(struct app *) = {
        [DO_HELP] = page_show_help,
        [DO_OUTPUT] = page_show_output,
        [DO_SEARCH] = catalog_view_start_search,
        [DO_TYPE_EVENT] = watching_ask_event,
        [DO_SAVE_SET] = watching_ask_save,
        [DO_THEME] = next_theme,
        [DO_SAVE_SETTINGS] = save_settings,
    };
    if (handlers[action])
        handlers[action](app);
    else if (action == DO_QUIT)
        app->quitting = true;
    else if (action == DO_VIEW)
        app_show(app, (enum view_id)(key - '1'));
    else if (action == DO_NEXT_VIEW || action == DO_PREVIOUS_VIEW)
        app_show(app, (app->tab + (action == DO_NEXT_VIEW ? 1 : TAB_COUNT - 1)) % TAB_COUNT);
    else if (action == DO_BACK)
        app_show(app, VIEW_LIVE);
    else if (action == DO_REDRAW)
        screen_fit(&app->canvas);
    else if (!searching_act(app, action))
        playback_act(app, action);
}

static void run_key(struct app *app, int key)
{
    const struct binding *binding = binding_find(key, app->view, app->replay != NULL);
    if (binding && !app->views[app->view]->act(app, binding->action))
        act_globally(app, binding->action, key);
}

static void accept_prompt(struct app *app)
{
    char text[EDITOR_SIZE];
    text_copy(text, sizeof(text), app->prompt.editor.text);
    if (app->prompt.accept(app, text))
        app->prompt.accept = NULL;
}

static bool moves_in_list(int key)
{
    return key == K_UP || key == K_DOWN || key == K_PAGE_UP || key == K_PAGE_DOWN ||
           key == K_WHEEL_UP || key == K_WHEEL_DOWN;
}

static void answer_prompt(struct app *app, const struct key_input *input)
{
    struct prompt *prompt = &app->prompt;
    const int key = input->pasted ? K_OTHER : input->key;
    if (key == CONTROL('c') || key == K_F10) {
        app->quitting = true;
    } else if (prompt->yes_or_no) {
        if (key == 'y' || key == 'Y')
            accept_prompt(app);
        prompt->accept = NULL;
    } else if (key == K_ENTER) {
        accept_prompt(app);
    } else if (key == K_ESCAPE) {
        prompt->accept = NULL;
        if (prompt->change)
            prompt->change(app, "");
    } else if (prompt->in_view && moves_in_list(key)) {
        run_key(app, key);
    } else if (editor_take(&prompt->editor, input) && prompt->change) {
        prompt->change(app, prompt->editor.text);
    }
}

static void click(struct app *app, const struct key_input *input)
{
    if (!app->prompt.accept && searching_click(app, input->x, input->y))
        return;
    const struct hotspot *spot = canvas_hotspot_at(&app->canvas, input->x, input->y);
    if (!spot || (app->prompt.accept && !app->prompt.in_view))
        return;
    app->prompt.accept = NULL;
    if (spot->key)
        run_key(app, spot->key);
    else if (app->views[app->view]->click)
        app->views[app->view]->click(app, spot->item);
}

/* The views act on what they last drew, and the user cannot see what a key would do. */
static void take_unseen(struct app *app, const struct key_input *input)
{
    const struct binding *binding = binding_find(input->key, app->view, app->replay != NULL);
    app->quitting |= binding && binding->action == DO_QUIT && !input->pasted;
}

void dispatch_input(struct app *app, const struct key_input *input)
{
    if (input->key == K_OTHER)
        return;
    const bool had_notice = app->notice != NULL;
    free(app->notice);
    app->notice = NULL;

    if (!chrome_fits(app))
        take_unseen(app, input);
    else if (input->key == K_CLICK && !input->pasted)
        click(app, input);
    else if (app->prompt.accept)
        answer_prompt(app, input);
    else if (input->pasted)
        app_say(app, ROLE_WARN, "Pasted text is not taken as keys. Press / or e first.");
    else if (input->key != K_ESCAPE || !had_notice)
        run_key(app, input->key);
}
