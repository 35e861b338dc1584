#include "support/counting.h"

#include <math.h>
#include <unistd.h>

#include "fake/script.h"

struct bench bench;
static VEC(struct event *) events;

void bench_open(const char *script)
{
    char *text = mem_printf("{%s}", script);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    json_t *root = json_loads(text, 0, NULL);
    assert_non_null(root);
    bench.machine = machine_open(fake_run_script(root, true), &fake_kernel);
    json_decref(root);
    free(text);
}

void bench_aim_at(const struct target *target)
{
    struct error error = {0};
    bench.counting = count_create(bench.machine, target, INTERVAL_MIN_MS, &error);
    assert_string_equal(error.text, "");
}

void bench_aim(enum target_kind kind, bool by_cpu)
{
    struct target target = {.kind = kind, .by_cpu = by_cpu};
    vec_push(&target.pids, getpid());
    bench_aim_at(&target);
    vec_free(&target.pids);
}

int bench_close(void **state)
{
    count_destroy(bench.counting);
    if (bench.machine)
        machine_close(bench.machine);
    bench = (struct bench){0};
    vec_each(event, &events) {
        event_free(*event);
        free(*event);
    }
    vec_free(&events);
    const struct fake_census census = fake_census();
    fake_stop();
    assert_int_equal(census.open_events, 0);
    assert_int_equal(census.mapped_rings, 0);
    assert_int_equal(census.bad_calls, 0);
    return 0;
}

static struct event *make_event(enum pmu_class class, const struct pmu *pmu, uint32_t type,
                                uint64_t config)
{
    struct event *event = mem_alloc(sizeof *event);
    *event = (struct event){.class = class, .scale = 1, .state = STATE_AVAILABLE};
    vec_push(&event->parts, (struct event_part){pmu, {.type = type, .config = config}});
    vec_push(&events, event);
    return event;
}

static const struct pmu *pmu_named(const char *name)
{
    return name ? machine_find_pmu(bench.machine, name) : machine_core_pmu(bench.machine, 0);
}

struct event *software_event(uint64_t config)
{
    struct event *event = make_event(PMU_SOFTWARE, NULL, PERF_TYPE_SOFTWARE, config);
    event->is_clock = config <= PERF_COUNT_SW_TASK_CLOCK;
    event->kernel_only = config == PERF_COUNT_SW_CONTEXT_SWITCHES;
    return event;
}

struct event *tracepoint_event(uint64_t id)
{
    return make_event(PMU_TRACEPOINT, NULL, PERF_TYPE_TRACEPOINT, id);
}

struct event *generic_event(const char *pmu, uint64_t config)
{
    return make_event(PMU_CORE, pmu_named(pmu), PERF_TYPE_HARDWARE, config);
}

struct event *pmu_event(const char *pmu, uint64_t config)
{
    const struct pmu *found = pmu_named(pmu);
    if (!found)
        abort();
    return make_event(found->class, found, found->type, config);
}

uint32_t bench_add(const struct event *event)
{
    if (!bench.counting)
        bench_aim(TARGET_CPUS, false);
    uint32_t id = 0;
    count_add(bench.counting, &event, 1, false, &id);
    return id;
}

void bench_add_together(const struct event *a, const struct event *b, uint32_t ids[static 2])
{
    if (!bench.counting)
        bench_aim(TARGET_CPUS, false);
    count_add(bench.counting, (const struct event *[]){a, b}, 2, true, ids);
}

void bench_remove(uint32_t id)
{
    count_remove(bench.counting, &id, 1);
}

void bench_start(enum count_pace pace)
{
    struct error error;
    assert_true(count_start(bench.counting, pace, &error));
}

void bench_run(uint64_t ms)
{
    fake_advance(ms * NS_PER_MS);
    bench.frame = count_now(bench.counting);
}

const struct column *column_of(uint32_t id)
{
    for (size_t i = 0; i < bench.frame->column_count; i++) {
        if (bench.frame->columns[i].counter == id)
            return &bench.frame->columns[i];
    }
    return NULL;
}

struct reading reading_of(uint32_t id, size_t aggr)
{
    const struct column *column = column_of(id);
    assert_non_null(column);
    assert_true(aggr < bench.frame->aggr_count);
    return column ? column->readings[aggr] : (struct reading){0};
}

void assert_exact(uint32_t id, size_t aggr, uint64_t count)
{
    const struct reading reading = reading_of(id, aggr);
    assert_string_equal(state_name(reading.state), "exact");
    assert_int_equal(reading.count, count);
    assert_int_equal(reading.running_ns, reading.enabled_ns);
}

void assert_scaled(uint32_t id, size_t aggr, double share, double count)
{
    const struct reading reading = reading_of(id, aggr);
    assert_string_equal(state_name(reading.state), "exact");
    const double ran = (double)reading.running_ns / (double)reading.enabled_ns;
    if (!(fabs(ran - share) < 1e-3 && fabs((double)reading.count / ran / count - 1) < 1e-3))
        fail_msg("it ran for %g of the time, and scales to %g", ran, (double)reading.count / ran);
}

size_t calls_of(enum fake_call call)
{
    return fake_census().calls[call];
}
