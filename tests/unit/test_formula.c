/* The metric language: values, errors, limits and the stored form. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/text.h"
#include "formula/compile.h"
#include "formula/program_json.h"
#include "support/program.h"

static const char *const names[] = {"a",
                                    "b",
                                    "zero",
                                    "lost",
                                    "page-faults",
                                    "max-load",
                                    "msr@tsc@",
                                    "0x10",
                                    "cpu@x,cmask=1@k",
                                    "cpu@event=0x3c,cmask=1@u",
                                    "sched:sched_switch"};
static const double counts[] = {6, 4, 0, NAN, 100, 7, 11, 13, 17, 19, 23};

struct outcome {
    struct program *program;
    struct strbuf asked; /* the names that were resolved, each followed by a blank */
    struct error err;
};

static bool knows(void *data, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(names[i], name))
            return true;
    return false;
}

static bool meaning(void *data, enum word_kind kind, const char *name, struct operand *result,
                    struct error *err)
{
    struct outcome *outcome = data;
    *result = operand_constant(kind == WORD_LITERAL ? text_equal(name, "on") : knows(NULL, name));
    if (kind != WORD_NAME)
        return true;
    *result = (struct operand){.kind = OPERAND_SECONDS};
    if (text_equal(name, "duration_time"))
        return true;
    strbuf_addf(&outcome->asked, "%s ", name);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(names[i], name)) {
            *result = (struct operand){.kind = OPERAND_INPUT, .index = i};
            return true;
        }
    return error_usage(err, "unknown name '%s'", name);
}

static struct outcome compile(const char *text, bool by_user)
{
    struct outcome outcome = {0};
    struct arena arena = {0};
    struct builder builder = {0};
    const struct known_names vocabulary = {knows, NULL};
    const struct compilation compilation = {&builder, meaning, &outcome};
    const struct node *tree =
        formula_parse(text, by_user ? &vocabulary : NULL, &arena, &outcome.err);
    struct operand result;
    if (tree && formula_compile(&compilation, tree, &result, &outcome.err))
        outcome.program = builder_finish(&builder, result, &outcome.err);
    builder_free(&builder);
    arena_free(&arena);
    return outcome;
}

static void release(struct outcome *outcome)
{
    program_free(outcome->program);
    strbuf_free(&outcome->asked);
}

static struct program *stored_and_read(const struct program *program)
{
    struct error err;
    struct strbuf text = {0};
    json_t *json = program_to_json(program);
    json_add_compact(&text, json);
    json_decref(json);
    json = json_parse(strbuf_text(&text), "stored", &err);
    struct program *copy = program_from_json(json, COUNT_OF(counts), &err);
    assert_non_null(copy);
    json_decref(json);
    strbuf_free(&text);
    return copy;
}

static void check_value(const char *text, bool by_user, double expected)
{
    struct outcome outcome = compile(text, by_user);
    if (!outcome.program)
        fail_msg("%s: %s", text, outcome.err.text);
    struct program *copy = stored_and_read(outcome.program);
    const double values[] = {program_run(outcome.program, counts, 2), program_run(copy, counts, 2)};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (isnan(expected) ? !isnan(values[i])
                            : values[i] != expected || !signbit(values[i]) != !signbit(expected))
            fail_msg("%s gives %.17g, not %.17g", text, values[i], expected);
    program_free(copy);
    release(&outcome);
}

static void check_error(const char *text, const char *expected)
{
    struct outcome outcome = compile(text, true);
    if (outcome.program || !strstr(outcome.err.text, expected))
        fail_msg("%.60s: wanted \"%s\", got \"%s\"", text, expected, outcome.err.text);
    assert_int_equal(outcome.err.kind, ERROR_USAGE);
    release(&outcome);
}

struct value_row {
    const char *text;
    double value;
};

static void test_values(void **state)
{
    /* clang-format off */
    static const struct value_row rows[] = {
        {"1", 1}, {".5", .5}, {"2.", 2}, {"1e3", 1e3}, {"1E3", 1e3}, {"1e+3", 1e3},
        {"2.5e-1", .25}, {"0.1", 0.1}, {"1 / 3", 1.0 / 3}, {"1e300", 1e300}, {"0x10", 13},
        {"a", 6}, {" \ta\r\n", 6}, {"a / duration_time", 3}, {"a-b", 2}, {"a-1", 5}, {"2-a", -4},
        {"a + b * 2", 14}, {"(a + b) * 2", 20}, {"a - b - 1", 1}, {"a / b / 2", .75},
        {"a * b + a / b - 1", 24.5}, {"-a * -b", 24}, {"- - a", 6}, {"-zero", 0},
        {"a % b", 2}, {"7.9 % 2.9", 1}, {"-7 % b", -3}, {"1e30 % 1", 0},
        {"a > b", 1}, {"a < b", 0}, {"a > 6", 0}, {"a >= 6", 1}, {"a > = 7", 0}, {"a<=6", 1},
        {"a==6", 1}, {"a != 6", 0}, {"a > b + 3", 0}, {"3 > 2 > 1", 0},
        {"a & b", 1}, {"a && zero", 0}, {"zero | b", 1}, {"zero || zero", 0}, {"a ^ b", 0},
        {"a ^ zero", 1}, {"1 | 0 & 0", 1}, {"1 ^ 1 & 0", 1}, {"1 | 1 ^ 1", 1}, {"a > 1 & b < 1", 0},
        {"min(a, b)", 4}, {"max(a, b)", 6}, {"max(min(a, 1), -b)", 1}, {"d_ratio(a, b)", 1.5},
        {"a if b else 1", 6}, {"a + 1 if zero else b + 1", 5}, {"1 if zero else 2 if b else 3", 2},
        {"1 if a else 2 if zero else 3", 1}, {"min(1 if a else 2, 5)", 1},
        {"page\\-faults / b", 25}, {"cpu@x\\,cmask\\=1@k", 17}, {"cpu@x\\,cmask=1@k", 17},
        {"sched:sched_switch", 23}, {"min(msr@tsc@,a)", 6}, {"has_event(a) + has_event(q)", 1},

        {"NaN", NAN}, {"a / zero", NAN}, {"1 / 0", NAN}, {"zero / zero", NAN}, {"a % .5", NAN},
        {"1 / (a / zero)", NAN}, {"1e300 * 1e300 * a", NAN}, {"a * 1e308", NAN},
        {"d_ratio(a, zero)", 0}, {"d_ratio(lost, zero)", 0}, {"d_ratio(a, lost)", NAN},
        {"0 * lost", NAN}, {"lost > 1", NAN}, {"lost != 1", NAN}, {"lost ^ 1", NAN},
        {"a | lost", 1}, {"lost | a", 1}, {"zero | lost", NAN},
        {"zero & lost", 0}, {"lost & zero", 0}, {"a & lost", NAN},
        {"min(lost, 1)", NAN}, {"min(1, lost)", NAN}, {"max(lost, 1)", NAN}, {"max(1, lost)", NAN},
        {"1 if lost else 2", NAN}, {"a if NaN else b", NAN}, {"a if b else lost", 6},
    };
    /* clang-format on */
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        check_value(rows[i].text, false, rows[i].value);
        check_value(rows[i].text, true, rows[i].value);
    }
}

static void test_what_only_users_write(void **state)
{
    static const struct value_row rows[] = {
        {"page-faults / b", 25}, {"page-faults-a", 94},     {"a-page-faults", -94},
        {"page-faults-1", 99},   {"max-load", 7},           {"a-max(b,1)", 2},
        {"msr/tsc/", 11},        {"msr/tsc//2", 5.5},       {"a/b/a", .25},
        {"cpu@x,cmask=1@k", 17}, {"has_event(no-such)", 0}, {"cpu/event=0x3c,cmask=1/u", 19},
        {"min(a/b,a/b)", 1.5},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        check_value(rows[i].text, true, rows[i].value);

    struct outcome strict = compile("page-faults", false);
    assert_string_equal(strict.err.text, "column 1: unknown name 'page'");
    release(&strict);
}

static void test_errors_give_column_and_cause(void **state)
{
    static const char *const rows[][2] = {
        {"", "column 1: expected a number, a name or '(', but the formula ends"},
        {"a +", "column 4: expected a number"},
        {"a * / b", "column 5: expected a number, a name or '(', but found '/'"},
        {"a b", "column 3: expected an operator, but found 'b'"},
        {"(a + b", "column 7: expected an operator or ')'"},
        {"a + b)", "column 6: this ')' closes no '('"},
        {"a if b", "column 7: expected 'else'"},
        {"a if b if a else b else a", "column 8: expected 'else'"},
        {"min a", "column 5: expected '('"},
        {"min(a)", "column 6: expected ',' and a second argument"},
        {"min(a, b, a)", "column 9: expected ')' after the second argument"},
        {"has_event(1)", "column 11: expected a name"},
        {"2 * sqrt(a)", "column 5: unknown function 'sqrt'"},
        {"a $ b", "column 3: unexpected character '$'"},
        {"a = b", "column 3: unexpected '='; to compare, write '=='"},
        {"a \\ b", "column 3: a backslash goes only before"},
        {"a \xe2\x88\x92 b", "column 3: unexpected character U+2212"},
        {"a \x1b b", "column 3: unexpected character U+001B"},
        {"# on", "column 1: expected a name after '#'"},
        {"1e999", "column 1: the number is too large"},
        {"a / page-fualts", "column 5: unknown name 'page-fualts'"},
        {"msr/tcs/ / 2", "column 1: unknown name 'msr@tcs@'"},
        {"a-nosuch", "column 3: unknown name 'nosuch'"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        check_error(rows[i][0], rows[i][1]);
}

static void test_only_constant_conditions_drop_events(void **state)
{
    static const char *const rows[][2] = {
        {"a if #on else nosuch", "a "},
        {"nosuch if #off | has_event(nosuch) else b", "b "},
        {"a if 2 * #on > 1 else b", "a "},
        {"a if zero else b", "zero a b "},
        {"a + 0 * b", "a b "},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct outcome outcome = compile(rows[i][0], false);
        assert_non_null(outcome.program);
        assert_string_equal(strbuf_text(&outcome.asked), rows[i][1]);
        release(&outcome);
    }
}

static char *repeated(const char *before, const char *middle, const char *after, int times)
{
    struct strbuf text = {0};
    for (int i = 0; i < times; i++)
        strbuf_add(&text, before);
    strbuf_add(&text, middle);
    for (int i = 0; i < times; i++)
        strbuf_add(&text, after);
    return strbuf_take(&text);
}

static void test_limits(void **state)
{
    static const struct {
        const char *before, *after;
        int most;
        double value;
        const char *error;
    } rows[] = {
        {"(", ")", FORMULA_NESTING_LIMIT, 6, "nested too deeply"},
        {"-", "", FORMULA_NESTING_LIMIT, 6, "nested too deeply"},
        {"max(1,", ")", FORMULA_NESTING_LIMIT, 6, "nested too deeply"},
        {"1 if zero else ", "", FORMULA_NESTING_LIMIT, 6, "nested too deeply"},
        {"", "+1", PROGRAM_STEP_LIMIT, 6 + PROGRAM_STEP_LIMIT, "2048 operations"},
        {"1*", "", FORMULA_LENGTH_LIMIT / 2 - 1, 6, "too long"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *within = repeated(rows[i].before, "a", rows[i].after, rows[i].most);
        char *beyond = repeated(rows[i].before, "a", rows[i].after, rows[i].most + 1);
        check_value(within, true, rows[i].value);
        check_error(beyond, rows[i].error);
        free(within);
        free(beyond);
    }
    char *name = repeated("a", "a", "", FORMULA_NAME_LIMIT);
    check_error(name, "at most 255 characters");
    free(name);

    struct strbuf sum = {0};
    for (int i = 0; i <= PROGRAM_CONSTANT_LIMIT; i++)
        strbuf_addf(&sum, "%s%d", i ? "+" : "a+", i);
    check_error(strbuf_text(&sum), "1024 different numbers");
    strbuf_free(&sum);
}

/* Recordings hold this form, so these texts must never change. */
static void test_stored_form(void **state)
{
    static const char *const rows[][2] = {
        {"b", "[[\"value\", \"input1\"]]"},
        {"2 * 3 + .5", "[[\"value\", 6.5]]"},
        {"(a + b) / (a + b) * (10 * 100)", "[[\"+\", \"input0\", \"input1\"], [\"/\", \"step0\", "
                                           "\"step0\"], [\"*\", \"step1\", 1000]]"},
        {"NaN if -a else duration_time",
         "[[\"negate\", \"input0\"], [\"if\", \"step0\", \"nan\", \"seconds\"]]"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct outcome outcome = compile(rows[i][0], false);
        json_t *json = program_to_json(outcome.program);
        char *text = json_dumps(json, 0);
        assert_string_equal(text, rows[i][1]);
        free(text);
        json_decref(json);
        release(&outcome);
    }
}

static void test_damaged_programs_are_refused(void **state)
{
    static const char *const rows[][2] = {
        {"{}", "an array of 1 to"},
        {"[]", "an array of 1 to"},
        {"[7]", "step 0 of a metric's program: it does not start with a known operation"},
        {"[[\"pow\", 1, 2]]", "known operation"},
        {"[[\"+\", 1]]", "operands of '+' must be 2"},
        {"[[\"+\", 1, \"input2\"]]", "operand 2 is no"},
        {"[[\"value\", null]]", "operand 1 is no"},
        {"[[\"value\", 1], [\"value\", \"step1\"]]", "step 1 of"},
        {"[[\"value\", \"input-1\"]]", "operand 1 is no"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;
        json_t *json = json_loads(rows[i][0], 0, NULL);
        assert_null(program_from_json(json, 2, &err));
        if (!strstr(err.text, rows[i][1]))
            fail_msg("%s: %s", rows[i][0], err.text);
        json_decref(json);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_values),
        cmocka_unit_test(test_what_only_users_write),
        cmocka_unit_test(test_errors_give_column_and_cause),
        cmocka_unit_test(test_only_constant_conditions_drop_events),
        cmocka_unit_test(test_limits),
        cmocka_unit_test(test_stored_form),
        cmocka_unit_test(test_damaged_programs_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
