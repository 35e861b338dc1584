/* Counting on the fake kernel, for unit tests. A test ends with bench_close(), as its teardown. */
#ifndef PMTOP_SUPPORT_COUNTING_H
#define PMTOP_SUPPORT_COUNTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/clock.h"
#include "count/count.h"
#include "fake/fake.h"

/* Parts of scripts, in which ' stands for ". */
#define ZEN "'machine': 'zen5', 'cpus': 4, 'counters': 4, 'watchdog': false"
#define HYBRID "'machine': 'alderlake', 'cpus': 4, 'counters': 4, 'watchdog': false"
#define DEVICE(file) "'/sys/bus/event_source/devices/" file "'"

#define counting_test(test) cmocka_unit_test_teardown(test, bench_close)
#define assert_contains(text, part) assert_non_null(strstr((text) ? (text) : "", part))

struct bench {
    struct machine *machine;
    struct counting *counting;
    const struct frame *frame; /* the latest */
};

extern struct bench bench;

/* The members of a fake kernel's script. Its clock moves only in bench_run() and fake_advance(). */
void bench_open(const char *script);

/* Tasks are this process. With neither this nor the next, all CPUs are counted. */
void bench_aim(enum target_kind kind, bool by_cpu);
void bench_aim_at(const struct target *target);

/* Fails if a descriptor or a ring is left, or a closed descriptor was used. */
int bench_close(void **state);

/* These last until bench_close(). A NULL PMU is the first core PMU. */
struct event *software_event(uint64_t config);
struct event *tracepoint_event(uint64_t id);
struct event *generic_event(const char *pmu, uint64_t config);
struct event *pmu_event(const char *pmu, uint64_t config);

uint32_t bench_add(const struct event *event);
void bench_add_together(const struct event *a, const struct event *b, uint32_t ids[static 2]);
void bench_remove(uint32_t id);
void bench_start(enum count_pace pace);

/* Lets that much time pass, and ends the interval. For COUNT_IN_CALLER. */
void bench_run(uint64_t ms);

/* Of the latest frame. NULL when there is no such column. */
const struct column *column_of(uint32_t id);
struct reading reading_of(uint32_t id, size_t aggr);

/* The reading is STATE_EXACT, was never multiplexed, and has this count. */
void assert_exact(uint32_t id, size_t aggr, uint64_t count);

/* It ran for this share of the time, and scales to this count. */
void assert_scaled(uint32_t id, size_t aggr, double share, double count);

size_t calls_of(enum fake_call call);

#endif
