#include "term/views/row_actions.h"

#include "term/app/watching.h"
#include "term/widgets/pane.h"

/* Clusters, caches and dies are left out where they are only the cores or the sockets again. */
static bool is_worth_showing(struct app *app, enum group_by by)
{
    if (by == BY_INSTANCE)
        return session_set_instance_rows(app->session, true);
    if (!results_offer(app->results, by))
        return false;
    const size_t count = results_grouping(app->results, by)->count;
    return !grouping_needs_machine(by) ||
           (count != results_grouping(app->results, BY_CORE)->count &&
            count != results_grouping(app->results, BY_SOCKET)->count);
}

static void next_grouping(struct app *app)
{
    const enum group_by before = app->by;
    do {
        app->by = app->by == BY_INSTANCE ? BY_AGGR_ID : app->by + 1;
    } while (!is_worth_showing(app, app->by));
    if (app->by != BY_INSTANCE)
        session_set_instance_rows(app->session, false);
    if (app->by == before)
        app_say(app, ROLE_WARN, "These counts are not taken by CPU, so they cannot be grouped.");
}

bool row_actions_act(struct app *app, enum action action)
{
    const struct watch *watch = pane_watch(app, app->pane);
    switch (action) {
    case DO_GROUP:
        next_grouping(app);
        return true;
    case DO_SORT_ON:
    case DO_SORT_BACK:
        app->order = (app->order + (action == DO_SORT_ON ? 1 : ORDER_COUNT - 1)) % ORDER_COUNT;
        return true;
    case DO_TOGGLE:
        if (watch)
            watching_remove(app, watch);
        else if (pane_count(app))
            watching_remove_unavailable(app);
        app_show(app, VIEW_LIVE);
        return true;
    default:
        return false;
    }
}

bool row_actions_offer(const struct app *app, enum action action)
{
    const struct watch *watch = pane_watch(app, app->pane);
    const bool has_rows = watch && app_has_numbers(app);
    switch (action) {
    case DO_GROUP:
        return has_rows && results_grouping(app->results, BY_SOCKET)->count > 0;
    case DO_SORT_ON:
        return has_rows && rows_count(app, watch) > 1;
    case DO_TOGGLE:
        return pane_count(app) > 0;
    default:
        return true;
    }
}
