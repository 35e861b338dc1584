#include "formula/builder.h"

static bool fail_too_large(struct error *err, int limit, const char *what)
{
    return error_usage(err, "too large: with all that it refers to, a formula can have %d %s",
                       limit, what);
}

static size_t constant_index(struct builder *builder, double value)
{
    for (size_t i = 0; i < builder->constants.count; i++) {
        const double known = builder->constants.items[i];
        if (known == value || (isnan(known) && isnan(value)))
            return i;
    }
    vec_push(&builder->constants, value);
    return builder->constants.count - 1;
}

static bool find_slot(struct builder *builder, struct operand operand, uint16_t *slot,
                      struct error *err)
{
    if (operand.kind == OPERAND_SECONDS) {
        *slot = SLOT_SECONDS;
    } else if (operand.row_slot) {
        *slot = operand.row_slot;
    } else if (operand.kind == OPERAND_STEP) {
        *slot = (uint16_t)(SLOT_STEPS + operand.index);
    } else if (operand.kind == OPERAND_INPUT) {
        if (operand.index >= PROGRAM_INPUT_LIMIT)
            return fail_too_large(err, PROGRAM_INPUT_LIMIT, "events");
        if (operand.index >= builder->input_count)
            builder->input_count = operand.index + 1;
        *slot = (uint16_t)(SLOT_INPUTS + operand.index);
    } else {
        const size_t index =
            constant_index(builder, operand.kind == OPERAND_UNKNOWN ? (double)NAN : operand.value);
        if (index >= PROGRAM_CONSTANT_LIMIT)
            return fail_too_large(err, PROGRAM_CONSTANT_LIMIT, "different numbers");
        *slot = (uint16_t)(SLOT_CONSTANTS + index);
    }
    return true;
}

static bool add_step(struct builder *builder, enum operation operation,
                     const struct operand operands[], struct operand *result, struct error *err)
{
    struct step step = {.operation = (uint16_t)operation};
    for (unsigned i = 0; i < operation_arity(operation); i++)
        if (!find_slot(builder, operands[i], &step.operands[i], err))
            return false;
    size_t index = 0;
    while (index < builder->steps.count &&
           memcmp(&builder->steps.items[index], &step, sizeof step) != 0)
        index++;
    if (index == PROGRAM_STEP_LIMIT)
        return fail_too_large(err, PROGRAM_STEP_LIMIT, "operations");
    if (index == builder->steps.count)
        vec_push(&builder->steps, step);
    *result = (struct operand){.kind = OPERAND_STEP, .index = index};
    return true;
}

struct operand operand_row_share(enum row_share share)
{
    return (struct operand){
        .kind = OPERAND_CONSTANT, .value = 1, .row_slot = (uint16_t)(SLOT_SHARES + share)};
}

static bool is_arithmetic(enum operation operation)
{
    return operation <= OP_REMAINDER || (operation >= OP_MIN && operation <= OP_RATIO);
}

bool builder_apply(struct builder *builder, enum operation operation,
                   const struct operand operands[], struct operand *result, struct error *err)
{
    double values[OPERAND_LIMIT] = {0};
    bool all_constant = true, follows_row = false;
    for (unsigned i = 0; i < operation_arity(operation); i++) {
        all_constant = all_constant && operands[i].kind == OPERAND_CONSTANT;
        follows_row = follows_row || operands[i].row_slot;
        values[i] = operands[i].value;
    }
    const bool needs_step = !all_constant || (follows_row && is_arithmetic(operation));
    struct operand step = {.kind = OPERAND_UNKNOWN};
    if (needs_step && !builder->only_folds && !add_step(builder, operation, operands, &step, err))
        return false;
    *result = all_constant
                  ? operand_constant(operation_apply(operation, values[0], values[1], values[2]))
                  : step;
    if (all_constant && step.kind == OPERAND_STEP)
        result->row_slot = (uint16_t)(SLOT_STEPS + step.index);
    return true;
}

struct program *builder_finish(struct builder *builder, struct operand result, struct error *err)
{
    if (result.row_slot >= SLOT_STEPS)
        result =
            (struct operand){.kind = OPERAND_STEP, .index = (size_t)result.row_slot - SLOT_STEPS};
    if (result.kind != OPERAND_STEP) {
        const struct operand operands[OPERAND_LIMIT] = {result};
        if (!add_step(builder, OP_VALUE, operands, &result, err))
            return NULL;
    }
    struct program *program = mem_alloc(sizeof *program);
    *program = (struct program){.constants = builder->constants.items,
                                .constant_count = builder->constants.count,
                                .steps = builder->steps.items,
                                .step_count = result.index + 1,
                                .input_count = builder->input_count};
    *builder = (struct builder){0};
    return program;
}

void builder_free(struct builder *builder)
{
    vec_free(&builder->constants);
    vec_free(&builder->steps);
    builder->input_count = 0;
}
