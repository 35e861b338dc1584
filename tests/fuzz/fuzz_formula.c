/* Any text either is refused, or compiles to a program that its stored form reproduces. */
#include "formula/compile.h"
#include "formula/program_json.h"
#include "support/program.h"

static const double counts[] = {3, 0, NAN, -2.5};

static bool knows(void *data, const char *name)
{
    return strlen(name) % 2 == 1;
}

static bool meaning(void *data, enum word_kind kind, const char *name, struct operand *result,
                    struct error *err)
{
    const size_t index = strlen(name) % COUNT_OF(counts);
    *result = kind == WORD_NAME ? (struct operand){.kind = OPERAND_INPUT, .index = index}
                                : operand_constant(counts[index]);
    return name[0] != 'z' || error_usage(err, "unknown");
}

static void check_stored_form(const struct program *program)
{
    struct error err;
    json_t *json = program_to_json(program);
    struct program *copy = program_from_json(json, COUNT_OF(counts), &err);
    if (!copy)
        abort();
    const double value = program_run(program, counts, 1);
    const double again = program_run(copy, counts, 1);
    if (isinf(value) || (value != again && !(isnan(value) && isnan(again))))
        abort();
    program_free(copy);
    json_decref(json);
}

static void try_formula(const char *text, const struct known_names *vocabulary)
{
    struct arena arena = {0};
    struct builder builder = {0};
    struct error err;
    struct operand result;
    const struct compilation compilation = {&builder, meaning, NULL};
    const struct node *tree = formula_parse(text, vocabulary, &arena, &err);
    if (tree && formula_compile(&compilation, tree, &result, &err)) {
        struct program *program = builder_finish(&builder, result, &err);
        if (program)
            check_stored_form(program);
        program_free(program);
    }
    builder_free(&builder);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = mem_strndup((const char *)data, size);
    try_formula(text, NULL);
    try_formula(text, &(struct known_names){knows, NULL});
    free(text);
    return 0;
}
