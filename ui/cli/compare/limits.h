/* The --limit options of `compare`. */
#ifndef PMTOP_CLI_COMPARE_LIMITS_H
#define PMTOP_CLI_COMPARE_LIMITS_H

#include "session/selection.h"
#include "stats/runs/comparison.h"

enum {
    EXIT_PAST_LIMIT = 3
};

struct limit {
    const char *text; /* as given */
    char *name;
    double ratio;
    bool is_upper;
    VEC(size_t) measures; /* the indices of its watches: one for each core type */
};

struct limits {
    VEC_OF(struct limit);
};

/* Each text is NAME=+5% or NAME=-3%, and must outlive the limits. */
bool limits_parse(struct limits *limits, const struct strlist *texts, struct error *err);

/* Adds what a limit names and the selection lacks. */
bool limits_select(const struct limits *limits, struct selection *selection, struct error *err);

/* Finds their watches in the final selection. A limit on what cannot count is an error. */
bool limits_bind(struct limits *limits, const struct selection *selection, struct error *err);

/* Says which are passed or could not be judged, and returns the exit status. */
int limits_judge(const struct limits *limits, const struct comparison *comparison);

void limits_free(struct limits *limits);

#endif
