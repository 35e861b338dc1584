#include "term/widgets/shares.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"

enum {
    LINGERING_FRAMES = 10
};

static struct share_row name_row(const struct task_entry *entry, enum tasks_by by)
{
    struct share_row row = {.kind = entry->kind};
    const char *name = entry->kind == TASK_IDLE ? "idle" : "unattributed";
    if (entry->kind == TASK_THREAD && by == TASKS_BY_CGROUP) {
        name = entry->cgroup ? entry->cgroup : "";
    } else if (entry->kind == TASK_THREAD) {
        row.pid = entry->pid;
        row.id = by == TASKS_BY_THREAD ? entry->tid : entry->pid;
        name = by == TASKS_BY_THREAD ? entry->comm : entry->process_comm;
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
                       const struct task_row *task)
{
    row->first_value = shares->values.count;
    vec_each(watch, &app->selection->watches) {
        if ((*watch)->state != STATE_AVAILABLE)
            continue;
        struct evaluator evaluator;
        app_bind(app, &evaluator, *watch);
        *vec_add(&shares->values) = evaluator_share(&evaluator, results_shown_tasks(app->results),
                                                    task, app->figures == AS_TOTAL);
    }
}

void shares_build(struct shares *shares, const struct app *app, enum tasks_by by,
                  const char *filter)
{
    struct task_totals *per_task = results_shown_tasks(app->results);
    task_totals_gather(per_task, by, false);
    shares->rows.count = shares->values.count = 0;
    add_values(shares, app, &shares->total,
               &(struct task_row){.members = per_task->order.items,
                                  .member_count = per_task->order.count});
    shares->columns = shares->values.count;
    vec_each(task, &per_task->rows) {
        struct share_row row = name_row(task->entry, by);
        const bool is_recent = task->entry->last_frame + LINGERING_FRAMES > per_task->frame_count;
        if ((is_recent || app->figures == AS_TOTAL || row.kind != TASK_THREAD) &&
            passes(&row, filter)) {
            add_values(shares, app, &row, task);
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
