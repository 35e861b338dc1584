/* JSON as people write it, and outside text in the JSON that we write. */
#include "base/json.h"
#include "support/unit.h"

static struct error err;

static void assert_dumps(json_t *value, const char *wanted)
{
    struct strbuf out = {0};
    assert_non_null(value);
    json_add_compact(&out, value);
    assert_string_equal(out.text, wanted);
    strbuf_free(&out);
    json_decref(value);
}

static void comments_and_trailing_commas_pass_and_strings_stay(void **state)
{
    assert_dumps(
        json_parse("# a\n{\"a\": [1, /* b */ 2, // c\n], /**//**/\n\"//\\\",]\": \"#/*\",}", "f",
                   &err),
        "{\"a\":[1,2],\"//\\\",]\":\"#/*\"}");
}

static void a_fault_gets_its_line(void **state)
{
    static const char *const cases[][2] = {
        {" \n// nothing\n", "f:1:1: the file is empty"},
        {"/* one\ntwo */ {\n\"a\" 1}", "f:3:"},
        {"{\"a\": 1,\n\"a\": 2}", "duplicate"},
        {"[1,\n/* never closed", "f:2:"},
        {"[1,,]", "f:1:"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(json_parse(cases[i][0], "f", &err));
        assert_holds(err.text, cases[i][1]);
    }
}

static void too_many_values_are_refused_before_they_take_memory(void **state)
{
    struct strbuf text = {0};
    strbuf_add(&text, "[\n");
    for (size_t i = 0; i < JSON_VALUE_LIMIT / 2; i++)
        strbuf_add(&text, "{},");
    strbuf_add(&text, "{}]");
    assert_null(json_parse(text.text, "f", &err));
    assert_holds(err.text, "limit");
    strbuf_free(&text);
}

static void keys_and_numbers_are_taken_as_people_type_them(void **state)
{
    json_t *root = json_parse("{\" Good \": [16, 16.0, \"16\", \" 0x10 \", \"16.0\", 1.6e1],"
                              "\"BAD\": [-1, 1.5, \"\", \"1,000\", true, null, 1e300, \"nan\"]}",
                              "f", &err);
    uint64_t number = 0;
    for (size_t i = 0; i < 6; i++) {
        assert_true(json_to_number(json_array_get(json_member(root, "good"), i), &number));
        assert_int_equal(number, 16);
    }
    assert_int_equal(json_array_size(json_member(root, "bad")), 8);
    for (size_t i = 0; i < 8; i++)
        assert_false(json_to_number(json_array_get(json_member(root, "bad"), i), &number));
    json_decref(root);
}

static void only_known_versions_pass(void **state)
{
    static const char *const cases[][2] = {
        {"{}", NULL},
        {"{\"Version\": \"1\"}", NULL},
        {"{\"version\": 2}", "version 2"},
        {"[]", "one JSON object"},
        {"{\"version\": 0}", "whole number"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *root = json_parse(cases[i][0], "f", &err);
        assert_int_equal(json_check_version(root, 1, "f", &err), !cases[i][1]);
        if (cases[i][1])
            assert_holds(err.text, cases[i][1]);
        json_decref(root);
    }
}

static void outside_text_is_written_in_ascii_by_both_writers(void **state)
{
    const char *text = "\"\\\033\177\xFFé😀";
    const char *wanted = "\"\\\"\\\\\\u001B\\u007F\\uFFFD\\u00E9\\uD83D\\uDE00\"";
    struct strbuf out = {0};
    json_add_quoted(&out, text);
    assert_string_equal(out.text, wanted);
    assert_dumps(json_text(text), wanted);
    strbuf_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comments_and_trailing_commas_pass_and_strings_stay),
        cmocka_unit_test(a_fault_gets_its_line),
        cmocka_unit_test(too_many_values_are_refused_before_they_take_memory),
        cmocka_unit_test(keys_and_numbers_are_taken_as_people_type_them),
        cmocka_unit_test(only_known_versions_pass),
        cmocka_unit_test(outside_text_is_written_in_ascii_by_both_writers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
