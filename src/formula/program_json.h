/* The stored form of a program: an array of steps, of which the last gives the result.
 *
 *     [["/", "input0", "input1"], ["*", "step0", 1000]]
 *
 * An operand is a number, "nan", "seconds", "inputN", an earlier "stepN", or the row's share of the
 * machine. Recordings hold this, so no word here may ever change its meaning. */
#ifndef PMTOP_FORMULA_PROGRAM_JSON_H
#define PMTOP_FORMULA_PROGRAM_JSON_H

#include "base/json.h"
#include "formula/program.h"

json_t *program_to_json(const struct program *program);
struct program *program_from_json(const json_t *json, size_t input_count, struct error *err);

#endif
