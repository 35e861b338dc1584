/* Settings, and what of sets the commands do not reach. */
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/files/places.h"
#include "base/text.h"
#include "config/set.h"
#include "config/settings.h"
#include "config/stored.h"

static char home[64];
static struct error err;

static int make_home(void **state)
{
    text_copy(home, sizeof(home), "/tmp/pmtop-config-XXXXXX");
    return mkdtemp(home) ? setenv("XDG_CONFIG_HOME", home, 1) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    return remove(path);
}

static int remove_home(void **state)
{
    return nftw(home, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void write_settings(const char *text)
{
    char *path = places_config("config.json", &err);
    assert_true(save_make_folders(PARENT_OF(path), &err));
    assert_true(save_file(path, text, strlen(text), SAVE_REFRESH, &err));
    free(path);
}

static void assert_settings_hold(const char *wanted)
{
    char *path = places_config("config.json", &err);
    char *text = file_read_text(path, MIB, &err);
    assert_non_null(strstr(text, wanted));
    free(text);
    free(path);
}

static void assert_settings(bool loads, uint32_t interval_ms, enum theme_choice theme,
                            enum pane_style style, const char *start_set)
{
    struct settings settings;
    assert_int_equal(settings_load(&settings, &err), loads);
    assert_int_equal(settings.interval_ms, interval_ms);
    assert_int_equal(settings.theme, theme);
    assert_int_equal(settings.pane_style, style);
    assert_string_equal(settings.start_set, start_set);
    settings_free(&settings);
}

static void settings_lie_over_the_defaults(void **state)
{
    assert_settings(true, INTERVAL_DEFAULT_MS, THEME_AUTO, STYLE_PANES, "overview");
    char *sample = file_read_text("tests/fixtures/version1/settings.json", MIB, &err);
    write_settings(sample);
    free(sample);
    assert_settings(true, 250, THEME_LIGHT, STYLE_HEAT, "scheduler");
    write_settings(
        "\xEF\xBB\xBF{\r\n \"Theme\": \" DARK \", // mine\r\n \"interval_ms\": \"50\",}");
    assert_settings(true, 50, THEME_DARK, STYLE_PANES, "overview");
}

static void saved_settings_keep_unknown_keys(void **state)
{
    char start_set[] = "cache";
    struct settings settings = {20, THEME_MONO, STYLE_TABLE, start_set, false, 0};
    assert_true(settings_save(&settings, &err));
    write_settings("{\"THEME\": \"dark\", \"later\": {\"a\": 1}}");
    assert_true(settings_save(&settings, &err));
    assert_settings(true, 20, THEME_MONO, STYLE_TABLE, "cache");
    assert_settings_hold("\"later\"");
    assert_settings_hold("\"THEME\": \"mono\"");
}

static void wrong_values_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"{\"later\": 20,\n\"theme\": \"pink\"}", "config.json: \"theme\" must be one of"},
        {"{\"a\": [1, {\"b\": \"]\\\"\"}], /* \n */\n\"interval_ms\": 9}",
         "config.json: \"interval_ms\""},
        {"{\n\n\"pane_style\": 1}", "config.json: \"pane_style\""},
        {"{\"start_set\":\n[]}", "config.json: \"start_set\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_settings(cases[i][0]);
        assert_settings(false, INTERVAL_DEFAULT_MS, THEME_AUTO, STYLE_PANES, "overview");
        assert_non_null(strstr(err.text, cases[i][1]));
    }
}

static void a_wrong_value_leaves_the_others_and_stays_until_another_is_chosen(void **state)
{
    write_settings("{\"interval_ms\": 5,\n\"theme\": \"pink\", \"pane_style\": \"heat\", "
                   "\"start_set\": \"cache\"}");
    assert_settings(false, INTERVAL_DEFAULT_MS, THEME_AUTO, STYLE_HEAT, "cache");
    assert_non_null(strstr(err.text, "config.json: \"interval_ms\""));
    assert_non_null(strstr(err.text, "config.json: \"theme\""));

    struct settings settings;
    assert_false(settings_load(&settings, &err));
    settings.interval_ms = 50;
    assert_true(settings_save(&settings, &err));
    assert_settings(false, 50, THEME_AUTO, STYLE_HEAT, "cache");
    assert_settings_hold("\"pink\"");

    write_settings("{\"theme\": \"dark\", \"interval_ms\": 50}");
    settings.interval_ms = INTERVAL_DEFAULT_MS;
    assert_true(settings_save(&settings, &err));
    assert_settings(true, INTERVAL_DEFAULT_MS, THEME_DARK, STYLE_HEAT, "cache");
    settings_free(&settings);
}

static void saving_keeps_comments_beside_their_values(void **state)
{
    write_settings("# mine\n{\n\"theme\": \"dark\", // at \"night\"\n/* two\nlines */\n"
                   "\"later\": [\"a // b\",\n\"c\" # the third\n]}\n// end");
    struct settings settings;
    assert_true(settings_load(&settings, &err));
    settings.theme = THEME_LIGHT;
    for (int round = 0; round < 2; round++) {
        assert_true(settings_save(&settings, &err));
        assert_settings_hold("# mine\n{\n  // at \"night\"\n  \"theme\": \"light\",\n"
                             "  /* two\nlines */\n  \"later\": [\n    \"a // b\",\n"
                             "    # the third\n    \"c\"\n  ],\n");
        assert_settings_hold("\"overview\"\n}\n// end\n");
    }
    settings_free(&settings);
}

static void unreadable_settings_are_named_and_kept(void **state)
{
    static const char *const cases[][2] = {
        {"{\"version\": 2}", "version 2"},
        {"{\n\"theme\"", "config.json:2:"},
    };
    struct settings settings = {20, THEME_MONO, STYLE_TABLE, NULL, false, 0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_settings(cases[i][0]);
        assert_settings(false, INTERVAL_DEFAULT_MS, THEME_AUTO, STYLE_PANES, "overview");
        assert_non_null(strstr(err.text, cases[i][1]));
        assert_false(settings_save(&settings, &err));
        assert_settings_hold(cases[i][0]);
    }
}

static uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % limit;
}

static char *random_text(uint64_t *seed)
{
    static const char *const pieces[] = {"a", "B",  "\"", "\\", " ",  "//",   "/*",        ",]",
                                         "#", "\n", "\t", "é",  "漢", "\x1b", "\U0001F600"};
    struct strbuf text = {0};
    strbuf_add(&text, "<");
    for (uint32_t left = random_below(seed, 6); left; left--)
        strbuf_add(&text, pieces[random_below(seed, COUNT_OF(pieces))]);
    strbuf_add(&text, ">");
    return strbuf_take(&text);
}

static void assert_same_sets(const struct set *a, const struct set *b)
{
    assert_string_equal(a->name, b->name);
    assert_true(text_equal(a->description, b->description));
    assert_int_equal(a->interval_ms, b->interval_ms);
    assert_int_equal(a->items.count, b->items.count);
    for (size_t i = 0; i < a->items.count; i++) {
        assert_string_equal(a->items.items[i].name, b->items.items[i].name);
        assert_true(text_equal(a->items.items[i].formula, b->items.items[i].formula));
    }
}

static void a_set_survives_saving_and_loading(void **state)
{
    uint64_t seed = 1;
    for (int round = 0; round < 60; round++) {
        struct set set = {.name = mem_printf("set %d", round)}, loaded;
        set.description = random_below(&seed, 2) ? random_text(&seed) : NULL;
        set.interval_ms = random_below(&seed, 2) ? 10 + random_below(&seed, 100000) : 0;
        for (uint32_t left = random_below(&seed, 30); left; left--) {
            struct set_item *item = vec_add(&set.items);
            item->name = random_text(&seed);
            item->formula = random_below(&seed, 3) ? NULL : random_text(&seed);
        }
        assert_true(set_save(&set, false, &err));
        assert_true(set_load(&loaded, set.name, &err));
        assert_same_sets(&set, &loaded);
        set_free(&loaded);
        set_free(&set);
    }
}

static void renaming_never_replaces(void **state)
{
    static const char *const names[] = {"one", "two"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct set set = {.name = mem_strdup(names[i])};
        assert_true(set_save(&set, false, &err));
        set_free(&set);
    }
    assert_false(set_rename("one", "two", &err));
    assert_false(set_rename("one", "../out", &err));
    assert_false(set_rename("overview", "mine", &err));
    assert_true(set_rename("one", "one", &err));
    assert_true(set_rename("one", "three", &err));
    assert_true(!set_is_saved("one") && set_is_saved("two") && set_is_saved("three"));
}

static void what_would_not_load_is_not_saved(void **state)
{
    struct set set = {.name = mem_strdup("huge")};
    for (size_t i = 0; i <= SET_ITEM_LIMIT; i++)
        set_items_add(&set.items, "cs", NULL);
    assert_false(set_save(&set, false, &err));
    assert_false(set_is_saved("huge"));
    set_free(&set);
}

#define AT_HOME(test) cmocka_unit_test_setup_teardown(test, make_home, remove_home)

int main(void)
{
    const struct CMUnitTest tests[] = {
        AT_HOME(settings_lie_over_the_defaults),
        AT_HOME(saved_settings_keep_unknown_keys),
        AT_HOME(wrong_values_are_named),
        AT_HOME(a_set_survives_saving_and_loading),
        AT_HOME(a_wrong_value_leaves_the_others_and_stays_until_another_is_chosen),
        AT_HOME(saving_keeps_comments_beside_their_values),
        AT_HOME(unreadable_settings_are_named_and_kept),
        AT_HOME(renaming_never_replaces),
        AT_HOME(what_would_not_load_is_not_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
