/* Who caused the counts. */
#include "stats/tasks/task_totals.h"
#include "support/unit.h"

static const struct aggr_id cpus[2];

/* Each owner counts as much as its position in the list, plus one. Returns the sum. */
static uint64_t add_frame(struct task_totals *per_task, struct frame_task *owners, size_t count)
{
    struct reading readings[2] = {{.state = STATE_EXACT}, {.state = STATE_EXACT}};
    uint64_t *counts = mem_array(count, sizeof(*counts));
    for (size_t i = 0; i < count; i++)
        readings[owners[i].aggr].count += counts[i] = i + 1;
    struct column column = {
        .counter = 1, .span_ns = 10, .readings = readings, .task_counts = counts};
    task_totals_add(per_task,
                    &(struct frame){10, 10, .aggr_ids = cpus, 2, &column, 1, true, owners, count});
    free(counts);
    return readings[0].count + readings[1].count;
}

static uint64_t row_total(const struct task_totals *per_task, const struct task_row *row,
                          bool latest)
{
    const struct task_column *column = task_totals_find(per_task, 1);
    uint64_t sum = 0;
    for (size_t i = 0; i < row->member_count; i++)
        sum += (latest ? column->latest : column->total).counts[row->members[i]];
    return sum;
}

static uint64_t whole(struct task_totals *per_task, enum tasks_by by, bool latest)
{
    uint64_t sum = 0;
    task_totals_gather(per_task, by, latest);
    vec_each(row, &per_task->rows)
        sum += row_total(per_task, row, latest);
    return sum;
}

static struct frame_task few[] = {
    {TASK_THREAD, 20, 21, 0, "worker", "server", .cgroup = "/a"},
    {TASK_THREAD, 20, 20, 1, "server", "server", .cgroup = "/a"},
    {TASK_THREAD, 10, 10, 1, "shell", "shell", .cgroup = NULL},
    {.kind = TASK_IDLE},
    {.kind = TASK_UNATTRIBUTED, .aggr = 1},
};

static void rows_go_by_process_thread_or_cgroup(void **state)
{
    struct task_totals per_task = {0};
    add_frame(&per_task, few, 5);
    add_frame(&per_task, few, 1);
    assert_int_equal(whole(&per_task, TASKS_BY_THREAD, false), 16);
    assert_int_equal(per_task.rows.count, 5);
    assert_int_equal(whole(&per_task, TASKS_BY_CGROUP, false), 16);
    assert_string_equal(per_task.rows.items[1].entry->cgroup, "/a");
    task_totals_gather(&per_task, TASKS_BY_PROCESS, false);
    static const uint64_t totals[] = {3, 4, 4, 5};
    assert_int_equal(per_task.rows.count, 4);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(row_total(&per_task, &per_task.rows.items[i], false), totals[i]);
    assert_int_equal(whole(&per_task, TASKS_BY_PROCESS, true), 1);
    assert_int_equal(per_task.rows.count, 2);
    task_totals_free(&per_task);
}

static void it_can_keep_to_some_places_and_so_does_its_copy(void **state)
{
    struct task_totals per_task = {0}, copy = {0};
    task_totals_restart(&per_task, (size_t[]){1}, 1);
    add_frame(&per_task, few, 5);
    task_totals_copy(&copy, &per_task);
    task_totals_free(&per_task);
    add_frame(&copy, few, 5);
    assert_int_equal(whole(&copy, TASKS_BY_THREAD, false), 2 * (2 + 3 + 5));
    assert_int_equal(copy.rows.count, 3);
    task_totals_free(&copy);
}

static void add_storm(struct task_totals *per_task, size_t threads, int frames, bool all_named)
{
    struct frame_task *owners = mem_array(threads, sizeof(*owners));
    uint64_t total = 0;
    for (pid_t next = 2; frames > 0; frames--) {
        for (size_t i = 0; i < threads; i++, next++)
            owners[i] = (struct frame_task){TASK_THREAD, next, next, .cgroup = "/storm"};
        const uint64_t latest = add_frame(per_task, owners, threads);
        total += latest;
        assert_in_range(per_task->entries.count, 1, TASK_ENTRY_LIMIT);
        assert_int_equal(whole(per_task, TASKS_BY_CGROUP, true), latest);
        assert_int_equal(task_totals_find(per_task, 1)->latest.counts[0] == 0, all_named);
        assert_int_equal(whole(per_task, TASKS_BY_CGROUP, false), total);
    }
    free(owners);
    task_totals_free(per_task);
}

static void past_the_limit_the_quiet_make_room_and_no_count_is_lost(void **state)
{
    struct task_totals per_task = {0};
    add_storm(&per_task, 3000, 12, true);
    add_storm(&per_task, 9000, 3, true);
    add_storm(&per_task, TASK_ENTRY_LIMIT + 10, 2, false);
}

static void a_frame_without_shares_leaves_the_total_partial(void **state)
{
    struct task_totals per_task = {0};
    add_frame(&per_task, few, 5);
    struct reading readings[2] = {{.state = STATE_EXACT}, {.state = STATE_EXACT}};
    struct column column = {.counter = 1, .readings = readings, .unattributed_reason = "why"};
    task_totals_add(&per_task,
                    &(struct frame){10, 10, .aggr_ids = cpus, 2, &column, 1, true, few, 5});
    assert_int_equal(task_totals_find(&per_task, 1)->latest.whole.state, STATE_NOT_COUNTED);
    assert_string_equal(task_totals_find(&per_task, 1)->unattributed_reason, "why");
    add_frame(&per_task, few, 5);
    assert_int_equal(task_totals_find(&per_task, 1)->total.whole.state, STATE_PARTIAL);
    column.counter = 2;
    task_totals_add(&per_task,
                    &(struct frame){10, 10, .aggr_ids = cpus, 2, &column, 1, true, few, 5});
    assert_null(task_totals_find(&per_task, 1));
    task_totals_free(&per_task);
}

static enum state total_state(struct task_totals *per_task, enum tasks_by by, pid_t tid)
{
    uint32_t gaps = 0;
    task_totals_gather(per_task, by, false);
    vec_each(row, &per_task->rows) {
        if (row->entry->tid == tid)
            return task_totals_share(per_task, task_totals_find(per_task, 1), row, true, &gaps)
                .state;
    }
    return STATE_ABSENT;
}

static void a_frame_without_owners_is_a_gap_wherever_it_comes(void **state)
{
    struct reading readings[2] = {{.state = STATE_EXACT}, {.state = STATE_EXACT}};
    struct column column = {.counter = 1, .readings = readings};
    struct task_totals per_task = {0};
    task_totals_add(&per_task,
                    &(struct frame){10, 10, .aggr_ids = cpus, 2, &column, 1, true, few, 5});
    add_frame(&per_task, few, 5);
    assert_int_equal(total_state(&per_task, TASKS_BY_THREAD, 10), STATE_PARTIAL);
    task_totals_free(&per_task);

    add_frame(&per_task, few, 5);
    assert_int_equal(total_state(&per_task, TASKS_BY_THREAD, 10), STATE_EXACT);
    task_totals_add(&per_task,
                    &(struct frame){10, 10, .aggr_ids = cpus, 2, &column, 1, .has_tasks = false});
    assert_int_equal(whole(&per_task, TASKS_BY_THREAD, true), 0);
    add_frame(&per_task, few, 5);
    assert_int_equal(total_state(&per_task, TASKS_BY_THREAD, 10), STATE_PARTIAL);
    task_totals_free(&per_task);
}

static void a_row_that_lost_an_entry_has_a_partial_total(void **state)
{
    enum {
        THREADS = 3000
    };
    struct task_totals per_task = {0}, copy = {0};
    add_frame(&per_task, few, 5);
    struct frame_task *owners = mem_array(THREADS, sizeof(*owners));
    for (pid_t next = 100; next < 100 + 8 * THREADS;) {
        owners[0] = few[1];
        owners[1] = few[2];
        for (size_t i = 2; i < THREADS; i++, next++)
            owners[i] = (struct frame_task){TASK_THREAD, next, next, .cgroup = "/storm"};
        add_frame(&per_task, owners, THREADS);
    }
    free(owners);
    task_totals_copy(&copy, &per_task);
    task_totals_free(&per_task);

    /* Thread 21 of process 20 has been quiet, and its counts have become unattributed. */
    assert_int_equal(total_state(&copy, TASKS_BY_THREAD, 21), STATE_ABSENT);
    assert_int_equal(total_state(&copy, TASKS_BY_THREAD, 20), STATE_EXACT);
    assert_int_equal(total_state(&copy, TASKS_BY_PROCESS, 20), STATE_PARTIAL);
    assert_int_equal(total_state(&copy, TASKS_BY_CGROUP, 20), STATE_PARTIAL);
    assert_int_equal(total_state(&copy, TASKS_BY_PROCESS, 10), STATE_EXACT);
    add_frame(&copy, few, 1);
    assert_int_equal(total_state(&copy, TASKS_BY_THREAD, 21), STATE_PARTIAL);
    task_totals_free(&copy);
}

static void tasks_that_had_one_id_have_a_row_each(void **state)
{
    struct frame_task tasks[] = {
        {TASK_THREAD, 10, 10, 0, "new", "new", .birth = 7, .process_birth = 7},
        {TASK_THREAD, 10, 10, 0, "old", "old", .birth = 0},
        {TASK_THREAD, 10, 11, 0, "first", "new", .birth = 8, .process_birth = 7},
        {TASK_THREAD, 10, 11, 0, "second", "new", .birth = 9, .process_birth = 7},
    };
    struct task_totals per_task = {0}, copy = {0};
    add_frame(&per_task, tasks, 4);
    task_totals_copy(&copy, &per_task);
    /* The source has forgotten when it was born. */
    add_frame(&copy, &(struct frame_task){TASK_THREAD, 10, 10, 0, "new", "new", .birth = 0}, 1);

    task_totals_gather(&copy, TASKS_BY_PROCESS, false);
    assert_int_equal(copy.rows.count, 3);
    assert_int_equal(row_total(&copy, &copy.rows.items[0], false), 2);
    assert_int_equal(row_total(&copy, &copy.rows.items[1], false), 1 + 3 + 4 + 1);
    task_totals_gather(&copy, TASKS_BY_THREAD, false);
    assert_int_equal(copy.rows.count, 5);
    task_totals_free(&copy);
    task_totals_free(&per_task);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_go_by_process_thread_or_cgroup),
        cmocka_unit_test(it_can_keep_to_some_places_and_so_does_its_copy),
        cmocka_unit_test(past_the_limit_the_quiet_make_room_and_no_count_is_lost),
        cmocka_unit_test(a_frame_without_shares_leaves_the_total_partial),
        cmocka_unit_test(a_frame_without_owners_is_a_gap_wherever_it_comes),
        cmocka_unit_test(tasks_that_had_one_id_have_a_row_each),
        cmocka_unit_test(a_row_that_lost_an_entry_has_a_partial_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
