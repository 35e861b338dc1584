/* The inside of a program, for this folder only. */
#ifndef PMTOP_FORMULA_INSTRUCTIONS_H
#define PMTOP_FORMULA_INSTRUCTIONS_H

#include <stddef.h>
#include <stdint.h>

#include "formula/operation.h"

enum {
    PROGRAM_INPUT_LIMIT = 512,
    PROGRAM_CONSTANT_LIMIT = 1024,
    PROGRAM_STEP_LIMIT = 2048,
};

/* While it runs, a program's values lie in one array, each kind from a fixed place. */
enum {
    SLOT_SECONDS = 0,
    SLOT_SHARES = 1,
    SLOT_INPUTS = SLOT_SHARES + ROW_SHARE_COUNT,
    SLOT_CONSTANTS = SLOT_INPUTS + PROGRAM_INPUT_LIMIT,
    SLOT_STEPS = SLOT_CONSTANTS + PROGRAM_CONSTANT_LIMIT,
    SLOT_COUNT = SLOT_STEPS + PROGRAM_STEP_LIMIT,
};

/* An operation over numbered values. */
struct step {
    uint16_t operation, operands[OPERAND_LIMIT];
};

/* A step reads only earlier steps, and the last one gives the result. */
struct program {
    double *constants;
    struct step *steps;
    size_t input_count, constant_count, step_count;
};

#endif
