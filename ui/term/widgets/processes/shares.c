#include "term/widgets/processes/shares.h"

#include <math.h>

#include "base/text.h"
#include "proc/cgroup_label.h"
#include "term/widgets/pane.h"

enum {
    LINGERING_FRAMES = 10
};

/* One building of the rows. */
struct build {
    struct shares *shares;
    const struct app *app;
    const struct task_totals *per_task;
    const char *filter;
    pid_t filter_id; /* where the filter is some task's id; else 0 */
};

static const struct task_entry *member_of(const struct build *build, const struct task_row *task,
                                          size_t index)
{
    return &build->per_task->entries.items[task->members[index]];
}

static bool is_shown(const struct build *build, const struct task_entry *entry)
{
    return build->app->figures == AS_TOTAL || entry->kind != TASK_THREAD ||
           entry->last_frame + LINGERING_FRAMES > build->per_task->frame_count;
}

/* A picture that was frozen before an exec must not get the new program's arguments. */
static const struct process *find_process(const struct app *app, pid_t pid, uint32_t birth,
                                          const char *name)
{
    const struct process *process = process_table_find(results_processes(app->results), pid, birth);
    return process && (app->replay || text_equal(process->comm, name)) ? process : NULL;
}

static const struct process *process_of(const struct build *build, const struct task_entry *entry)
{
    return find_process(build->app, entry->pid, entry->process_birth, entry->process_comm);
}

const char *shares_command(const struct app *app, const struct share_row *row)
{
    const struct process *process =
        row->pid ? find_process(app, row->pid, row->process_birth, row->process_name) : NULL;
    return process ? process->command : NULL;
}

static pid_t id_in_filter(const struct build *build)
{
    char *end = NULL;
    const long id = strtol(build->filter, &end, 10);
    for (size_t i = 0; id > 0 && !*end && i < build->per_task->entries.count; i++) {
        const struct task_entry *entry = &build->per_task->entries.items[i];
        if ((entry->pid == id || entry->tid == id) && is_shown(build, entry))
            return (pid_t)id;
    }
    return 0;
}

static bool entry_passes(const struct build *build, const struct task_entry *entry)
{
    if (build->filter_id)
        return entry->pid == build->filter_id || entry->tid == build->filter_id;
    const bool by_thread = build->shares->by == TASKS_BY_THREAD;
    const struct process *process = process_of(build, entry);
    char label[CGROUP_LABEL_SIZE];
    const char *const texts[] = {
        entry->process_comm,
        by_thread ? entry->comm : NULL,
        process ? process->user : NULL,
        process ? process->command : NULL,
        entry->cgroup,
        entry->cgroup ? cgroup_label(label, entry->cgroup) : NULL,
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (texts[i] && strcasestr(texts[i], build->filter))
            return true;
    }
    return text_starts_with(TEXT_OF("%d", (int)entry->pid), build->filter) ||
           (by_thread && text_starts_with(TEXT_OF("%d", (int)entry->tid), build->filter));
}

static const char *name_of_kind(enum task_kind kind)
{
    return kind == TASK_IDLE ? "idle" : "unattributed";
}

static bool passes(const struct build *build, const struct task_row *task)
{
    if (!build->filter[0])
        return true;
    if (task->entry->kind != TASK_THREAD)
        return strcasestr(name_of_kind(task->entry->kind), build->filter);
    for (size_t i = 0; i < task->member_count; i++) {
        const struct task_entry *entry = member_of(build, task, i);
        if (is_shown(build, entry) && entry_passes(build, entry))
            return true;
    }
    return false;
}

static bool same_process(const struct task_entry *a, const struct task_entry *b)
{
    return a && a->pid == b->pid && a->process_birth == b->process_birth;
}

/* What the processes of a row have in common. */
struct in_common {
    bool is_several;
    size_t running;
    const char *user, *cgroup; /* NULL when not known */
};

static struct in_common find_in_common(const struct build *build, const struct task_row *task)
{
    struct in_common common = {.cgroup = task->entry->cgroup};
    const struct task_entry *counted = NULL;
    for (size_t i = 0; i < task->member_count; i++) {
        const struct task_entry *entry = member_of(build, task, i);
        if (!is_shown(build, entry))
            continue;
        const struct process *process = process_of(build, entry);
        if (process && process->user)
            common.user = !common.user || text_equal(common.user, process->user) ? process->user
                                                                                 : "(several)";
        if (!same_process(task->entry, entry)) {
            common.is_several = true;
            if (entry->cgroup && !text_equal(entry->cgroup, common.cgroup))
                common.cgroup = NULL;
        }
        if (build->app->figures == AS_TOTAL || entry->last_frame == build->per_task->frame_count) {
            common.running += !same_process(counted, entry);
            counted = entry;
        }
    }
    return common;
}

static void name_row(const struct build *build, const struct task_row *task, struct share_row *row)
{
    struct shares *shares = build->shares;
    const struct task_entry *entry = task->entry;
    row->kind = entry->kind;
    if (entry->kind != TASK_THREAD) {
        text_copy(row->name, sizeof(row->name), name_of_kind(entry->kind));
        return;
    }
    const struct in_common common = find_in_common(build, task);
    text_copy(row->user, sizeof(row->user), common.user ? common.user : "");
    if (common.cgroup) {
        row->cgroup_at = shares->cgroups.length;
        strbuf_add_bytes(&shares->cgroups, common.cgroup, strlen(common.cgroup) + 1);
        shares->has_cgroups |= strlen(common.cgroup) > 1;
    }
    row->process_count = common.running;
    if (shares->by == TASKS_BY_CGROUP)
        return;
    const bool by_thread = shares->by == TASKS_BY_THREAD;
    memcpy(row->process_name, entry->process_comm, COMM_SIZE);
    memcpy(row->name, by_thread ? entry->comm : entry->process_comm, COMM_SIZE);
    if (common.is_several)
        return;
    row->pid = entry->pid;
    row->process_birth = entry->process_birth;
    row->id = by_thread ? entry->tid : entry->pid;
    row->birth = by_thread ? entry->birth : entry->process_birth;
}

/* CPU time has a column of its own, and the kernel's accounts have no tasks. */
static bool has_column(const struct watch *watch)
{
    return watch->state == STATE_AVAILABLE && !watch_reads_accounts(watch) &&
           !(watch_is_count(watch) && watch->inputs.items[0].is_clock);
}

static void add_value(const struct build *build, const struct watch *watch,
                      const struct task_row *task)
{
    struct value *value = vec_add(&build->shares->values);
    if (!watch || watch->state != STATE_AVAILABLE)
        return;
    struct evaluator evaluator;
    results_bind(build->app->results, &evaluator, watch);
    *value = evaluator_share(&evaluator, build->per_task, task, build->app->figures == AS_TOTAL);
}

static void add_values(const struct build *build, const struct task_row *task,
                       struct share_row *row)
{
    row->first_value = build->shares->values.count;
    add_value(build, results_cpu_time(build->app->results), task);
    vec_each(watch, selection_watches(build->app->selection)) {
        if (has_column(*watch))
            add_value(build, *watch, task);
    }
}

const struct watch *shares_watch(const struct shares *shares, const struct app *app, int column)
{
    if (column < COLUMN_CPU || column >= shares_name_column(shares))
        return NULL;
    return column == COLUMN_CPU ? results_cpu_time(app->results)
                                : pane_watch(app, shares->panes.items[column - COLUMN_FIRST_WATCH]);
}

int shares_column_of(const struct app *app, int pane)
{
    if (!pane_watch(app, pane) || !has_column(pane_watch(app, pane)))
        return COLUMN_CPU;
    int column = COLUMN_FIRST_WATCH;
    for (int before = 0; before < pane; before++)
        column += has_column(pane_watch(app, before));
    return column;
}

static void empty(struct shares *shares, const struct app *app)
{
    shares->rows.count = shares->values.count = shares->panes.count = 0;
    shares->has_cgroups = false;
    strbuf_truncate(&shares->cgroups, 0);
    strbuf_add_char(&shares->cgroups, '\0'); /* for the rows that have none */
    int pane = 0;
    vec_each(watch, selection_watches(app->selection)) {
        if (has_column(*watch))
            vec_push(&shares->panes, pane);
        pane += (*watch)->state == STATE_AVAILABLE;
    }
}

void shares_build(struct shares *shares, const struct app *app, enum tasks_by by,
                  const char *filter)
{
    struct task_totals *per_task = results_shown_tasks(app->results);
    task_totals_gather(per_task, by, false);
    shares->by = by;
    empty(shares, app);
    struct build build = {shares, app, per_task, filter, 0};
    build.filter_id = id_in_filter(&build);
    add_values(
        &build,
        &(struct task_row){.members = per_task->order.items, .member_count = per_task->order.count},
        &shares->total);
    vec_each(task, &per_task->rows) {
        if (!is_shown(&build, task->entry) || !passes(&build, task))
            continue;
        struct share_row *row = vec_add(&shares->rows);
        name_row(&build, task, row);
        add_values(&build, task, row);
    }
}

struct value shares_value(const struct shares *shares, const struct share_row *row, int column)
{
    if (column < COLUMN_CPU || column >= shares_name_column(shares))
        return (struct value){0};
    return shares->values.items[row->first_value + (size_t)(column - COLUMN_CPU)];
}

const char *shares_cgroup(const struct shares *shares, const struct share_row *row)
{
    return strbuf_text(&shares->cgroups) + row->cgroup_at;
}

/* A pid that has passed on to another process has a later birth, or else another name. */
static bool still_runs(const struct task_totals *per_task, const struct task_entry *entry,
                       bool by_name)
{
    size_t latest = entry->process_birth;
    index_find(&per_task->births, (uint64_t)entry->pid, &latest);
    char comm[COMM_SIZE];
    return latest == entry->process_birth &&
           (!by_name || (proc_comm(entry->pid, comm) && text_equal(comm, entry->process_comm))) &&
           !proc_has_ended(entry->pid);
}

void shares_list_running(const struct app *app, const struct share_row *row, struct pids *pids)
{
    const struct task_totals *per_task = results_shown_tasks(app->results);
    vec_each(entry, &per_task->entries) {
        const bool belongs =
            row->pid ? entry->pid == row->pid && entry->process_birth == row->process_birth
                     : text_equal(entry->process_comm, row->process_name);
        if (entry->kind == TASK_THREAD && belongs && !pids_have(pids, entry->pid) &&
            still_runs(per_task, entry, !row->pid))
            vec_push(pids, entry->pid);
    }
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct shares *shares = context;
    const struct share_row *a = left, *b = right;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (shares->sorted_by == COLUMN_USER && !text_equal(a->user, b->user))
        return a->user[0] && b->user[0] ? strcmp(a->user, b->user) : !a->user[0] - !b->user[0];
    if (a->rank < b->rank || a->rank > b->rank)
        return a->rank < b->rank ? -1 : 1;
    int order = strcasecmp(a->name, b->name);
    order = order ? order : (a->id > b->id) - (a->id < b->id);
    return order ? order : strcmp(shares_cgroup(shares, a), shares_cgroup(shares, b));
}

/* Rows of several processes have no id, and come before the others, the largest first. */
static double rank_of(const struct shares *shares, const struct share_row *row, int column)
{
    if (column == COLUMN_ID)
        return row->id ? row->id : -(double)row->process_count;
    const struct value value =
        shares_value(shares, row, column == COLUMN_USER ? COLUMN_CPU : column);
    return state_has_value(value.state) ? -value.number : INFINITY;
}

void shares_sort(struct shares *shares, int column)
{
    shares->sorted_by = column;
    vec_each(row, &shares->rows)
        row->rank = rank_of(shares, row, column);
    if (shares->rows.count)
        qsort_r(shares->rows.items, shares->rows.count, sizeof(struct share_row), compare_rows,
                shares);
}

void shares_free(struct shares *shares)
{
    vec_free(&shares->rows);
    vec_free(&shares->panes);
    vec_free(&shares->values);
    strbuf_free(&shares->cgroups);
}
