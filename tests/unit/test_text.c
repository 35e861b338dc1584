/* Strings, and text as people save it. */
#include <locale.h>

#include "base/containers/arena.h"
#include "base/containers/strlist.h"
#include "base/containers/strmap.h"
#include "base/files/decode.h"
#include "base/text.h"
#include "support/unit.h"

static void assert_adds(void (*add)(struct strbuf *, const char *), const char *text,
                        const char *wanted)
{
    struct strbuf out = {0};
    add(&out, text);
    assert_string_equal(strbuf_text(&out), wanted);
    strbuf_free(&out);
}

static void what_could_steer_a_terminal_becomes_a_question_mark(void **state)
{
    static const char *const cases[][2] = {
        {"a\033[2Jb", "a?[2Jb"},
        {"\302\2332J", "?2J"},
        {"a\tb\r\n", "a b  "},
        {"\177", "?"},
        {"\xE2\x80\xAE\xE2\x80\xAC", "??"},
        {"\xFF\xFE", "??"},
        {"\xC0\x9B", "??"},
        {"\xED\xA0\x80", "???"},
        {"\xE6\x97", "??"},
        {"\xF4\x90\x80\x80", "????"},
        {"é日😀", "é日😀"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_adds(text_add_printable, cases[i][0], cases[i][1]);
    assert_adds(text_add_valid, "\033\xFF", "\033\xEF\xBF\xBD");
}

static void every_character_survives_writing_and_reading(void **state)
{
    struct strbuf out = {0};
    for (uint32_t character = 1; character <= 0x10FFFF; character += character < 0x10100 ? 1 : 97) {
        if (character >= 0xD800 && character <= 0xDFFF)
            continue;
        strbuf_truncate(&out, 0);
        text_add_char(&out, character);
        const char *cursor = out.text;
        assert_int_equal(text_next_char(&cursor), character);
        assert_int_equal(*cursor, '\0');
    }
    strbuf_free(&out);
}

static void a_copy_never_ends_in_half_a_character(void **state)
{
    char out[6];
    text_copy(out, sizeof(out), "日本");
    assert_string_equal(out, "日");
    text_copy(out, sizeof(out), "abcdef");
    assert_string_equal(out, "abcde");
}

static void wide_characters_take_two_columns(void **state)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        print_message("there is no C.UTF-8 locale\n");
        skip();
    }
    struct strbuf out = {0};
    text_add_padded(&out, "日e\xCC\x81", 5);
    text_add_padded(&out, "long", 2);
    assert_string_equal(out.text, "日e\xCC\x81  long");
    strbuf_free(&out);
    const char *rest = NULL;
    assert_int_equal(text_wrap("日本語", 5, &rest), strlen("日本"));
    assert_int_equal(text_wrap("日本語", 1, &rest), strlen("日"));
}

static void add_wrapped(struct strbuf *out, const char *text)
{
    while (*text) {
        const char *start = text;
        strbuf_add_bytes(out, start, text_wrap(start, 7, &text));
        strbuf_add_char(out, '|');
    }
}

static void wrapping_breaks_at_blanks_and_keeps_paragraphs(void **state)
{
    assert_adds(add_wrapped, "one two three", "one two|three|");
    assert_adds(add_wrapped, "unbreakable", "unbreak|able|");
    assert_adds(add_wrapped, "a\n\nb", "a||b|");
    assert_adds(add_wrapped, "one two \nthree", "one two|three|");
}

static void a_shell_word_is_quoted_where_it_must_be(void **state)
{
    assert_adds(text_add_shell_word, "cpu/event=0x3c/u", "cpu/event=0x3c/u");
    assert_adds(text_add_shell_word, "", "''");
    assert_adds(text_add_shell_word, "{a,b}", "'{a,b}'");
    assert_adds(text_add_shell_word, "it's $HOME", "'it'\\''s $HOME'");
}

static void distance_counts_a_swap_as_one_edit(void **state)
{
    assert_int_equal(text_distance("cycles", "CYCLES", 2), 0);
    assert_int_equal(text_distance("cycels", "cycles", 2), 1);
    assert_int_equal(text_distance("kitten", "sitting", 3), 3);
    assert_int_equal(text_distance("kitten", "sitting", 1), 2);
    assert_int_equal(text_distance("", "ab", 2), 2);
}

#define assert_decodes(bytes, wanted) check_decoded(bytes, sizeof(bytes) - 1, wanted)

static void check_decoded(const char *bytes, size_t size, const char *wanted)
{
    struct error err;
    char *text = decode_text(bytes, size, "f", &err);
    if (text)
        assert_string_equal(text, wanted);
    else
        assert_true(text_starts_with(err.text, wanted) && strstr(err.text, "iconv -f"));
    free(text);
}

static void marks_and_line_ends_give_the_same_text(void **state)
{
    assert_decodes("a\nb", "a\nb");
    assert_decodes("a\r\nb\rc\r\n\r\n", "a\nb\nc\n\n");
    assert_decodes("\xEF\xBB\xBFx", "x");
    assert_decodes("é日😀\xEF\xBF\xBD", "é日😀\xEF\xBF\xBD");
}

static void other_encodings_are_refused_at_their_line(void **state)
{
    assert_decodes("\xFF\xFEx\0", "f:1: this is not UTF-8");
    assert_decodes("x\0y\0", "f:1: this is not UTF-8");
    assert_decodes("é\r\n\n\xE9t\xE9", "f:3: this is not UTF-8");
}

static void a_map_keeps_every_key_as_it_grows(void **state)
{
    struct arena arena = {0};
    struct strmap exact = {0}, any = {.any_case = true};
    for (int i = 0; i < 5000; i++) {
        char *key = arena_printf(&arena, "Key%d", i);
        strmap_put(&exact, key, key);
        strmap_put(&any, key, key);
    }
    for (int i = 0; i < 5000; i += 7) {
        const char *key = arena_printf(&arena, "KEY%d", i);
        assert_null(strmap_get(&exact, key));
        assert_true(text_equal_any_case(strmap_get(&any, key), key));
    }
    strmap_free(&exact);
    strmap_free(&any);
    arena_free(&arena);
}

static void a_list_is_split_trimmed_and_sorted_naturally(void **state)
{
    struct strlist list = {0};
    strlist_split(&list, " cpu10;;cpu2 , cpu1", ",;");
    strlist_sort(&list);
    char *joined = strlist_join(&list, " ");
    assert_string_equal(joined, "cpu1 cpu2 cpu10");
    free(joined);
    strlist_free(&list);
}

static void a_long_message_keeps_its_place_and_its_cause(void **state)
{
    struct strbuf name = {0};
    struct error err;
    strbuf_repeat(&name, 'x', 100000);
    error_usage(&err, "'%s' is unknown", name.text);
    error_prefix(&err, "set.json:%d", 3);
    assert_true(text_starts_with(err.text, "set.json:3: 'xxx"));
    assert_true(text_ends_with(err.text, "xxx' is unknown"));
    assert_int_equal(err.kind, ERROR_USAGE);
    strbuf_free(&name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_could_steer_a_terminal_becomes_a_question_mark),
        cmocka_unit_test(every_character_survives_writing_and_reading),
        cmocka_unit_test(a_copy_never_ends_in_half_a_character),
        cmocka_unit_test(wide_characters_take_two_columns),
        cmocka_unit_test(wrapping_breaks_at_blanks_and_keeps_paragraphs),
        cmocka_unit_test(a_shell_word_is_quoted_where_it_must_be),
        cmocka_unit_test(distance_counts_a_swap_as_one_edit),
        cmocka_unit_test(marks_and_line_ends_give_the_same_text),
        cmocka_unit_test(other_encodings_are_refused_at_their_line),
        cmocka_unit_test(a_map_keeps_every_key_as_it_grows),
        cmocka_unit_test(a_list_is_split_trimmed_and_sorted_naturally),
        cmocka_unit_test(a_long_message_keeps_its_place_and_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
