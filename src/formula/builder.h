/* Putting a program together, one operation at a time. */
#ifndef PMTOP_FORMULA_BUILDER_H
#define PMTOP_FORMULA_BUILDER_H

#include <stdint.h>

#include "base/containers/vec.h"
#include "formula/instructions.h"
#include "formula/operation.h"
#include "formula/program.h"

enum operand_kind {
    OPERAND_CONSTANT,
    OPERAND_SECONDS,
    OPERAND_INPUT,
    OPERAND_STEP,
    /* Varies, but cannot be computed. It decides no condition, and runs as NaN. */
    OPERAND_UNKNOWN,
};

struct operand {
    enum operand_kind kind;
    size_t index; /* of an input or a step */
    double value; /* of a constant */

    /* Of a constant that shrinks with the row: where its value in the row is; else 0. A condition
     * takes `value`, which is the whole machine's. */
    uint16_t row_slot;

    /* Of a constant that follows from has_event() of a missing event: the caller's handle for that
     * event. Else NULL. */
    const void *missing;
    bool is_placeholder; /* it is, or comes from, the 0 of "A if has_event(E) else 0" */
};

static inline struct operand operand_constant(double value)
{
    return (struct operand){.kind = OPERAND_CONSTANT,
                            .value = isfinite(value) ? value : (double)NAN};
}

/* A zeroed one is empty. */
struct builder {
    VEC(double) constants;
    VEC(struct step) steps;
    size_t input_count;
    bool only_folds; /* keeps no steps: what is not constant comes out unknown */
};

struct operand operand_row_share(enum row_share share);

/* Folds constants, and reuses an equal step. Fails past the limits. */
bool builder_apply(struct builder *builder, enum operation operation,
                   const struct operand operands[], struct operand *result, struct error *err);

/* The program that yields `result`. NULL past the limits. */
struct program *builder_finish(struct builder *builder, struct operand result, struct error *err);

/* Leaves it empty. */
void builder_free(struct builder *builder);

#endif
