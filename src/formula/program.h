/* A formula with every name resolved, ready to be evaluated on each tick. */
#ifndef PMTOP_FORMULA_PROGRAM_H
#define PMTOP_FORMULA_PROGRAM_H

#include <stddef.h>

#include "base/error.h"
#include "base/json.h"

struct program;

/* `inputs` are by the numbers given at compilation, and `seconds` is `duration_time`. NaN when
 * there is no finite value. Allocates nothing and looks no name up. */
double program_run(const struct program *program, const double *inputs, double seconds);

/* A stable form for recordings, which needs no catalog to be read back. */
json_t *program_to_json(const struct program *program);
struct program *program_from_json(const json_t *json, size_t input_count, struct error *err);

/* Takes NULL. */
void program_free(struct program *program);

#endif
