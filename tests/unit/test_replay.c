/* Recording a changing source on the fake kernel, and moving about in the result. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "fake/script.h"
#include "session/recording/recording.h"
#include "session/sources/live.h"
#include "session/sources/replay.h"

enum {
    FRAMES = 2400,
    IPC_FROM = 300,
    CS_UNTIL = 1500,
    OWNERS_FROM = 1000,
    RETARGET_AT = 2200
};

/* What a screen would show of a frame. */
struct sight {
    size_t watch_count, aggr_count;
    uint32_t interval_ms;
    struct value latest, total, oldest, share; /* of the last watch */
};

static struct sight live[FRAMES];
static char path[] = "/tmp/pmtop-replay-XXXXXX";
static const struct catalog_options no_options;
static struct error err;

static enum source_step replay_next(struct replay *replay, struct error *error)
{
    struct frame_source *source = replay_as_source(replay);
    const struct frame *frame = NULL;
    const enum source_step step = source->ops->next(source, -1, &frame, error);
    if (step == SOURCE_FRAME)
        results_add(source->results, frame);
    return step;
}

static void replay_close(struct replay *replay)
{
    replay_as_source(replay)->ops->close(replay_as_source(replay));
}

static struct sight look(struct frame_source *source)
{
    const size_t count = source->selection.watches.count;
    const struct watch *watch = source->selection.watches.items[count - 1];
    const uint64_t frame = results_shown_frame(source->results);
    struct evaluator evaluator;
    evaluator_bind(&evaluator, results_history(source->results), watch);
    task_totals_gather(results_shown_tasks(source->results), TASKS_BY_PROCESS, false);
    struct sight sight = {
        .watch_count = count,
        .aggr_count = results_history(source->results)->aggr_count,
        .interval_ms = source->interval_ms,
        .latest = evaluator_read(&evaluator, results_all(source->results), frame),
        .total = evaluator_total(&evaluator, results_all(source->results), frame),
        .oldest = evaluator_read(&evaluator, results_all(source->results),
                                 history_oldest(results_history(source->results))),
    };
    if (results_shown_tasks(source->results)->rows.count)
        sight.share = evaluator_share(&evaluator, results_shown_tasks(source->results),
                                      results_shown_tasks(source->results)->rows.items, true);
    return sight;
}

static void assert_same_value(struct value a, struct value b)
{
    assert_int_equal(a.state, b.state);
    assert_true(!state_has_value(a.state) || a.number == b.number);
}

static void assert_same(struct sight a, struct sight b)
{
    assert_int_equal(a.watch_count, b.watch_count);
    assert_int_equal(a.aggr_count, b.aggr_count);
    assert_int_equal(a.interval_ms, b.interval_ms);
    assert_same_value(a.latest, b.latest);
    assert_same_value(a.total, b.total);
    assert_same_value(a.oldest, b.oldest);
    assert_same_value(a.share, b.share);
}

/* Hands the source made-up counts, so that no clock or thread has a part in the test. */
static void make_frame(struct frame_source *source, struct recording *recording, size_t number)
{
    static struct reading readings[4][8];
    static uint64_t shares[4][1];
    static struct frame_task owner = {.pid = 7, .tid = 7, .comm = "a", .cgroup = "/b"};
    const struct history *history = results_history(source->results);
    struct column columns[4];
    for (size_t i = 0; i < history->series.count; i++) {
        shares[i][0] = number * (i + 3) % 17 + 1;
        for (size_t aggr = 0; aggr < history->aggr_count; aggr++)
            readings[i][aggr] =
                (struct reading){number * (i + aggr + 1) % 1000 + 1, 900, number % 3 ? 900 : 700,
                                 STATE_EXACT, .is_scaled = false};
        columns[i] = (struct column){history->series.items[i]->counter, NS_PER_SECOND,
                                     .readings = readings[i], .task_counts = shares[i]};
    }
    const struct frame frame = {
        .time_ns = (history->frame_count + 1) * NS_PER_SECOND,
        .duration_ns = NS_PER_SECOND,
        .aggr_ids = history->aggr_ids,
        .aggr_count = history->aggr_count,
        .columns = columns,
        .column_count = history->series.count,
        .has_tasks = number >= OWNERS_FROM,
        .tasks = &owner,
        .task_count = 1,
    };
    assert_true(recording_add(recording, &frame, &err));
    results_add(source->results, &frame);
}

static void change(struct live *live_source, size_t number)
{
    struct frame_source *source = &live_source->source;
    if (number == IPC_FROM)
        assert_true(selection_add(&source->selection, "ipc", NULL, &err));
    if (number == CS_UNTIL) {
        live_release(live_source, source->selection.watches.items[0]);
        selection_remove(&source->selection, 0);
        live_set_interval(live_source, 250);
    }
    if (number == RETARGET_AT) {
        struct target target = {0};
        assert_true(cpuset_parse(&target.cpus, "1-2", &err));
        assert_true(live_set_target(live_source, &target, &err));
    }
    source->ops->apply(source);
}

static int record(void **state)
{
    (void)state;
    close(mkstemp(path));
    json_t *script = json_pack("{s:i}", "cpus", 8);
    struct machine *machine = machine_open(fake_run_script(script, true), &fake_kernel);
    struct catalogs *catalogs = catalogs_open(machine, &no_options, &err);
    struct live *live_source = live_create(machine, catalogs, HISTORY_MOST_FRAMES);
    struct frame_source *source = &live_source->source;
    assert_true(live_set_target(live_source, &(struct target){0}, &err));
    assert_true(selection_add_events(&source->selection, "cs,cycles", &err));
    source->ops->apply(source);
    struct recording *recording = recording_open(path, 0, &err);
    assert_true(recording && recording_attach(recording, source, &err));
    assert_non_null(recording);
    for (size_t i = 0; i < FRAMES; i++) {
        change(live_source, i);
        make_frame(source, recording, i);
        live[i] = look(source);
    }
    assert_int_equal(recording_status(recording).frames, FRAMES);
    assert_int_equal(recording_status(recording).time_ns, FRAMES * NS_PER_SECOND);
    assert_true(recording_stop(recording, &err));
    source->ops->close(source);
    catalogs_close(catalogs);
    machine_close(machine);
    fake_stop();
    json_decref(script);
    return 0;
}

static int remove_recording(void **state)
{
    (void)state;
    return unlink(path);
}

static struct replay *load(const char *file)
{
    struct replay *replay =
        replay_open(file, &(struct replay_options){NULL, &no_options, .seekable = true}, &err);
    assert_non_null(replay);
    assert_true(replay_load(replay, NULL, NULL, &err));
    while (replay_status(replay).is_reading)
        replay_read_on(replay);
    assert_true(replay_seek(replay, INT64_MAX, &err));
    return replay;
}

static void test_any_frame_looks_as_it_did(void **state)
{
    (void)state;
    struct replay *replay = load(path);
    struct frame_source *source = replay_as_source(replay);
    assert_int_equal(replay_status(replay).frame, FRAMES - 1);
    assert_same(look(source), live[FRAMES - 1]);
    assert_true(state_has_value(live[CS_UNTIL].total.state));
    assert_true(state_has_value(live[CS_UNTIL].share.state));
    for (size_t i = 0, frame = 0; i < 40; i++, frame = (frame * 31 + 977) % (FRAMES - 1)) {
        assert_true(replay_seek(replay, (int64_t)frame, &err));
        assert_same(look(source), live[frame]);
        assert_int_equal(replay_next(replay, &err), SOURCE_FRAME);
        assert_same(look(source), live[frame + 1]);
    }
    replay_close(replay);
}

/* Steps and leaps in both directions, with the totals wanted only now and then. */
static void test_a_quick_move_shows_the_same_and_no_false_total(void **state)
{
    (void)state;
    struct replay *replay = load(path);
    struct frame_source *source = replay_as_source(replay);
    int64_t frame = RETARGET_AT + 5;
    for (unsigned i = 0, seed = 1; i < 400; i++) {
        const int dice = rand_r(&seed);
        frame = dice % 8 ? frame + (dice % 8 > 2 ? -1 : 1) : dice / 8 % FRAMES;
        frame = frame < 0 || frame >= FRAMES ? CS_UNTIL + 2 : frame;
        const bool totals = i / 20 % 3 == 2;
        assert_true(
            replay_provide(replay, (struct replay_needs){totals, HISTORY_MOST_FRAMES}, &err));
        assert_true(replay_seek(replay, frame, &err));
        struct sight sight = look(source);
        if (!totals && sight.total.state == STATE_ABSENT)
            sight.total = live[frame].total;
        sight.share = totals ? sight.share : live[frame].share;
        assert_same(sight, live[frame]);
    }
    replay_close(replay);
}

static void test_the_timeline_has_every_count(void **state)
{
    (void)state;
    struct replay *replay = load(path);
    struct frame_source *source = replay_as_source(replay);
    assert_true(replay_seek(replay, 0, &err));
    const struct timeline *timeline = replay_timeline(replay);
    const struct watch *cs = source->selection.watches.items[0];
    const struct aggr_group *cpu = &results_grouping(source->results, BY_AGGR_ID)->items[2];
    double total = 0, peak = 0;
    uint64_t peak_frame = 0;
    for (uint64_t number = 0; number < CS_UNTIL; number++) {
        const double count =
            round((double)(number * 3 % 1000 + 1) / (number % 3 ? 1 : 700.0 / 900));
        total += count;
        peak_frame = count > peak ? number : peak_frame;
        peak = fmax(peak, count);
    }
    struct timeline_row row;
    struct stretch stretch = {0};
    assert_true(timeline_find_row(timeline, source->results, cs, cpu, &row));
    timeline_read(&row, timeline_frames(timeline), &stretch);
    struct evaluator evaluator;
    results_bind(source->results, &evaluator, cs);
    assert_true(stretch_peak(&stretch) == peak);
    assert_int_equal(timeline_peak_frame(timeline, &stretch), peak_frame);
    assert_true(stretch_total(&stretch, &evaluator, cpu).number == total);
    assert_true(stretch_total(&stretch, &evaluator, cpu).rate == total / CS_UNTIL);
    assert_true(timeline_bucket(timeline, RETARGET_AT)->has_break);
    assert_false(timeline_bucket(timeline, CS_UNTIL)->has_break);
    replay_close(replay);
}

static void test_seeking_past_the_ends(void **state)
{
    (void)state;
    struct replay *replay = load(path);
    assert_int_equal(replay_next(replay, &err), SOURCE_END);
    assert_int_equal(replay_status(replay).time_ns, FRAMES * NS_PER_SECOND);
    assert_true(replay_seek(replay, -5, &err));
    assert_int_equal(replay_status(replay).frame, 0);
    replay_close(replay);
}

static const struct entry *entry_named(struct frame_source *source, const char *name)
{
    struct entry_list found = {0};
    assert_non_null(catalog_find(catalogs_at_hand(source->selection.catalogs), name, &found));
    const struct entry *entry = found.items[0];
    vec_free(&found);
    return entry;
}

static void test_a_choice_has_history_at_once_and_stays(void **state)
{
    (void)state;
    struct replay *replay = load(path);
    struct frame_source *source = replay_as_source(replay);
    assert_true(replay_seek(replay, 2000, &err));
    assert_true(replay_has_entry(replay, entry_named(source, "cpi")));
    assert_true(replay_has_entry(replay, entry_named(source, "instructions")));
    assert_false(replay_has_entry(replay, entry_named(source, "cs")));
    assert_true(selection_add(&source->selection, "mine", "instructions / cycles", &err));
    source->ops->apply(source);
    assert_same_value(look(source).oldest, live[2000].oldest);
    assert_same_value(look(source).latest, live[2000].latest);
    assert_true(replay_seek(replay, 1200, &err));
    assert_same_value(look(source).total, live[1200].total);

    assert_true(replay_seek(replay, IPC_FROM - 1, &err));
    assert_string_equal(source->selection.watches.items[2]->name, "mine");
    assert_int_equal(look(source).latest.state, STATE_MISSING_EVENT);
    assert_int_equal(replay_next(replay, &err), SOURCE_FRAME);
    assert_same_value(look(source).latest, live[IPC_FROM].latest);
    replay_close(replay);
}

static bool cancel(void *data, uint64_t done, uint64_t all)
{
    (void)data;
    assert_true(done > 0 && done <= all);
    return false;
}

static void test_a_log_can_be_searched_damaged_and_sought(void **state)
{
    (void)state;
    char name[] = "/tmp/pmtop-log-XXXXXX";
    FILE *log = fdopen(mkstemp(name), "w");
    assert_non_null(log);
    for (int second = 1; second <= 100000; second++)
        fprintf(log, "%d.000000000,%d,,cs,1000000000,100.00,,\r\n", second, second);
    fprintf(log, "100001.000000000,many,,cs,1000000000,100.00,,\r\n");
    fclose(log);

    struct replay *replay = replay_open(
        name, &(struct replay_options){NULL, &no_options, true, "99990", "99995"}, &err);
    assert_false(replay_load(replay, cancel, NULL, &err));
    assert_true(replay_load(replay, NULL, NULL, &err));
    assert_int_equal(replay_status(replay).frame_count, 6);
    assert_int_equal(look(replay_as_source(replay)).total.number, 3 * (99990 + 99995));
    replay_close(replay);

    replay = load(name);
    unlink(name);
    assert_non_null(strstr(replay_status(replay).warning, ":100001: 'many'"));
    static const int64_t seconds[] = {70000, 1, 99999, 31234};
    for (size_t i = 0; i < COUNT_OF(seconds); i++) {
        assert_true(replay_seek(replay, seconds[i] - 1, &err));
        assert_int_equal(look(replay_as_source(replay)).total.number,
                         seconds[i] * (seconds[i] + 1) / 2);
    }
    replay_close(replay);
}

static void test_a_total_over_an_interval_of_unknown_length_has_no_rate(void **state)
{
    (void)state;
    char name[] = "/tmp/pmtop-log-XXXXXX";
    FILE *log = fdopen(mkstemp(name), "w");
    assert_non_null(log);
    for (int second = 1; second <= 30000; second += second == 10 ? 5 : 1)
        fprintf(log, "%d.000000000,sh-7,700,,cs,1000,100.00,,\n", second);
    fclose(log);
    struct replay *replay = load(name);
    unlink(name);

    static const int64_t frames[] = {29000, 5, 20000, 9, 10};
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        assert_true(replay_seek(replay, frames[i], &err));
        const struct sight sight = look(replay_as_source(replay));
        assert_int_equal(sight.total.number, 700 * (frames[i] + 1));
        assert_true(frames[i] == 10 ? isnan(sight.latest.rate) : sight.latest.rate == 700);
        assert_true(frames[i] >= 10 ? isnan(sight.total.rate) : sight.total.rate == 700);
        assert_true(frames[i] >= 10 ? isnan(sight.share.rate) : sight.share.rate == 700);
    }
    replay_close(replay);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_frame_looks_as_it_did),
        cmocka_unit_test(test_a_quick_move_shows_the_same_and_no_false_total),
        cmocka_unit_test(test_the_timeline_has_every_count),
        cmocka_unit_test(test_seeking_past_the_ends),
        cmocka_unit_test(test_a_choice_has_history_at_once_and_stays),
        cmocka_unit_test(test_a_log_can_be_searched_damaged_and_sought),
        cmocka_unit_test(test_a_total_over_an_interval_of_unknown_length_has_no_rate),
    };
    return cmocka_run_group_tests(tests, record, remove_recording);
}
