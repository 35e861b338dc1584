/* Reading and writing files. */
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/places.h"
#include "base/files/save.h"
#include "base/text.h"
#include "support/unit.h"

static char scratch[32];
static struct error err;

static int enter_scratch(void **state)
{
    text_copy(scratch, sizeof(scratch), "/tmp/pmtop-save-XXXXXX");
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *at)
{
    return remove(path);
}

static int remove_scratch(void **state)
{
    return chdir("/") || nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static bool save(const char *path, const char *text, enum save_mode mode)
{
    return save_file(path, text, strlen(text), mode, &err);
}

static void assert_content(const char *path, const char *wanted)
{
    char *text = file_read_text(path, KIB, &err);
    assert_string_equal(text ? text : err.text, wanted);
    free(text);
}

static void a_new_file_never_replaces_one(void **state)
{
    assert_true(save("new", "first", SAVE_NEW));
    assert_false(save("new", "second", SAVE_NEW));
    assert_content("new", "first");
}

static void a_replaced_file_keeps_its_mode_and_its_links(void **state)
{
    assert_true(save_make_folders("a//b/", &err));
    assert_int_equal(symlink("b/real", "a/link") || symlink("a/link", "outer"), 0);
    assert_true(save("outer", "old", SAVE_REPLACE));
    assert_int_equal(chmod("a/b/real", 0600), 0);
    assert_true(save("outer", "new", SAVE_REFRESH));
    assert_content("a/b/real", "new");
    struct stat status;
    assert_int_equal(lstat("a/b/real", &status), 0);
    assert_int_equal(status.st_mode, S_IFREG | 0600);
}

static void a_failure_names_its_cause(void **state)
{
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_false(save("loop", "", SAVE_REPLACE));
    assert_holds(err.text, strerror(ELOOP));
    assert_false(save("missing/file", "", SAVE_REPLACE));
    assert_holds(err.text, "check that its folder exists");
    assert_false(save("/dev/full", "x", SAVE_REPLACE));
    assert_holds(err.text, "free some space");
    assert_true(save("plain", "", SAVE_NEW));
    assert_false(save_make_folders("plain/below", &err));
    assert_holds(err.text, strerror(ENOTDIR));

    struct strbuf path = {0};
    strbuf_repeat(&path, 'x', 5000);
    assert_false(save(path.text, "", SAVE_REPLACE) || save_make_folders(path.text, &err));
    assert_holds(err.text, strerror(ENAMETOOLONG));
    strbuf_free(&path);
}

static void reading_ends_at_the_limit_and_never_waits_for_a_writer(void **state)
{
    assert_null(file_read_text("/dev/zero", KIB, &err));
    assert_holds(err.text, "/dev/zero: larger than the limit of 1 KiB");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_content("pipe", "");
}

static void a_look_that_failed_is_told_from_an_absent_file(void **state)
{
    struct strlist names = {0};
    struct rlimit before;
    file_forget_trouble();
    assert_int_equal(file_list("absent", &names), ENOENT);
    assert_true(file_check_trouble(&err));

    assert_int_equal(getrlimit(RLIMIT_NOFILE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, before.rlim_max}), 0);
    const int failure = file_list(scratch, &names);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &before), 0);
    assert_int_equal(failure, EMFILE);
    assert_false(file_check_trouble(&err));
    assert_holds(err.text, scratch);
}

static void a_path_has_a_parent(void **state)
{
    static const char *const cases[][2] = {{"a", "."}, {"/a", "/"}, {"/", "/"}, {"a//b//", "a"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(PARENT_OF(cases[i][0]), cases[i][1]);
}

static void places_ignore_relative_and_repeated_folders(void **state)
{
    setenv("HOME", "/h", 1);
    setenv("XDG_DATA_HOME", "relative", 1);
    setenv("XDG_DATA_DIRS", "/a:b::/a", 1);
    struct strlist paths = {0};
    places_data_search("x", &paths);
    char *joined = strlist_join(&paths, " ");
    assert_string_equal(joined, "/h/.local/share/pmtop/x /a/pmtop/x");
    free(joined);
    strlist_free(&paths);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_file_never_replaces_one),
        cmocka_unit_test(a_replaced_file_keeps_its_mode_and_its_links),
        cmocka_unit_test(a_failure_names_its_cause),
        cmocka_unit_test(reading_ends_at_the_limit_and_never_waits_for_a_writer),
        cmocka_unit_test(a_look_that_failed_is_told_from_an_absent_file),
        cmocka_unit_test(a_path_has_a_parent),
        cmocka_unit_test(places_ignore_relative_and_repeated_folders),
    };
    return cmocka_run_group_tests(tests, enter_scratch, remove_scratch);
}
