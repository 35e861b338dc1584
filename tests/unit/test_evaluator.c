/* A watch's numbers, by group and over time, from frames made here. */
#include "base/clock.h"
#include "formula/builder.h"
#include "session/results.h"
#include "session/selection_state.h"
#include "support/unit.h"

enum {
    MOST_CPUS = 48
};

static struct aggr_id aggr_ids[MOST_CPUS];
static struct reading readings[2][MOST_CPUS]; /* of the counters 1 and 2 */
static struct selection selection;
static struct results *results;

static void watch_cpus(size_t count)
{
    if (results)
        results_destroy(results);
    selection_free(&selection);
    results = results_create(NULL, &selection);
    results_restart(results, aggr_ids, count, 4);
    history_keep(results_history(results), 1);
    history_keep(results_history(results), 2);
}

static void watch_two_cpus(void)
{
    aggr_ids[0] = (struct aggr_id){AGGR_CPU, 0, 0, 0, 0, ""};
    aggr_ids[1] = (struct aggr_id){AGGR_CPU, 1, 0, 1, 0, ""};
    watch_cpus(2);
}

static int stop_watching(void **state)
{
    if (results)
        results_destroy(results);
    selection_free(&selection);
    return 0;
}

static struct watch *add_watch(enum entry_kind kind, uint32_t input_count)
{
    struct watch *watch = mem_alloc(sizeof(*watch));
    *watch = (struct watch){
        .kind = kind, .scale = 1, .state = STATE_AVAILABLE, .value_input_count = input_count};
    watch->counters = mem_array(input_count, sizeof(*watch->counters));
    for (uint32_t i = 0; i < input_count; i++) {
        vec_push(&watch->inputs,
                 (struct event){.class = PMU_CORE, .scale = 1, .state = STATE_AVAILABLE});
        watch->counters[i] = i + 1;
    }
    return *vec_add(&selection.watches) = watch;
}

/* The first counter over the second. */
static struct watch *add_ratio(void)
{
    const struct operand inputs[OPERAND_LIMIT] = {{OPERAND_INPUT, .index = 0},
                                                  {OPERAND_INPUT, .index = 1}};
    struct builder builder = {.input_count = 2};
    struct operand result;
    struct error err;
    assert_true(builder_apply(&builder, OP_DIVIDE, inputs, &result, &err));
    struct watch *watch = add_watch(KIND_METRIC, 2);
    watch->program = builder_finish(&builder, result, &err);
    builder_free(&builder);
    return watch;
}

static void set_counts(uint32_t counter, uint64_t on_first, uint64_t on_second)
{
    readings[counter - 1][0] = (struct reading){.count = on_first, .state = STATE_EXACT};
    readings[counter - 1][1] = (struct reading){.count = on_second, .state = STATE_EXACT};
}

/* A span of 0 leaves the second counter out. */
static void feed_spans(uint64_t first_ns, uint64_t second_ns)
{
    struct column columns[] = {{.counter = 1, .span_ns = first_ns, .readings = readings[0]},
                               {.counter = 2, .span_ns = second_ns, .readings = readings[1]}};
    const struct history *history = results_history(results);
    results_add(results, &(struct frame){(history->frame_count + 1) * first_ns, first_ns,
                                         .aggr_ids = aggr_ids, history->aggr_count, columns,
                                         .column_count = second_ns ? 2 : 1});
}

static void feed(void)
{
    feed_spans(NS_PER_SECOND, NS_PER_SECOND);
}

typedef struct value reader_of(const struct evaluator *, const struct aggr_group *, uint64_t);

static struct value shown(reader_of *read, const struct watch *watch,
                          const struct aggr_group *group)
{
    struct evaluator evaluator;
    evaluator_bind(&evaluator, results_shown_history(results), watch);
    return read(&evaluator, group ? group : results_all(results), results_shown_frame(results));
}

static const struct aggr_group *cpu(size_t number)
{
    return &results_grouping(results, BY_AGGR_ID)->items[number];
}

static void a_metric_is_its_formula_over_sums_and_not_a_mean(void **state)
{
    watch_two_cpus();
    const struct watch *ratio = add_ratio();
    assert_int_equal(shown(evaluator_read, ratio, NULL).state, STATE_ABSENT);
    set_counts(1, 10, 30);
    set_counts(2, 0, 20);
    feed();
    assert_near(shown(evaluator_read, ratio, NULL).number, 2);
    assert_int_equal(shown(evaluator_read, ratio, cpu(0)).state, STATE_UNDEFINED);
    set_counts(2, 30, 30);
    feed();
    assert_near(shown(evaluator_total, ratio, NULL).number, 1);
}

static void a_total_starts_when_all_inputs_count(void **state)
{
    watch_two_cpus();
    const struct watch *event = add_watch(KIND_EVENT, 1);
    set_counts(1, 1000, 1000);
    set_counts(2, 5, 5);
    feed_spans(NS_PER_SECOND, 0);
    const struct watch *ratio = add_ratio();
    feed_spans(NS_PER_SECOND, NS_PER_SECOND / 2);
    assert_int_equal(shown(evaluator_read, ratio, NULL).state, STATE_ABSENT);
    assert_int_equal(shown(evaluator_total, ratio, NULL).state, STATE_ABSENT);
    set_counts(1, 10, 20);
    feed();
    feed();
    assert_near(shown(evaluator_total, ratio, NULL).number, 3);
    assert_near(shown(evaluator_total, ratio, cpu(1)).number, 4);
    assert_near(shown(evaluator_total, event, NULL).number, 4060);
    results_step(results, -1);
    assert_near(shown(evaluator_total, ratio, NULL).number, 3);
    results_step(results, -1);
    assert_int_equal(shown(evaluator_total, ratio, NULL).state, STATE_ABSENT);
}

static void stepping_back_takes_later_frames_out_of_the_total(void **state)
{
    watch_two_cpus();
    const struct watch *event = add_watch(KIND_EVENT, 1);
    for (uint64_t count = 1; count <= 6; count++) {
        set_counts(1, count, 0);
        readings[0][1].state = count == 6 ? STATE_NOT_COUNTED : STATE_EXACT;
        feed();
    }
    assert_int_equal(shown(evaluator_total, event, NULL).state, STATE_PARTIAL);
    assert_true(results_step(results, -100));
    assert_false(results_step(results, -1));
    feed();
    const struct value total = shown(evaluator_total, event, NULL);
    assert_int_equal(total.state, STATE_EXACT);
    assert_near(total.number, 1 + 2 + 3);
    assert_near(total.rate, 2);
    results_zero(results);
    assert_int_equal(shown(evaluator_total, event, NULL).state, STATE_ABSENT);
    results_freeze(results, false);
    feed();
    assert_near(shown(evaluator_total, event, NULL).number, 6);
}

static void a_core_types_metric_takes_other_inputs_only_from_its_own_cpus(void **state)
{
    watch_two_cpus();
    struct watch *ratio = add_ratio();
    ratio->core_type = mem_strdup("cpu_atom");
    ratio->inputs.items[0].class = PMU_SOFTWARE;
    set_counts(1, 1000, 30);
    set_counts(2, 0, 10);
    readings[1][0].state = STATE_ABSENT;
    feed();
    feed();
    assert_near(shown(evaluator_read, ratio, NULL).number, 3);
    assert_near(shown(evaluator_total, ratio, NULL).number, 3);
    assert_near(shown(evaluator_read, ratio, results_grouping(results, BY_SOCKET)->items).number,
                3);
    assert_int_equal(shown(evaluator_read, ratio, cpu(0)).state, STATE_ABSENT);
}

static void a_missing_part_marks_the_sum_and_what_is_made_of_it(void **state)
{
    watch_two_cpus();
    const struct watch *event = add_watch(KIND_EVENT, 1), *ratio = add_ratio();
    set_counts(1, 10, 10);
    set_counts(2, 5, 5);
    readings[0][1].state = STATE_NO_PERMISSION;
    feed();
    assert_int_equal(shown(evaluator_read, event, NULL).state, STATE_PARTIAL);
    assert_near(shown(evaluator_read, event, NULL).coverage, 0.5);
    assert_int_equal(shown(evaluator_read, ratio, NULL).state, STATE_PARTIAL);
    assert_near(shown(evaluator_read, ratio, NULL).number, 2);
    assert_int_equal(shown(evaluator_read, ratio, cpu(1)).state, STATE_NO_PERMISSION);
    assert_int_equal(shown(evaluator_read, ratio, cpu(0)).state, STATE_EXACT);
}

static void a_total_leaves_out_a_place_that_lacks_one_input(void **state)
{
    watch_two_cpus();
    const struct watch *ratio = add_ratio();
    set_counts(1, 150, 150);
    set_counts(2, 100, 100);
    readings[0][1].state = STATE_UNSUPPORTED;
    feed();
    feed();
    const struct value total = shown(evaluator_total, ratio, NULL);
    assert_near(total.number, 1.5);
    assert_int_equal(total.state, STATE_PARTIAL);
    assert_near(total.coverage, 0.5);
    assert_near(shown(evaluator_total, ratio, results_grouping(results, BY_SOCKET)->items).number,
                1.5);
    assert_int_equal(shown(evaluator_total, ratio, cpu(0)).state, STATE_EXACT);
}

static void a_count_for_a_socket_does_not_share_the_gap_of_its_cpu(void **state)
{
    watch_two_cpus();
    struct watch *ratio = add_ratio();
    ratio->inputs.items[0].class = PMU_UNCORE;
    set_counts(1, 150, 0);
    set_counts(2, 100, 100);
    readings[0][1].state = STATE_ABSENT;
    readings[1][0].state = STATE_NOT_COUNTED;
    feed();
    assert_int_equal(shown(evaluator_read, ratio, NULL).state, STATE_PARTIAL);
    assert_near(shown(evaluator_read, ratio, NULL).number, 1.5);
}

static void assert_three_or_nothing(const struct watch *ratio, const struct aggr_group *group)
{
    const struct value total = shown(evaluator_total, ratio, group);
    if (state_has_value(total.state))
        assert_near(total.number, 3);
}

/* The ratio is 3 at every place and time, however much each counts. */
static void no_pattern_of_gaps_bends_a_total(void **state)
{
    static const enum state gaps[] = {STATE_NOT_COUNTED, STATE_OFFLINE, STATE_PARTIAL};
    size_t known = 0;
    for (uint64_t round = 0, seed = 7; round < 300; round++) {
        watch_two_cpus();
        const uint64_t added_at = random_below(&seed, 8);
        const struct watch *ratio = NULL;
        for (uint64_t frame = 0; frame < 16; frame++) {
            ratio = frame == added_at ? add_ratio() : ratio;
            const uint64_t a = 2 + 2 * random_below(&seed, 99), b = 2 + 2 * random_below(&seed, 99);
            set_counts(1, 3 * a, 3 * b);
            set_counts(2, a, b);
            const uint64_t input = random_below(&seed, 2), gap = random_below(&seed, 3);
            for (size_t aggr = 0; aggr < 2; aggr++) {
                if (random_below(&seed, 3) || (gaps[gap] == STATE_OFFLINE && round % 2))
                    continue;
                readings[input][aggr].state = gaps[gap];
                readings[input][aggr].count /= 2;
            }
            feed();
            const uint64_t key = random_below(&seed, 12);
            if (key < 3)
                results_step(results, -(int64_t)key);
            else if (key < 6)
                results_freeze(results, false);
            else if (key == 6)
                results_zero(results);
            if (!ratio)
                continue;
            assert_three_or_nothing(ratio, NULL);
            assert_three_or_nothing(ratio, cpu(1));
            assert_three_or_nothing(ratio, results_grouping(results, BY_SOCKET)->items);
            known += state_has_value(shown(evaluator_total, ratio, NULL).state);
        }
    }
    assert_true(known > 2400);
}

static void frames_of_unknown_length_have_no_rate_even_together(void **state)
{
    watch_two_cpus();
    const struct watch *event = add_watch(KIND_EVENT, 1);
    set_counts(1, 1, 2);
    for (int frame = 0; frame < 3; frame++)
        feed_spans(0, 0);
    assert_near(shown(evaluator_total, event, NULL).number, 9);
    assert_true(isnan(shown(evaluator_read, event, NULL).rate));
    assert_true(isnan(shown(evaluator_total, event, NULL).rate));
}

static void a_level_has_neither_rate_nor_sum_over_time(void **state)
{
    watch_two_cpus();
    struct watch *level = add_watch(KIND_EVENT, 1);
    level->inputs.items[0].is_level = true;
    set_counts(1, 1, 2);
    feed();
    feed();
    assert_near(shown(evaluator_total, level, NULL).number, 3);
    assert_true(isnan(shown(evaluator_read, level, NULL).rate));
}

static void assert_groups_add_up(reader_of *read, const struct watch *watch, double wanted)
{
    for (enum group_by by = BY_ALL; by < GROUP_BY_COUNT; by++) {
        double sum = 0;
        vec_each(group, results_rows(results, watch, by))
            sum += shown(read, watch, group).number;
        assert_true(sum == wanted);
    }
}

static void group_sums_equal_the_total(void **state)
{
    static const enum state states[] = {STATE_EXACT,  STATE_EXACT,   STATE_PARTIAL,
                                        STATE_ABSENT, STATE_OFFLINE, STATE_NOT_COUNTED};
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        const size_t count = 1 + random_below(&seed, MOST_CPUS);
        for (size_t i = 0; i < count; i++)
            aggr_ids[i] = (struct aggr_id){AGGR_CPU,
                                           (int)i,
                                           (int)random_below(&seed, 3),
                                           round % 3 ? (int)random_below(&seed, 6) : -1,
                                           round % 5 ? (int)random_below(&seed, 4) : -1,
                                           ""};
        watch_cpus(count);
        const struct watch *event = add_watch(KIND_EVENT, 1);
        double total = 0;
        for (int frame = 0; frame < 6; frame++) {
            double sum = 0;
            for (size_t i = 0; i < count; i++) {
                const uint64_t turns = 1 + random_below(&seed, 3);
                readings[0][i] = (struct reading){random_below(&seed, INT32_MAX), 6, 6 / turns,
                                                  states[random_below(&seed, COUNT_OF(states))],
                                                  .is_scaled = false};
                sum +=
                    (double)(state_has_value(readings[0][i].state) * readings[0][i].count * turns);
            }
            feed();
            assert_groups_add_up(evaluator_read, event, sum);
            assert_groups_add_up(evaluator_total, event, total += sum);
        }
    }
}

static void a_cpu_joins_its_socket_when_it_first_comes_online(void **state)
{
    watch_two_cpus();
    aggr_ids[1] = (struct aggr_id){AGGR_CPU, 1, -1, -1, -1, ""};
    watch_cpus(2);
    assert_int_equal(results_grouping(results, BY_CORE)->count, 1);
    aggr_ids[1] = (struct aggr_id){AGGR_CPU, 1, 1, 3, 0, ""};
    feed();
    assert_int_equal(results_grouping(results, BY_CORE)->count, 2);
    assert_string_equal(results_grouping(results, BY_CORE)->items[1].label, "socket1-core3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_metric_is_its_formula_over_sums_and_not_a_mean),
        cmocka_unit_test(a_total_starts_when_all_inputs_count),
        cmocka_unit_test(stepping_back_takes_later_frames_out_of_the_total),
        cmocka_unit_test(a_core_types_metric_takes_other_inputs_only_from_its_own_cpus),
        cmocka_unit_test(a_missing_part_marks_the_sum_and_what_is_made_of_it),
        cmocka_unit_test(a_total_leaves_out_a_place_that_lacks_one_input),
        cmocka_unit_test(a_count_for_a_socket_does_not_share_the_gap_of_its_cpu),
        cmocka_unit_test(no_pattern_of_gaps_bends_a_total),
        cmocka_unit_test(frames_of_unknown_length_have_no_rate_even_together),
        cmocka_unit_test(a_level_has_neither_rate_nor_sum_over_time),
        cmocka_unit_test(group_sums_equal_the_total),
        cmocka_unit_test(a_cpu_joins_its_socket_when_it_first_comes_online),
    };
    return cmocka_run_group_tests(tests, NULL, stop_watching);
}
