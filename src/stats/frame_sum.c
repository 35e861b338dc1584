#include "stats/frame_sum.h"

#include "base/text.h"

struct summed_column {
    bool is_level;
    bool lacks_tasks; /* in some frame */
    VEC(uint64_t) task_counts;
};

static bool is_level(uint32_t counter, const struct watch_list *watches)
{
    vec_each(watch, watches) {
        for (size_t input = 0; (*watch)->counters && input < (*watch)->inputs.count; input++) {
            if ((*watch)->counters[input] == counter)
                return (*watch)->inputs.items[input].is_level;
        }
    }
    return false;
}

static void add_reading(struct reading *sum, const struct reading *next)
{
    if (state_adds_nothing(next->state, sum->state))
        return;
    const enum state state = state_of_sum(sum->state, next->state);
    const bool is_first = state_adds_nothing(sum->state, next->state);
    if (is_first || (state_has_value(next->state) && !state_has_value(sum->state))) {
        *sum = *next;
    } else if (state_has_value(next->state)) {
        sum->count += next->count;
        sum->enabled_ns += next->enabled_ns;
        sum->running_ns += next->running_ns;
        sum->lost_attribution |= next->lost_attribution;
    }
    sum->state = state;
    sum->counted_share = is_first ? next->counted_share : 0;
}

static bool is_same_task(const struct frame_task *a, const struct frame_task *b)
{
    return a->pid == b->pid && a->birth == b->birth &&
           (!a->cgroup || !b->cgroup || text_equal(a->cgroup, b->cgroup));
}

static size_t task_row(struct frame_sum *sum, const struct frame_task *task)
{
    const uint64_t key = (uint64_t)task->tid << 32 | task->aggr << 2 | task->kind;
    size_t row = 0;
    if (!index_find(&sum->by_task, key, &row) ||
        !is_same_task(&sum->store.tasks.items[row], task)) {
        row = sum->store.tasks.count;
        index_add(&sum->by_task, key, row);
        vec_push(&sum->store.tasks, (struct frame_task){0});
    }
    struct frame_task *kept = &sum->store.tasks.items[row];
    const char *cgroup = kept->cgroup;
    *kept = *task;
    kept->cgroup = !task->cgroup || text_equal(cgroup, task->cgroup)
                       ? cgroup
                       : arena_strdup(&sum->texts, task->cgroup);
    return row;
}

static void add_task_counts(struct frame_sum *sum, struct summed_column *part,
                            const struct column *column)
{
    part->lacks_tasks |= !column->task_counts;
    while (part->task_counts.count < sum->store.tasks.count)
        vec_push(&part->task_counts, 0);
    for (size_t i = 0; column->task_counts && i < sum->task_rows.count; i++)
        part->task_counts.items[sum->task_rows.items[i]] += column->task_counts[i];
}

static void add_column(struct frame_sum *sum, size_t at, const struct column *column)
{
    struct column *total = &sum->store.columns.items[at];
    struct summed_column *part = &sum->parts.items[at];
    total->span_ns += column->span_ns;
    total->mode = column->mode;
    if (!total->reason)
        total->reason = arena_strdup(&sum->texts, column->reason);
    if (!total->unattributed_reason)
        total->unattributed_reason = arena_strdup(&sum->texts, column->unattributed_reason);
    for (size_t aggr = 0; aggr < sum->store.aggr_ids.count; aggr++) {
        if (part->is_level)
            total->readings[aggr] = column->readings[aggr];
        else
            add_reading(&total->readings[aggr], &column->readings[aggr]);
    }
    add_task_counts(sum, part, column);
}

void frame_sum_add(struct frame_sum *sum, const struct frame *frame,
                   const struct watch_list *watches)
{
    struct frame_store *store = &sum->store;
    const struct frame before = store->frame;
    store->frame = *frame;
    store->frame.duration_ns = before.duration_ns + (frame->column_count ? frame->duration_ns : 0);
    store->frame.has_tasks |= before.has_tasks;
    store->aggr_ids.count = sum->task_rows.count = 0;
    for (size_t i = 0; i < frame->aggr_count; i++)
        vec_push(&store->aggr_ids, frame->aggr_ids[i]);
    for (size_t i = 0; i < frame->task_count; i++)
        vec_push(&sum->task_rows, task_row(sum, &frame->tasks[i]));

    for (size_t i = 0; i < frame->column_count; i++) {
        const uint32_t counter = frame->columns[i].counter;
        size_t at = store->columns.count;
        if (!index_find(&sum->by_counter, counter, &at)) {
            index_add(&sum->by_counter, counter, at);
            vec_push(
                &store->columns,
                (struct column){.counter = counter,
                                .readings = mem_array(frame->aggr_count, sizeof(struct reading))});
            vec_push(&sum->parts, (struct summed_column){.is_level = is_level(counter, watches)});
        }
        add_column(sum, at, &frame->columns[i]);
    }
}

struct frame *frame_sum_result(struct frame_sum *sum)
{
    struct frame_store *store = &sum->store;
    for (size_t i = 0; i < store->columns.count; i++) {
        struct summed_column *part = &sum->parts.items[i];
        while (part->task_counts.count <= store->tasks.count)
            vec_push(&part->task_counts, 0);
        store->columns.items[i].task_counts = part->lacks_tasks ? NULL : part->task_counts.items;
    }
    store->frame.aggr_ids = store->aggr_ids.items;
    store->frame.columns = store->columns.items;
    store->frame.column_count = store->columns.count;
    store->frame.tasks = store->tasks.items;
    store->frame.task_count = store->tasks.count;
    return &store->frame;
}

void frame_sum_free(struct frame_sum *sum)
{
    vec_each(column, &sum->store.columns)
        free(column->readings);
    vec_each(part, &sum->parts)
        vec_free(&part->task_counts);
    vec_free(&sum->parts);
    vec_free(&sum->task_rows);
    index_free(&sum->by_counter);
    index_free(&sum->by_task);
    arena_free(&sum->texts);
    frame_store_free(&sum->store);
    *sum = (struct frame_sum){0};
}
