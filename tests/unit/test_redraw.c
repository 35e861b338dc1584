/* What the Live view costs, and keeps, from one frame to the next. */
#include "support/ui_fixture.h"
#include "term/app/chrome.h"
#include "term/widgets/pane.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(__clang__)
#define SEES_ALLOCATIONS 0
#else
#define SEES_ALLOCATIONS 1
#include "preload/allocations.h"
#endif

/* The poller allocates for its first frames, and is steady after them. */
static void assert_steady_in_each_style(void)
{
#if SEES_ALLOCATIONS
    for (int tick = 0; tick < 10; tick++)
        ui_tick();
    for (int style = 0; style < 3; style++) {
        ui_type("v");
        ui_tick();
        const unsigned long before = allocations;
        chrome_draw(&ui);
        assert_int_equal(allocations - before, 0);
    }
#else
    print_message("a sanitizer has an allocator of its own\n");
    skip();
#endif
}

static void a_redraw_of_rows_allocates_nothing(void **state)
{
    ui_open(ZEN, TARGET_CPUS, "cs,ipc,faults");
    assert_steady_in_each_style();
}

static void a_redraw_of_many_cpus_allocates_nothing(void **state)
{
    ui_open("'cpus': 256, 'sockets': 2, 'varied': true", TARGET_CPUS, "cs,ipc");
    assert_steady_in_each_style();
}

static void a_redraw_of_what_cannot_count_allocates_nothing(void **state)
{
    ui_open("'machine': 'skylake'", TARGET_CPUS, "cs,llc-misses,cache-misses,cache-references");
    assert_null(pane_watch(&ui, 1));
    assert_steady_in_each_style();
}

/* The frames that wait may be older than the last advance of the clock. */
static uint64_t settled_total(void)
{
    for (int frame = 0; frame < 5; frame++)
        ui_await_frame();
    return (uint64_t)app_total(&ui, pane_watch(&ui, 0)).number;
}

static void toggling_against_the_poller_loses_no_count_of_the_others(void **state)
{
    enum {
        ROUNDS = 50,
        SWITCHES_A_TICK = 4 * 2000 * INTERVAL_MIN_MS / 1000
    };
    ui_open(ZEN, TARGET_CPUS, "cs");
    ui_type("t/branch-misses\n");
    uint64_t before = 0;
    while (!(before = settled_total()))
        ui_tick();
    for (int round = 0; round < ROUNDS; round++) {
        ui_type("     ");
        assert_int_equal(pane_count(&ui), round % 2 ? 1 : 2);
        ui_tick();
    }
    assert_int_equal(settled_total() - before, ROUNDS * SWITCHES_A_TICK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ui_test(a_redraw_of_rows_allocates_nothing),
        ui_test(a_redraw_of_many_cpus_allocates_nothing),
        ui_test(a_redraw_of_what_cannot_count_allocates_nothing),
        ui_test(toggling_against_the_poller_loses_no_count_of_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
