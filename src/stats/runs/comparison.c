#include "stats/runs/comparison.h"

#include <math.h>

struct compared *comparison_add(struct comparison *comparison, const char *name, const char *unit,
                                const char *core_type, const char *filter)
{
    struct compared *measure = vec_add(&comparison->measures);
    *measure = (struct compared){
        .name = mem_strdup(name),
        .unit = mem_strdup(unit),
        .core_type = mem_strdup(core_type),
        .filter = mem_strdup(filter),
        .by_command = mem_array(comparison->command_count, sizeof(*measure->by_command)),
    };
    return measure;
}

void comparison_put(struct comparison *comparison, size_t measure, size_t command, double value,
                    enum state state)
{
    struct run_values *values = &comparison->measures.items[measure].by_command[command];
    while (values->count <= comparison->rounds)
        vec_push(values, (struct run_value){NAN, false});
    if (state_has_value(state) && !isfinite(value))
        state = STATE_UNDEFINED;
    values->items[comparison->rounds] = (struct run_value){
        state_has_value(state) ? value : NAN, state == STATE_EXACT || state == STATE_ESTIMATED};
    if (state_has_value(state) == state_has_value(values->state))
        values->state = state_weakest(state, values->state);
    else if (state_has_value(state) || values->state == STATE_ABSENT)
        values->state = state;
}

static struct run_value value_in(const struct run_values *values, size_t round)
{
    return round < values->count ? values->items[round] : (struct run_value){NAN, false};
}

struct comparison_row comparison_row(const struct comparison *comparison, size_t measure,
                                     size_t command)
{
    struct comparison_row row = {.measure = &comparison->measures.items[measure]};
    const struct run_values *first = row.measure->by_command, *own = first + command;
    const size_t rounds = comparison->rounds;
    double *values = mem_array(3 * rounds + 1, sizeof(*values));
    double *before = values + rounds, *after = before + rounds;
    size_t pairs = 0;
    for (size_t round = 0; round < rounds; round++) {
        const struct run_value run = value_in(own, round), baseline = value_in(first, round);
        if (isnan(run.number))
            continue;
        values[row.runs++] = after[pairs] = run.number;
        before[pairs] = baseline.number;
        pairs += run.is_whole && baseline.is_whole;
    }
    row.summary = runs_summarize(values, row.runs);
    const double one = row.runs ? 1 : NAN;
    row.change = command ? runs_compare(before, after, pairs)
                         : (struct run_change){one, one, one, RUNS_BASELINE};
    free(values);

    row.state = own->state == STATE_ABSENT ? STATE_NOT_COUNTED : own->state;
    if (state_has_value(row.state) && row.runs < rounds)
        row.state = row.runs ? state_weakest(row.state, STATE_PARTIAL) : STATE_NOT_COUNTED;
    return row;
}

void comparison_free(struct comparison *comparison)
{
    vec_each(measure, &comparison->measures) {
        for (size_t i = 0; i < comparison->command_count; i++)
            vec_free(&measure->by_command[i]);
        free(measure->by_command);
        free(measure->name);
        free(measure->unit);
        free(measure->core_type);
        free(measure->filter);
    }
    vec_free(&comparison->measures);
}
