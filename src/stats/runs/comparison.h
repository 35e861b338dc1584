/* What each run of each command measured, and how the commands differ from the first. */
#ifndef PMTOP_STATS_RUNS_COMPARISON_H
#define PMTOP_STATS_RUNS_COMPARISON_H

#include "base/containers/vec.h"
#include "base/state.h"
#include "stats/runs/runs.h"

struct run_value {
    double number; /* NaN where the run gave none */
    bool is_whole; /* exact or estimated */
};

/* One event or metric of one command. */
struct run_values {
    VEC_OF(struct run_value); /* by round */
    enum state state;         /* the weakest of the runs with a value, or else why there is none */
};

struct compared {
    char *name;
    char *unit, *core_type, *filter; /* may be NULL */
    bool is_count;                   /* not a metric, so less of it is less cost */
    enum mode mode;
    struct run_values *by_command;
};

/* Set the commands in a zeroed one. */
struct comparison {
    char *const *commands;
    size_t command_count;
    size_t rounds; /* the whole ones; values of a later round are not looked at */
    VEC(struct compared) measures;
};

/* Appends a measure, and copies the strings. */
struct compared *comparison_add(struct comparison *comparison, const char *name, const char *unit,
                                const char *core_type, const char *filter);

/* Sets the value in the round after the whole ones. */
void comparison_put(struct comparison *comparison, size_t measure, size_t command, double value,
                    enum state state);

struct comparison_row {
    const struct compared *measure;
    enum state state;
    size_t runs; /* that gave a value */
    struct run_summary summary;
    struct run_change change; /* over the rounds in which it and the first are whole */
};

struct comparison_row comparison_row(const struct comparison *comparison, size_t measure,
                                     size_t command);

void comparison_free(struct comparison *comparison);

#endif
