/* Samples, their sums, and the history that keeps them. */
#include "stats/history.h"
#include "support/unit.h"

static struct scaled_count scaled_of(uint64_t count, uint64_t enabled_ns, uint64_t running_ns)
{
    return scale_reading(
        &(struct reading){count, enabled_ns, running_ns, STATE_EXACT, .is_scaled = false});
}

static void a_reading_is_scaled_and_marked(void **state)
{
    assert_int_equal(scaled_of(5, 0, 0).state, STATE_EXACT);
    assert_int_equal(scaled_of(0, 100, 0).state, STATE_NOT_COUNTED);
    const struct scaled_count estimate = scaled_of(5, 100, 25);
    assert_int_equal(estimate.state, STATE_ESTIMATED);
    assert_near(estimate.value, 20);
    assert_near(estimate.coverage, 0.25);
    assert_near(scale_reading(&(struct reading){5, 100, 25, STATE_EXACT, .is_scaled = true}).value,
                5);
    assert_near(scale_reading(&(struct reading){5, 1, 1, STATE_OFFLINE, .is_scaled = false}).value,
                0);
}

static void a_sum_is_as_weak_as_its_weakest_part(void **state)
{
    static const enum state cases[][3] = {
        {STATE_ABSENT, STATE_ABSENT, STATE_ABSENT},
        {STATE_EXACT, STATE_ABSENT, STATE_EXACT},
        {STATE_EXACT, STATE_OFFLINE, STATE_EXACT},
        {STATE_EXACT, STATE_ESTIMATED, STATE_ESTIMATED},
        {STATE_ESTIMATED, STATE_NOT_COUNTED, STATE_PARTIAL},
        {STATE_EXACT, STATE_PARTIAL, STATE_PARTIAL},
        {STATE_PARTIAL, STATE_SUSPECT, STATE_SUSPECT},
        {STATE_ABSENT, STATE_OFFLINE, STATE_OFFLINE},
        {STATE_OFFLINE, STATE_NO_PERMISSION, STATE_NO_PERMISSION},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct sum sum = {0};
        sum_add(&sum, (struct scaled_count){.state = cases[i][0]});
        sum_add(&sum, (struct scaled_count){.state = cases[i][1]});
        assert_int_equal(sum_result(&sum).state, cases[i][2]);
        sum_remove(&sum, (struct scaled_count){.state = cases[i][1]});
        assert_int_equal(sum_result(&sum).state, cases[i][0]);
    }
}

/* 256 CPUs pass 2^32 readings within a year of seconds. */
static void a_sum_of_years_keeps_its_state(void **state)
{
    struct sum sum = {0};
    sum_add(&sum, scaled_of(1, 1, 1));
    for (int i = 0; i < 34; i++) {
        const struct sum twin = sum;
        sum_merge(&sum, &twin, 1);
    }
    assert_int_equal(sum_result(&sum).state, STATE_EXACT);
    assert_near(sum_result(&sum).coverage, 1);
}

static struct aggr_id processes[] = {{.kind = AGGR_PROCESS, .id = 7},
                                     {.kind = AGGR_PROCESS, .id = 8}};

static void add_frame(struct history *history, uint32_t counter, uint64_t count, const char *reason)
{
    struct reading readings[] = {{count, 1, 1, STATE_EXACT, .is_scaled = false},
                                 {2 * count, 1, 1, STATE_EXACT, .is_scaled = false}};
    struct column column = {
        .counter = counter, .span_ns = 10, .reason = reason, .readings = readings};
    history_add(history, &(struct frame){10 * (history->frame_count + 1), 10, .aggr_ids = processes,
                                         2, &column, .column_count = 1});
}

static double value_at(const struct history *history, uint32_t counter, uint64_t frame, size_t aggr)
{
    return series_counts(history, history_find(history, counter),
                         history_slot(history, frame))[aggr]
        .value;
}

static void old_frames_leave_but_stay_in_the_totals(void **state)
{
    struct history history, copy;
    history_init(&history, processes, 2, 3);
    history_keep(&history, 5);
    for (uint64_t count = 1; count <= 10; count++)
        add_frame(&history, 5, count, "why");
    history_copy(&copy, &history);
    history_zero(&history);
    add_frame(&history, 5, 100, NULL);
    assert_near(history_find(&history, 5)->totals[2].value, 300);
    assert_null(history_find(&history, 5)->reason);
    history_free(&history);

    assert_int_equal(history_oldest(&copy), 7);
    assert_int_equal(history_moment(&copy, 7)->time_ns, 80);
    assert_near(value_at(&copy, 5, 7, 2), 24);
    assert_near(history_find(&copy, 5)->totals[0].value, 55);
    assert_string_equal(history_find(&copy, 5)->reason, "why");
    history_free(&copy);
}

static void counters_come_and_go_in_any_order(void **state)
{
    struct history history;
    history_init(&history, processes, 2, 1);
    for (uint32_t i = 1; i < 11; i++)
        history_keep(&history, i * 7 % 11);
    add_frame(&history, 4, 9, NULL);
    history_keep(&history, 4);
    history_forget(&history, 3);
    history_forget(&history, 3);
    assert_near(value_at(&history, 4, 0, 0), 9);
    for (uint32_t counter = 1; counter < 11; counter++)
        assert_int_equal(history_find(&history, counter) != NULL, counter != 3);
    add_frame(&history, 3, 1, NULL);
    assert_int_equal(history_find(&history, 4)->spans_ns[0], 0);
    history_free(&history);
}

static void a_new_process_does_not_inherit_the_counts_at_its_place(void **state)
{
    struct history history;
    history_init(&history, processes, 2, 4);
    history_keep(&history, 1);
    add_frame(&history, 1, 100, NULL);
    processes[0].id++;
    add_frame(&history, 1, 1, NULL);
    assert_near(value_at(&history, 1, 0, 0), 0);
    assert_near(history_find(&history, 1)->totals[0].value, 1);
    assert_near(history_find(&history, 1)->totals[2].value, 303);
    history_free(&history);
}

static void many_places_make_the_history_shorter(void **state)
{
    struct aggr_id *aggr_ids = mem_array(8192, sizeof(*aggr_ids));
    struct history history;
    history_init(&history, aggr_ids, 8192, HISTORY_MOST_FRAMES);
    assert_in_range(history.depth * 8193 * sizeof(struct scaled_count), 1,
                    HISTORY_BYTES_PER_COUNTER);
    history_free(&history);
    free(aggr_ids);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reading_is_scaled_and_marked),
        cmocka_unit_test(a_sum_is_as_weak_as_its_weakest_part),
        cmocka_unit_test(a_sum_of_years_keeps_its_state),
        cmocka_unit_test(old_frames_leave_but_stay_in_the_totals),
        cmocka_unit_test(counters_come_and_go_in_any_order),
        cmocka_unit_test(a_new_process_does_not_inherit_the_counts_at_its_place),
        cmocka_unit_test(many_places_make_the_history_shorter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
