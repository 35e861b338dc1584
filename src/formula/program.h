/* A formula with every name resolved, ready to be evaluated on each tick. */
#ifndef PMTOP_FORMULA_PROGRAM_H
#define PMTOP_FORMULA_PROGRAM_H

#include <stddef.h>

#include "base/error.h"
#include "formula/operation.h"

struct program;

/* `inputs` are by the numbers given at compilation, and `seconds` is `duration_time`. NaN when
 * there is no finite value. `shares` are the row's of the machine, each from 0 to 1. Allocates
 * nothing and looks no name up. */
double program_run_in_row(const struct program *program, const double *inputs, double seconds,
                          const double shares[static ROW_SHARE_COUNT]);

/* Takes NULL. */
void program_free(struct program *program);

#endif
