#include "term/widgets/shares.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"

enum {
    LINGERING_FRAMES = 10
};

static struct share_row name_row(const struct account *account, enum ledger_by by)
{
    struct share_row row = {.kind = account->kind};
    const char *name = account->kind == TASK_IDLE ? "idle" : "unattributed";
    if (account->kind == TASK_THREAD && by == LEDGER_BY_CGROUP) {
        name = account->cgroup ? account->cgroup : "";
    } else if (account->kind == TASK_THREAD) {
        row.pid = account->pid;
        row.id = by == LEDGER_BY_THREAD ? account->tid : account->pid;
        name = by == LEDGER_BY_THREAD ? account->comm : account->process_comm;
    }
    text_copy(row.name, sizeof(row.name), name);
    return row;
}

static bool passes(const struct share_row *row, const char *filter)
{
    char number[FIGURE_SIZE];
    snprintf(number, sizeof(number), "%d", (int)row->id);
    return strcasestr(row->name, filter) || (row->id && text_starts_with(number, filter));
}

static void add_values(struct shares *shares, const struct app *app, struct share_row *row,
                       const struct ledger_row *owner)
{
    struct monitor *monitor = app->monitor;
    row->first_value = shares->values.count;
    vec_each(watch, &monitor->selection.watches) {
        if ((*watch)->state != STATE_AVAILABLE)
            continue;
        struct gauge gauge;
        app_bind(app, &gauge, *watch);
        *vec_add(&shares->values) =
            gauge_share(&gauge, monitor_shown_ledger(monitor), owner, app->figures == AS_TOTAL);
    }
}

void shares_build(struct shares *shares, const struct app *app, enum ledger_by by,
                  const char *filter)
{
    struct ledger *ledger = monitor_shown_ledger(app->monitor);
    ledger_gather(ledger, by, false);
    shares->rows.count = shares->values.count = 0;
    add_values(
        shares, app, &shares->total,
        &(struct ledger_row){.members = ledger->order.items, .member_count = ledger->order.count});
    shares->columns = shares->values.count;
    vec_each(owner, &ledger->rows) {
        struct share_row row = name_row(owner->account, by);
        const bool is_recent = owner->account->last_frame + LINGERING_FRAMES > ledger->frame_count;
        if ((is_recent || app->figures == AS_TOTAL || row.kind != TASK_THREAD) &&
            passes(&row, filter)) {
            add_values(shares, app, &row, owner);
            *vec_add(&shares->rows) = row;
        }
    }
}

struct value shares_value(const struct shares *shares, const struct share_row *row, int column)
{
    if (column < 0 || (size_t)column >= shares->columns)
        return (struct value){0};
    return shares->values.items[row->first_value + (size_t)column];
}

static int compare_rows(const void *left, const void *right)
{
    const struct share_row *a = left, *b = right;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->rank < b->rank || a->rank > b->rank)
        return a->rank < b->rank ? -1 : 1;
    const int by_name = strcasecmp(a->name, b->name);
    return by_name ? by_name : (a->id > b->id) - (a->id < b->id);
}

void shares_sort(struct shares *shares, int column)
{
    vec_each(row, &shares->rows) {
        const struct value value = shares_value(shares, row, column);
        row->rank = state_has_value(value.state) ? -value.number : INFINITY;
        if (column == SORT_BY_NUMBER)
            row->rank = row->id;
    }
    vec_sort(&shares->rows, compare_rows);
}

void shares_free(struct shares *shares)
{
    vec_free(&shares->rows);
    vec_free(&shares->values);
}
