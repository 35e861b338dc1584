/* The inside of a program, for this folder only. */
#ifndef PMTOP_FORMULA_INSTRUCTIONS_H
#define PMTOP_FORMULA_INSTRUCTIONS_H

#include "formula/builder.h"

/* While it runs, a program's values lie in one array, each kind from a fixed place. */
enum {
    SLOT_SECONDS = 0,
    SLOT_SHARES = 1,
    SLOT_INPUTS = SLOT_SHARES + ROW_SHARE_COUNT,
    SLOT_CONSTANTS = SLOT_INPUTS + PROGRAM_INPUT_LIMIT,
    SLOT_STEPS = SLOT_CONSTANTS + PROGRAM_CONSTANT_LIMIT,
    SLOT_COUNT = SLOT_STEPS + PROGRAM_STEP_LIMIT,
};

/* A step reads only earlier steps, and the last one gives the result. */
struct program {
    double *constants;
    struct step *steps;
    size_t input_count, constant_count, step_count;
};

#endif
