#include "term/app/watching.h"

#include "base/text.h"

const struct watch *watching_find(const struct app *app, const struct entry *entry)
{
    vec_each(watch, selection_watches(app->selection)) {
        if (watch_is_entry(*watch, entry))
            return *watch;
    }
    return NULL;
}

static void apply(struct app *app)
{
    session_apply(app->session);
    app->set_changed = true;
    app->changes++;
}

void watching_remove(struct app *app, const struct watch *watch)
{
    const struct selection *selection = app->selection;
    const uint32_t choice = watch->choice;
    char *name = mem_strdup(watch->name);
    for (size_t i = selection_watches(selection)->count; i-- > 0;) {
        const struct watch *other = selection_watches(selection)->items[i];
        if (other->choice == choice && text_equal(other->name, name))
            session_remove(app->session, i);
    }
    free(name);
    apply(app);
}

void watching_remove_unavailable(struct app *app)
{
    const struct selection *selection = app->selection;
    for (size_t i = selection_watches(selection)->count; i-- > 0;) {
        if (selection_watches(selection)->items[i]->state != STATE_AVAILABLE)
            session_remove(app->session, i);
    }
    apply(app);
}

/* Keeps the watches from `first` on if any of them counts. With --model a set is being put
 * together for another CPU, so its events are kept too. */
static bool keep_if_counting(struct app *app, size_t first)
{
    const struct watch_list *watches = selection_watches(app->selection);
    const bool browsing =
        catalog_model(catalogs_at_hand(selection_catalogs(app->selection)))->foreign;
    session_apply(app->session);
    for (size_t i = first; i < watches->count; i++) {
        const enum state state = watches->items[i]->state;
        if (state == STATE_AVAILABLE || (browsing && state == STATE_OTHER_CPU)) {
            apply(app);
            return true;
        }
    }
    if (first < watches->count) {
        const struct watch *watch = watches->items[first];
        app_say(app, ROLE_WARN, "%s cannot count (%s): %s", watch->name, state_label(watch->state),
                watch->reason);
    }
    return false;
}

static bool add(struct app *app, const char *text,
                bool (*adder)(struct selection *, const char *, struct error *))
{
    const size_t first = selection_watches(app->selection)->count;
    struct error err;
    const bool kept =
        adder(app->selection, text, &err) ? keep_if_counting(app, first) : app_fail(app, &err);
    while (!kept && selection_watches(app->selection)->count > first)
        session_remove(app->session, selection_watches(app->selection)->count - 1);
    return kept;
}

static bool add_one(struct selection *selection, const char *name, struct error *err)
{
    return selection_add(selection, name, NULL, err);
}

void watching_toggle(struct app *app, const struct entry *entry)
{
    const struct watch *watch = watching_find(app, entry);
    if (watch)
        watching_remove(app, watch);
    else
        add(app, entry->definition.name,
            entry->definition.kind == KIND_METRIC ? selection_add_metric : add_one);
}

bool watching_has_all(const struct app *app, const struct entry_list *entries)
{
    return vec_all(entry, entries, watching_find(app, *entry));
}

void watching_toggle_all(struct app *app, const struct entry_list *entries)
{
    const bool stopping = watching_has_all(app, entries);
    vec_each(entry, entries) {
        if ((watching_find(app, *entry) != NULL) == stopping)
            watching_toggle(app, *entry);
    }
}

static bool accept_event(struct app *app, const char *text)
{
    if (!text[strspn(text, " ")])
        return true;
    if (!add(app, text,
             selection_is_definition(text) ? selection_add_metrics : selection_add_events))
        return false;
    app->pane = SELECTION_LIMIT;
    app_show(app, VIEW_LIVE);
    return true;
}

void watching_ask_event(struct app *app)
{
    app_ask(app, accept_event, "", "Event, or NAME=FORMULA:");
}

static bool save(struct app *app, const char *name, bool replace)
{
    struct set set = {.name = mem_strdup(name)};
    /* What a preset says about itself does not describe the user's version of it. */
    if (!app->set.is_preset && text_equal(app->set.name, name)) {
        set.description = mem_strdup(app->set.description);
        set.original = json_incref(app->set.original);
    }
    if (session_interval_ms(app->session) != app->settings->interval_ms || app->set.interval_ms)
        set.interval_ms = session_interval_ms(app->session);
    selection_to_items(app->selection, &set.items);
    struct error err;
    if (!set_save(&set, replace, &err)) {
        set_free(&set);
        return app_fail(app, &err);
    }
    set_free(&app->set);
    app->set = set;
    app->set_changed = false;
    app->sets_saved++;
    app_say(app, ROLE_GOOD, "Saved the set '%s'; -s loads it.", name);
    return true;
}

static bool accept_replacing(struct app *app, const char *name)
{
    return save(app, name, true);
}

static bool accept_name(struct app *app, const char *text)
{
    char typed[EDITOR_SIZE];
    text_copy(typed, sizeof(typed), text);
    const char *name = text_trim(typed);
    if (!set_is_saved(name))
        return save(app, name, false);
    app_ask(app, accept_replacing, name, "The set '%.100s' exists. Replace it?", name)->yes_or_no =
        true;
    return false;
}

void watching_ask_save(struct app *app)
{
    if (!selection_watches(app->selection)->count) {
        app_say(app, ROLE_WARN, "Nothing is watched, so there is nothing to save. / finds events.");
        return;
    }
    struct prompt *prompt = app_ask(app, accept_name, "", "Save the set as:");
    if (app->set.name && !app->set.is_preset)
        editor_suggest(&prompt->editor, app->set.name);
}

/* Names what the selection holds that cannot count here. */
static void say_unavailable(struct app *app)
{
    AUTO_FREE(strlist) names = {0};
    vec_each(watch, selection_watches(app->selection)) {
        if ((*watch)->state != STATE_AVAILABLE && !strlist_has(&names, (*watch)->name))
            strlist_add(&names, (*watch)->name);
    }
    char *joined = strlist_join(&names, ", ");
    if (names.count)
        app_say(app, ROLE_WARN, "Kept in the set, but not counting here: %s.", joined);
    free(joined);
}

bool watching_load_set(struct app *app, const char *name)
{
    struct set set = {0};
    struct error err;
    if (!set_load(&set, name, &err) || !session_load_set(app->session, &set, &err)) {
        set_free(&set);
        return app_fail(app, &err);
    }
    if (set.interval_ms && !app->replay)
        session_set_interval(app->session, set.interval_ms);
    set_free(&app->set);
    app->set = set;
    app->set_changed = false;
    app->pane = 0;
    app->changes++;
    say_unavailable(app);
    return true;
}

static bool set_target(struct app *app, const struct target *target)
{
    struct error err;
    const bool had_ended = session_has_ended(app->session);
    if (!session_set_target(app->session, target, &err))
        return app_fail(app, &err);
    app_show(app, VIEW_LIVE);
    if (had_ended)
        app->figures = AS_RATE;
    free(app->followed);
    app->followed = NULL;
    app->changes++;
    return true;
}

bool watching_can_follow(const struct app *app)
{
    return !app->replay && !app->child;
}

void watching_follow(struct app *app, const struct pids *pids, const char *name)
{
    if (!watching_can_follow(app)) {
        app_say(app, ROLE_WARN, "The target cannot change %s.",
                app->replay ? "in a replay" : "while a COMMAND is counted");
        return;
    }
    if (!app->followed) {
        vec_free(&app->home_target.pids);
        target_copy(&app->home_target, session_target(app->session));
    }
    char *label = mem_strdup(name);
    const struct target target = {.kind = pids->count ? TARGET_PROCESSES : TARGET_CGROUP,
                                  .pids = {pids->items, pids->count, 0},
                                  .cgroup = pids->count ? NULL : label};
    if (set_target(app, &target))
        app->followed = label;
    else
        free(label);
}

void watching_unfollow(struct app *app)
{
    if (app->followed)
        set_target(app, &app->home_target);
}
