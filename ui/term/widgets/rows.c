#include "term/widgets/rows.h"

#include <math.h>
#include <stdio.h>

#include "base/files/file.h"
#include "base/text.h"
#include "term/widgets/window.h"

/* Processes are ranked over a few frames, so that their rows do not swap on every tick. */
enum {
    RANKED_FRAMES = 5
};

bool rows_can_be_processes(const struct app *app)
{
    return results_shown_history(app->results)->aggr_ids[0].kind == AGGR_PROCESS;
}

bool rows_are_processes(const struct app *app, const struct watch *watch)
{
    return rows_can_be_processes(app) && !watch_reads_accounts(watch);
}

struct pane_row rows_read(const struct app *app, const struct evaluator *evaluator,
                          const struct aggr_group *group)
{
    const struct value value = app_value(app, evaluator, group);
    return (struct pane_row){
        .group = group,
        .value = value,
        .standing = results_judge(app->results, evaluator, group, value, app->figures == AS_TOTAL),
        .number = units_number(evaluator->watch, value, app->figures),
    };
}

double rows_scale(const struct watch *watch, double peak)
{
    const bool is_share_of_cpu = watch_reads_accounts(watch) && units_are_percent(watch);
    return is_share_of_cpu ? fmax(peak, 100) : fmax(peak, 0);
}

static bool has_row(const struct app *app, bool of_processes, const struct pmu *core_type,
                    const struct aggr_group *group)
{
    const enum aggr_kind kind = group_kind(group);
    if (kind == AGGR_PROCESS || of_processes)
        return kind == AGGR_PROCESS && of_processes && group->aggr.id != 0;
    if (!core_type || group->aggr.kind != AGGR_CPU)
        return true;
    for (size_t i = 0; i < group->member_count; i++) {
        if (cpuset_has(&core_type->cpus,
                       results_shown_history(app->results)->aggr_ids[group->members[i]].id))
            return true;
    }
    return false;
}

static const struct pmu *core_type_of(const struct app *app, const struct watch *watch)
{
    return watch->core_type ? machine_find_pmu(app->machine, watch->core_type) : NULL;
}

int rows_count(const struct app *app, const struct watch *watch)
{
    const struct pmu *core_type = core_type_of(app, watch);
    const struct grouping *groups = results_rows(app->results, watch, app->by);
    if (watch_is_uncore(watch) && watch_finest_rows(watch) == BY_AGGR_ID &&
        groups->items[0].by <= BY_CORE)
        return (int)watch->inputs.items[0].units;
    const bool of_processes = rows_are_processes(app, watch);
    int count = 0;
    vec_each(group, groups)
        count += has_row(app, of_processes, core_type, group);
    return count;
}

static double recent_activity(const struct app *app, const struct evaluator *evaluator,
                              const struct pane_row *row)
{
    /* A pane has room for few processes, and an idle one's ratio can be anything. */
    if (row->standing == STANDING_ALARM || row->standing == STANDING_IDLE)
        return row->standing == STANDING_ALARM ? INFINITY : 0;
    if (app->figures == AS_TOTAL)
        return row->number;
    double sum = 0;
    for (uint64_t age = 0; age < RANKED_FRAMES; age++) {
        const struct value value =
            evaluator_read(evaluator, row->group, results_shown_frame(app->results) - age);
        sum += state_has_value(value.state) ? value.number : 0;
    }
    return sum;
}

static double rank_of(const struct app *app, const struct evaluator *evaluator,
                      const struct pane_row *row)
{
    double rank = 0;
    if (app->order != ORDER_NUMBER)
        rank = app->order == ORDER_HIGHEST ? -row->number : row->number;
    else if (rows_are_processes(app, evaluator->watch) != (group_kind(row->group) == AGGR_PROCESS))
        rank = INFINITY;
    else if (group_kind(row->group) == AGGR_PROCESS)
        rank = -recent_activity(app, evaluator, row);
    return isnan(rank) ? INFINITY : rank;
}

void rows_collect(struct pane_rows *rows, const struct app *app, const struct evaluator *evaluator,
                  enum row_choice choice)
{
    const bool every = choice == ROWS_OF_ANY_WATCH;
    const struct grouping *groups = every ? results_grouping(app->results, app->by)
                                          : results_rows(app->results, evaluator->watch, app->by);
    const struct pmu *core_type = every ? NULL : core_type_of(app, evaluator->watch);
    const bool has_begun =
        app_value(app, evaluator, results_all(app->results)).state != STATE_ABSENT;
    const bool of_processes = rows_are_processes(app, evaluator->watch);
    vec_reserve(rows, groups->count);
    rows->count = 0;
    vec_each(group, groups) {
        const bool is_process = group_kind(group) == AGGR_PROCESS;
        if (!has_row(app, every ? is_process : of_processes, core_type, group))
            continue;
        struct pane_row row = rows_read(app, evaluator, group);
        row.rank = rank_of(app, evaluator, &row);
        if (row.value.state != STATE_ABSENT || !has_begun || every)
            *vec_add(rows) = row;
    }
    rows_sort(rows);
}

double rows_read_traces(struct pane_rows *rows, size_t first, size_t end, const struct app *app,
                        const struct evaluator *evaluator, int frames)
{
    double peak = 0;
    vec_reserve(&rows->traces, end - first);
    for (size_t i = first; i < end; i++) {
        struct trace *trace = &rows->traces.items[i - first];
        trace_read(trace, app, evaluator, rows->items[i].group, frames);
        peak = fmax(peak, trace_peak(trace));
    }
    return peak;
}

void rows_free(struct pane_rows *rows)
{
    vec_free(&rows->traces);
    vec_free(rows);
}

static bool comes_before(const struct pane_row *a, const struct pane_row *b)
{
    return a->rank < b->rank || (!(a->rank > b->rank) && a->group < b->group);
}

/* Shell's sort, as a redraw must allocate nothing. sort_in_place() would make that of a sorted
 * table of 256 CPUs 5% dearer. */
void rows_sort(struct pane_rows *rows)
{
    static const size_t gaps[] = {1750, 701, 301, 132, 57, 23, 10, 4, 1};
    for (const size_t *gap = gaps; gap < gaps + COUNT_OF(gaps); gap++) {
        for (size_t i = *gap; i < rows->count; i++) {
            const struct pane_row moved = rows->items[i];
            size_t at = i;
            for (; at >= *gap && comes_before(&moved, &rows->items[at - *gap]); at -= *gap)
                rows->items[at] = rows->items[at - *gap];
            rows->items[at] = moved;
        }
    }
}

int rows_core_type(const struct app *app, const struct aggr_group *group, const char **tag)
{
    const struct machine *machine = app->machine;
    const enum aggr_kind kind = group_kind(group);
    const bool is_one_type =
        group->aggr.kind == AGGR_CPU && (kind == AGGR_CPU || kind == AGGR_CORE);
    *tag = "";
    for (size_t i = 0; is_one_type && machine->core_pmu_count > 1 && i < machine->core_pmu_count;
         i++) {
        const struct pmu *pmu = machine_core_pmu(machine, i);
        if (cpuset_has(&pmu->cpus, group->aggr.id)) {
            *tag = figure_core_type(pmu->name);
            return text_equal(*tag, "P") ? 0 : (int)i + 1;
        }
    }
    return 0;
}

/* Where the whole path does not fit, its last part says most. */
static void name_cgroup(char out[static ROW_LABEL_SIZE], const char *path)
{
    text_copy(out, ROW_LABEL_SIZE, strlen(path) < ROW_LABEL_SIZE ? path : file_base_name(path));
}

const char *rows_label(char out[static ROW_LABEL_SIZE], const struct app *app,
                       const struct aggr_group *group)
{
    const char *tag = NULL, *label = group->label;
    rows_core_type(app, group, &tag);
    if (group_kind(group) == AGGR_CORE && results_grouping(app->results, BY_SOCKET)->count == 1)
        label = strchr(label, '-') + 1;
    if (group_kind(group) == AGGR_CGROUP)
        name_cgroup(out, target_cgroup_path(session_target(app->session), group->aggr.id));
    else if (group_kind(group) == AGGR_PROCESS && group->aggr.id > 0)
        snprintf(out, ROW_LABEL_SIZE, "%.15s %d", group->aggr.comm, group->aggr.id);
    else
        snprintf(out, ROW_LABEL_SIZE, "%s%s%.6s", label, *tag ? " " : "", tag);
    return out;
}

int rows_label_width(const struct pane_rows *rows, const struct app *app)
{
    char label[ROW_LABEL_SIZE];
    int width = columns_of("all");
    vec_each(row, rows)
        width = max_int(width, columns_of(rows_label(label, app, row->group)));
    return width;
}
