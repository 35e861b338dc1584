/* A live timeline against plain sums, through joining and dropping buckets. */
#include "base/clock.h"
#include "session/past/timeline.h"
#include "session/selection_state.h"
#include "support/unit.h"

enum {
    FRAMES = 40000,
    KEPT = 5000
};

static uint64_t count_at(uint64_t frame)
{
    return frame * 7919 % 10007;
}

static void it_keeps_its_time_and_loses_no_count_of_that(void **state)
{
    struct watch *watch = watch_from_event(
        &(struct event){.name = mem_strdup("cs"), .scale = 1, .state = STATE_AVAILABLE});
    watch->counters = mem_alloc(sizeof(*watch->counters));
    watch->counters[0] = 1;
    struct selection selection = {0};
    vec_push(&selection.watches, watch);
    struct results *results = results_create(NULL, &selection);
    struct history *history = results_history(results);
    history_keep(history, 1);
    struct timeline *timeline = timeline_create(KEPT * NS_PER_SECOND);
    for (uint64_t number = 0; number < FRAMES; number++) {
        struct reading reading = {.count = count_at(number), .state = STATE_EXACT};
        struct column column = {.counter = 1, .span_ns = NS_PER_SECOND, .readings = &reading};
        results_add(results, &(struct frame){.time_ns = (number + 1) * NS_PER_SECOND,
                                             .duration_ns = NS_PER_SECOND,
                                             .aggr_ids = history->aggr_ids,
                                             .aggr_count = 1,
                                             .columns = &column,
                                             .column_count = 1});
        timeline_add(timeline, results, &selection, number % 1000 == 0);
        if (number % 331)
            continue;
        const struct frame_range frames = timeline_frames(timeline);
        assert_in_range(frames.end - frames.first, number < KEPT ? number : KEPT, 2 * KEPT + 1000);
        assert_int_equal(timeline_bucket(timeline, frames.first)->first.time_ns,
                         (frames.first + 1) * NS_PER_SECOND);
        uint64_t total = 0, peak = frames.first, firings = 0;
        for (uint64_t frame = frames.first; frame <= number; frame++) {
            total += count_at(frame);
            peak = count_at(frame) > count_at(peak) ? frame : peak;
            firings += frame % 1000 == 0;
        }
        struct timeline_row row;
        struct stretch stretch = {0};
        assert_true(timeline_find_row(timeline, results, watch, results_all(results), &row));
        timeline_read(&row, frames, &stretch);
        assert_int_equal(stretch.sums[0], total);
        assert_int_equal(timeline_peak_frame(timeline, &stretch), peak);
        assert_int_equal(timeline_firing_count(timeline), firings);
    }
    timeline_destroy(timeline);
    results_destroy(results);
    selection_free(&selection);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_keeps_its_time_and_loses_no_count_of_that)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
