#include "stats/runs/repeats.h"

#include "stats/runs/runs.h"

struct repeated_row {
    VEC(double) numbers;
    enum state state; /* the weakest of the runs with a value; without one, the latest's */
    double coverage;  /* these are sums over the runs with a value */
    uint64_t running_ns, duration_ns;
    size_t runs_over_threshold;
    bool has_rate;
    const char *reason; /* the first that a run gave */
};

void repeats_begin_run(struct repeats *repeats, uint64_t duration_ns)
{
    repeats->run_count++;
    repeats->total_ns += duration_ns;
    repeats->latest_ns = duration_ns;
}

void repeats_add(struct repeats *repeats, const char *key, const struct value *value,
                 uint64_t running_ns)
{
    struct repeated_row *row = strmap_get(&repeats->by_key, key);
    if (!row) {
        row = arena_alloc(&repeats->arena, sizeof(*row));
        vec_push(&repeats->rows, row);
        strmap_put(&repeats->by_key, arena_strdup(&repeats->arena, key), row);
    }
    if (!row->numbers.count)
        row->state = value->state;
    if (!state_has_value(value->state))
        return;
    vec_push(&row->numbers, value->number);
    row->state = state_weakest(row->state, value->state);
    row->coverage += value->coverage;
    row->running_ns += running_ns;
    row->duration_ns += repeats->latest_ns;
    row->runs_over_threshold += value->over_threshold;
    row->has_rate = !isnan(value->rate);
    if (!row->reason)
        row->reason = arena_strdup(&repeats->arena, value->reason);
}

struct mean repeats_mean(const struct repeats *repeats, const char *key)
{
    const struct repeated_row *row = strmap_get(&repeats->by_key, key);
    struct mean mean = {.value.state = row ? row->state : STATE_NOT_COUNTED, .spread = NAN};
    if (!row || !row->numbers.count)
        return mean;
    const struct run_summary summary = runs_summarize(row->numbers.items, row->numbers.count);
    mean.runs = row->numbers.count;
    mean.spread = summary.spread;
    mean.running_ns = row->running_ns / mean.runs;
    mean.value.number = summary.mean;
    mean.value.reason = row->reason;
    mean.value.over_threshold = 2 * row->runs_over_threshold >= mean.runs;
    mean.value.coverage = row->coverage / (double)repeats->run_count;
    mean.value.rate =
        row->has_rate ? summary.mean * (double)mean.runs * 1e9 / (double)row->duration_ns : NAN;
    if (mean.runs < repeats->run_count)
        mean.value.state = state_weakest(row->state, STATE_PARTIAL);
    return mean;
}

void repeats_free(struct repeats *repeats)
{
    vec_each(row, &repeats->rows)
        vec_free(&(*row)->numbers);
    vec_free(&repeats->rows);
    strmap_free(&repeats->by_key);
    arena_free(&repeats->arena);
}
