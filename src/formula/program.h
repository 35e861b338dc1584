/* A formula with every name resolved, ready to be evaluated on each tick. */
#ifndef PMTOP_FORMULA_PROGRAM_H
#define PMTOP_FORMULA_PROGRAM_H

#include <stddef.h>

#include "base/error.h"
#include "base/json.h"

struct program;

/* A row may cover only a part of the machine, and numbers such as #num_packages shrink with it. */
enum row_share {
    SHARE_OF_SOCKETS,
    SHARE_OF_CORES,
    SHARE_OF_CPUS,
    ROW_SHARE_COUNT
};

/* `inputs` are by the numbers given at compilation, and `seconds` is `duration_time`. NaN when
 * there is no finite value. Allocates nothing and looks no name up. */
double program_run(const struct program *program, const double *inputs, double seconds);

/* The same for a row that has these shares of the machine, each from 0 to 1. */
double program_run_in_row(const struct program *program, const double *inputs, double seconds,
                          const double shares[static ROW_SHARE_COUNT]);

/* A stable form for recordings, which needs no catalog to be read back. */
json_t *program_to_json(const struct program *program);
struct program *program_from_json(const json_t *json, size_t input_count, struct error *err);

/* Takes NULL. */
void program_free(struct program *program);

#endif
