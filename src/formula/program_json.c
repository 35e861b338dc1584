#include "formula/program_json.h"

#include "base/number.h"
#include "base/text.h"
#include "formula/builder.h"

/* Up to here a double holds every whole number. */
#define WHOLE_NUMBER_LIMIT 0x1p53

static const char *const operation_names[OPERATION_COUNT] = {
    [OP_VALUE] = "value", [OP_NEGATE] = "negate", [OP_ADD] = "+",         [OP_SUBTRACT] = "-",
    [OP_MULTIPLY] = "*",  [OP_DIVIDE] = "/",      [OP_REMAINDER] = "%",   [OP_LESS] = "<",
    [OP_GREATER] = ">",   [OP_AT_MOST] = "<=",    [OP_AT_LEAST] = ">=",   [OP_EQUAL] = "==",
    [OP_UNEQUAL] = "!=",  [OP_AND] = "&",         [OP_OR] = "|",          [OP_XOR] = "^",
    [OP_MIN] = "min",     [OP_MAX] = "max",       [OP_RATIO] = "d_ratio", [OP_IF] = "if",
};

static const char *const share_names[ROW_SHARE_COUNT] = {[SHARE_OF_SOCKETS] = "socket_share",
                                                         [SHARE_OF_CORES] = "core_share",
                                                         [SHARE_OF_CPUS] = "cpu_share"};

static json_t *constant_to_json(double value)
{
    if (isnan(value))
        return json_string("nan");
    if (value == trunc(value) && fabs(value) < WHOLE_NUMBER_LIMIT)
        return json_integer((json_int_t)value);
    return json_real(value);
}

static json_t *operand_to_json(const struct program *program, int slot)
{
    if (slot >= SLOT_STEPS)
        return json_sprintf("step%d", slot - SLOT_STEPS);
    if (slot >= SLOT_CONSTANTS)
        return constant_to_json(program->constants[slot - SLOT_CONSTANTS]);
    if (slot >= SLOT_INPUTS)
        return json_sprintf("input%d", slot - SLOT_INPUTS);
    return json_string(slot >= SLOT_SHARES ? share_names[slot - SLOT_SHARES] : "seconds");
}

json_t *program_to_json(const struct program *program)
{
    json_t *steps = json_array();
    for (size_t i = 0; i < program->step_count; i++) {
        const struct step *step = &program->steps[i];
        json_t *words = json_array();
        json_array_append_new(words, json_string(operation_names[step->operation]));
        for (unsigned k = 0; k < operation_arity((enum operation)step->operation); k++)
            json_array_append_new(words, operand_to_json(program, step->operands[k]));
        json_array_append_new(steps, words);
    }
    return steps;
}

struct reading_state {
    struct builder builder;
    size_t input_count;
    VEC(struct operand) results; /* of the steps so far */
};

static bool read_index(const char *text, const char *prefix, size_t count, size_t *index)
{
    uint64_t number = 0;
    if (!text || !text_starts_with(text, prefix) || !number_parse(text + strlen(prefix), &number) ||
        number >= count)
        return false;
    *index = (size_t)number;
    return true;
}

static bool read_operand(const struct reading_state *state, const json_t *json,
                         struct operand *operand)
{
    const char *text = json_string_value(json);
    const size_t share = text_index(text, share_names, ROW_SHARE_COUNT);
    size_t index = 0;
    if (share < ROW_SHARE_COUNT)
        *operand = operand_row_share((enum row_share)share);
    else if (json_is_number(json))
        *operand = operand_constant(json_number_value(json));
    else if (text_equal(text, "nan"))
        *operand = operand_constant((double)NAN);
    else if (text_equal(text, "seconds"))
        *operand = (struct operand){.kind = OPERAND_SECONDS};
    else if (read_index(text, "input", state->input_count, &index))
        *operand = (struct operand){.kind = OPERAND_INPUT, .index = index};
    else if (read_index(text, "step", state->results.count, &index))
        *operand = state->results.items[index];
    else
        return false;
    return true;
}

static bool read_step(struct reading_state *state, const json_t *words, struct operand *result,
                      struct error *err)
{
    const char *name = json_string_value(json_array_get(words, 0));
    const size_t known = text_index(name, operation_names, OPERATION_COUNT);
    if (known == OPERATION_COUNT)
        return error_set(err, "it does not start with a known operation");
    const enum operation operation = (enum operation)known;
    const unsigned arity = operation_arity(operation);
    if (json_array_size(words) != arity + 1)
        return error_set(err, "the number of operands of '%s' must be %u", name, arity);
    struct operand operands[OPERAND_LIMIT] = {0};
    for (unsigned i = 0; i < arity; i++)
        if (!read_operand(state, json_array_get(words, i + 1), &operands[i]))
            return error_set(err, "operand %u is no number, input or earlier step", i + 1);
    return builder_apply(&state->builder, operation, operands, result, err);
}

struct program *program_from_json(const json_t *json, size_t input_count, struct error *err)
{
    const size_t count = json_array_size(json);
    if (count == 0 || count > PROGRAM_STEP_LIMIT) {
        error_set(err, "a metric's program must be an array of 1 to %d steps", PROGRAM_STEP_LIMIT);
        return NULL;
    }
    struct reading_state state = {.input_count = input_count};
    struct operand result = {0};
    while (state.results.count < count &&
           read_step(&state, json_array_get(json, state.results.count), &result, err))
        vec_push(&state.results, result);

    struct program *program = NULL;
    if (state.results.count == count)
        program = builder_finish(&state.builder, result, err);
    else
        error_prefix(err, "step %zu of a metric's program", state.results.count);
    if (!program)
        err->kind = ERROR_FAILED;
    builder_free(&state.builder);
    vec_free(&state.results);
    return program;
}
