/* The rows of several runs of one command, and their means, as for perf stat -r. */
#ifndef PMTOP_STATS_RUNS_REPEATS_H
#define PMTOP_STATS_RUNS_REPEATS_H

#include "base/containers/arena.h"
#include "base/containers/strmap.h"
#include "stats/evaluator.h"

/* A zeroed one is empty. */
struct repeats {
    VEC(struct repeated_row *) rows;
    struct strmap by_key;
    struct arena arena;
    size_t run_count;
    uint64_t total_ns, latest_ns; /* how long they took */
};

struct mean {
    struct value value; /* partial if some runs gave none; over its threshold if half were */
    uint64_t running_ns;
    size_t runs;   /* that gave a value */
    double spread; /* see struct run_summary */
};

/* Call it for each run, and then repeats_add() for its rows. `key` tells one row from another. */
void repeats_begin_run(struct repeats *repeats, uint64_t duration_ns);
void repeats_add(struct repeats *repeats, const char *key, const struct value *value,
                 uint64_t running_ns);

struct mean repeats_mean(const struct repeats *repeats, const char *key);

void repeats_free(struct repeats *repeats);

#endif
