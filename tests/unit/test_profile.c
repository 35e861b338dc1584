/* The sums of a profile, its gaps and its limits, and the browser on any profile at any size. */
#include <locale.h>
#include <math.h>

#include "base/text.h"
#include "profile/analysis.h"
#include "profile/export.h"
#include "profile/symbols/demangle.h"
#include "support/unit.h"
#include "term/profile/browser.h"

/* "process;main;leaf", where names in capitals are the kernel's, and those after _ libc's. */
static void add(struct profile *profile, const char *path, uint64_t samples, uint64_t each)
{
    struct strlist names = {0};
    strlist_split(&names, path, ";");
    uint32_t stack = PROFILE_NONE;
    vec_each(name, &names) {
        const enum function_kind kind = name == names.items ? FUNCTION_PROCESS
                                        : **name <= 'Z'     ? FUNCTION_KERNEL
                                        : **name == '_'     ? FUNCTION_LIBC
                                                            : FUNCTION_USER;
        stack = profile_stack(
            profile, stack, profile_function(profile, &(struct function){*name, "m", kind, NULL}));
    }
    amount_add(&profile->stacks.items[stack].self,
               &(struct amount){samples, samples * each, (double)(samples * each * each), 0});
    strlist_free(&names);
}

static struct function_sum row_of(const struct summary *summary, const char *name)
{
    vec_each(row, &summary->rows) {
        if (text_equal(summary->profile->functions.items[row->function].name, name))
            return *row;
    }
    return (struct function_sum){.function = PROFILE_NONE};
}

static void assert_portions(const struct profile *profile, struct portions *portions,
                            const char *wanted)
{
    struct strbuf text = {0};
    vec_each(portion, portions)
        strbuf_addf(&text, "%s=%d ", profile->functions.items[portion->item].name,
                    (int)portion->weight);
    assert_string_equal(strbuf_text(&text), wanted);
    strbuf_free(&text);
    vec_free(portions);
}

static void recursion_counts_once(void **state)
{
    struct profile profile = {0};
    add(&profile, "p;main;sort;sort;sort;compare", 50, 1);
    add(&profile, "p;main;sort;sort", 30, 1);
    add(&profile, "p;main;load;sort;swap", 20, 1);
    struct summary summary;
    summary_build(&summary, &profile);
    const struct function_sum sort = row_of(&summary, "sort");
    assert_int_equal(sort.total, 100);
    assert_int_equal(sort.self.weight, 30);
    assert_int_equal(row_of(&summary, "p").function, PROFILE_NONE);
    struct portions portions = {0};
    summary_callers(&summary, sort.function, &portions);
    assert_portions(&profile, &portions, "main=80 load=20 ");
    summary_callees(&summary, sort.function, &portions);
    assert_portions(&profile, &portions, "compare=50 swap=20 ");
    summary_free(&summary);
    profile_free(&profile);
}

static void an_event_of_the_kernel_is_charged_to_its_caller(void **state)
{
    struct profile profile = {.in_kernel = true};
    add(&profile, "p;main;wait;SYSCALL;SCHEDULE", 7, 1);
    add(&profile, "p;_loader;_open;SYSCALL;SCHEDULE", 2, 1);
    add(&profile, "kworker;WORKER;SCHEDULE", 3, 1);
    struct summary summary;
    summary_build(&summary, &profile);
    assert_int_equal(row_of(&summary, "wait").self.weight, 7);
    assert_int_equal(row_of(&summary, "_open").self.weight, 2);
    assert_int_equal(row_of(&summary, "SCHEDULE").self.weight, 3);
    summary_free(&summary);
    profile_free(&profile);
}

/* Samples of uneven weights, as a frequency gives them. */
static void the_error_covers_the_truth_19_times_in_20(void **state)
{
    unsigned short seed[3] = {1, 2, 3};
    for (int samples = 20; samples <= 500; samples *= 5) {
        int covered = 0;
        for (int run = 0; run < 200; run++) {
            struct profile profile = {0};
            for (int i = 0; i < samples; i++)
                add(&profile, erand48(seed) < 0.2 ? "p;few" : "p;many", 1,
                    100 + (uint64_t)nrand48(seed) % 900);
            struct summary summary;
            summary_build(&summary, &profile);
            const struct amount few = row_of(&summary, "few").self;
            double error = 0;
            assert_true(summary_error(&summary, &few, &error));
            assert_true(error < 1.3 / sqrt(samples));
            covered += fabs(summary_share(&summary, few.weight) - 0.2) <= error;
            summary_free(&summary);
            profile_free(&profile);
        }
        assert_in_range(covered, 182, 200);
    }
}

static void a_full_profile_stops_growing_and_keeps_its_total(void **state)
{
    struct profile profile = {0};
    const uint32_t count = PROFILE_STACK_LIMIT;
    for (uint32_t i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof(name), "f%u", i);
        const uint32_t own =
            profile_function(&profile, &(struct function){.name = name, .module = ""});
        const uint32_t stack = profile_whole_stack(&profile, (uint32_t[]){own, i / 7, 0}, 3);
        profile.stacks.items[stack].self.weight++;
    }
    assert_in_range(profile.functions.count, 1, PROFILE_FUNCTION_LIMIT + 2);
    assert_in_range(profile.stacks.count, 1, PROFILE_STACK_LIMIT + PROFILE_FUNCTION_LIMIT + 3);
    assert_int_equal(profile_total(&profile).weight, count);
    profile_free(&profile);
}

/* Ten samples of 100 each, in a process that does not exist. */
static void assert_gaps(struct sampler sampler, bool throttled, struct sampler_counts counts,
                        const char *wanted)
{
    sampler.fields = SAMPLE_FIELDS;
    sampler.period = 100;
    sampler.reads_lost = true;
    const struct event event = {.name = (char *)"e", .scale = 1, .is_clock = sampler.is_clock};
    struct analysis *analysis = mem_alloc(sizeof(*analysis));
    analysis_init(analysis, &sampler,
                  &(struct profile_request){&(struct target){0}, false, &event, 1, 0, 0}, 0);
    const struct {
        struct perf_event_header header;
        uint64_t ip;
        struct record_trailer origin;
        uint64_t chain_length;
    } sample = {{PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(sample)},
                1,
                {{INT32_MAX, INT32_MAX}, 0},
                0};
    for (int i = 0; i < 10; i++)
        analysis_take(analysis, &sample.header);
    if (throttled)
        analysis_take(analysis, &(struct perf_event_header){PERF_RECORD_THROTTLE, 0, 8});
    struct profile profile;
    analysis_report(analysis, &counts, 1, &profile);
    struct strbuf text = {0};
    export_folded(&profile, &text);
    assert_true(text_ends_with(text.text, "(unknown);[unknown] 1000\n"));
    strbuf_truncate(&text, text.length - strlen("(unknown);[unknown] 1000\n"));
    assert_string_equal(text.text, wanted);
    strbuf_free(&text);
    profile_free(&profile);
    analysis_free(analysis);
    free(analysis);
}

static void what_was_counted_and_not_sampled_has_rows(void **state)
{
    const struct sampler hardware = {.is_hardware = true};
    assert_gaps(hardware, false, (struct sampler_counts){1000, 1020, 0, false, 1}, "");
    assert_gaps(hardware, true, (struct sampler_counts){1350, 2000, 3, false, 1},
                "[throttled] 650\n[lost] 300\n[unsampled] 50\n");
    assert_gaps(hardware, false, (struct sampler_counts){1100, 1100, 50, false, 1}, "[lost] 100\n");
    assert_gaps(hardware, false, (struct sampler_counts){1000, 1700, 0, true, 1},
                "[unsampled] 700\n");
    assert_gaps((struct sampler){.is_clock = true, .lacks_kernel = true}, false,
                (struct sampler_counts){5000, 5000, 0, false, 2},
                "[kernel] 3800\n[unsampled] 200\n");
}

static void take_switch(struct analysis *analysis, uint16_t misc, uint64_t time_ns)
{
    const struct {
        struct perf_event_header header;
        struct record_trailer origin;
    } record = {{PERF_RECORD_SWITCH, misc, sizeof(record)}, {{INT32_MAX, INT32_MAX}, time_ns}};
    analysis_take(analysis, &record.header);
}

static void a_wait_that_is_open_while_records_are_lost_is_lost(void **state)
{
    const struct sampler sampler = {.lacks_kernel = true};
    struct analysis *analysis = mem_alloc(sizeof(*analysis));
    analysis_init(analysis, &sampler, &(struct profile_request){.target = &(struct target){0}}, 0);
    take_switch(analysis, PERF_RECORD_MISC_SWITCH_OUT, 100);
    take_switch(analysis, 0, 130);
    take_switch(analysis, PERF_RECORD_MISC_SWITCH_OUT, 200);
    analysis_take(analysis, &(struct perf_event_header){PERF_RECORD_LOST, 0, 8});
    take_switch(analysis, 0, 900);
    struct strbuf text = {0};
    export_folded(&analysis->profile, &text);
    assert_string_equal(text.text, "(unknown);[kernel] 30\n(unknown);[lost] 700\n");
    strbuf_free(&text);
    analysis_free(analysis);
    free(analysis);
}

static void a_new_mapping_replaces_what_it_covers(void **state)
{
    const pid_t pid = INT32_MAX;
    struct maps maps = {0};
    objects_init(&maps.objects);
    maps_exec(&maps, pid, "p");
    maps_add(&maps, pid, (struct mapping){100, 400, 1000, NULL}, "/no/old", &(struct file_id){0});
    maps_fork(&maps, pid - 1, pid);
    maps_add(&maps, pid, (struct mapping){200, 300, 0, NULL}, "/no/new (deleted)",
             &(struct file_id){0});
    struct address_space *space = maps_space(&maps, pid, pid);
    assert_string_equal(maps_locate(&maps, space, 250).object->path, "/no/new");
    assert_int_equal(maps_locate(&maps, space, 300).address, 1200);
    assert_int_equal(maps_locate(&maps, space, 199).address, 1099);
    assert_false(maps_locate(&maps, space, 400).is_mapped);
    assert_string_equal(maps_locate(&maps, maps_space(&maps, pid - 1, pid - 1), 250).object->path,
                        "/no/old");
    for (int sweep = 0; sweep < 2; sweep++)
        maps_sweep(&maps, true);
    assert_int_equal(maps.spaces.count, 0);
    maps_free(&maps);
}

static const char *kernel_name(struct symbol_table *table, FILE *file, uint64_t address)
{
    symbol_table_read_kallsyms(table, file, address);
    const struct symbol *symbol = symbol_table_find(table, address);
    return symbol ? symbol_name(table, symbol) : "";
}

/* Modules lie above the kernel on x86-64, and below it on arm64. */
static void the_kernels_names_are_read_as_far_as_needed(void **state)
{
    static char list[] = "0 A percpu\n100 T first\n100 T alias\n1f0 t __pfx_second\n200 t second\n"
                         "300 W third\n400 T _etext\n500 D data\n"
                         "900 t high\t[a]\n800 t middle\t[b]\n50 t low\t[c]\na00 t end\t[bpf]\n";
    static const struct {
        uint64_t address;
        const char *name;
    } wanted[] = {{0x1f8, "first"},  {0x200, "second"}, {0x3ff, "third"},
                  {0x810, "middle"}, {0x60, "low"},     {0x910, "high"}};
    for (size_t first = 0; first < COUNT_OF(wanted); first++) {
        FILE *file = fmemopen(list, strlen(list), "r");
        struct symbol_table table = {0};
        for (size_t i = 0; i < COUNT_OF(wanted); i++) {
            const size_t at = (first + i) % COUNT_OF(wanted);
            assert_string_equal(kernel_name(&table, file, wanted[at].address), wanted[at].name);
            if (first == 0 && i < 3)
                assert_int_equal(table.count, i + 2);
        }
        symbol_table_free(&table);
        fclose(file);
    }
}

/* Each parameter is a template of the one before, twice. */
static void a_name_that_doubles_thirty_times_is_cut(void **state)
{
    struct strbuf name = {0};
    strbuf_add(&name, "_Z1fI1AI1BS1_E");
    for (int i = 2; i < 35; i++) {
        const char id = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i];
        strbuf_addf(&name, "S0_IS%c_S%c_E", id, id);
    }
    strbuf_add(&name, "Evv");
    char room[DEMANGLED_SIZE];
    assert_int_equal(strlen(demangle(room, name.text)), DEMANGLED_SIZE - 1);
    strbuf_free(&name);
}

static void a_name_that_does_not_fit_loses_its_template_arguments(void **state)
{
    static const char *const pairs[][2] = {
        {"set<int>::at", "set<int>::at"},
        {"std::map<int, std::less<int> >::find<long>", "std::map<>::find<>"},
        {"std::ostream<char>::operator<<", "std::ostream<>::operator<<"},
        {"std::unique_ptr<int>::operator->", "std::unique_ptr<>::operator->"},
        {"<Vec<fn() -> u8> as Drop>::drop::<u8>", "<Vec<> as Drop>::drop::<>"},
        {"JS:*a<b is never closed", "JS:*a<b is never closed"},
    };
    char room[DEMANGLED_SIZE];
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_string_equal(scene_short_name(room, &(struct function){.name = pairs[i][0]}, 12),
                            pairs[i][1]);
}

static void grow_at_random(struct profile *profile, unsigned short seed[3])
{
    static const char *const names[] = {"main",
                                        "SYS",
                                        "漢字漢字漢字",
                                        "a",
                                        "b",
                                        "\033[2Jx",
                                        "a_very_long_name_that_no_column_of_the_screen_can_hold"};
    struct strbuf path = {0};
    strbuf_add(&path, nrand48(seed) % 4 ? "p" : "q");
    for (long depth = 1 + nrand48(seed) % (nrand48(seed) % 8 ? 5 : 60); depth > 0; depth--)
        strbuf_addf(&path, ";%s", names[nrand48(seed) % (long)COUNT_OF(names)]);
    add(profile, path.text, 1, 1 + (uint64_t)nrand48(seed) % 1000);
    const uint32_t line = (uint32_t)profile->spots.count;
    profile_add_spot(
        profile,
        &(struct spot){.function = profile->stacks.items[profile->stacks.count - 1].function,
                       .address = line,
                       .weight = 1,
                       .file = "/src/a.c",
                       .text = "x++;",
                       .line = line});
    strbuf_free(&path);
}

static void the_browser_takes_any_keys_at_any_size(void **state)
{
    static const enum action actions[] = {DO_UP,      DO_DOWN,      DO_DOWN,  DO_LEFT, DO_RIGHT,
                                          DO_PAGE_UP, DO_PAGE_DOWN, DO_FIRST, DO_LAST, DO_TOGGLE,
                                          DO_OPEN,    DO_BACK,      DO_BACK,  DO_STYLE};
    unsigned short seed[3] = {4, 5, 6};
    struct browser browser = {0};
    struct canvas canvas = {.glyphs = &unicode_glyphs};
    unsigned seen = 0;
    for (int step = 0; step < 6000; step++) {
        if (step % 2000 == 0)
            browser_clear(&browser);
        if (step % 25 == 0)
            canvas_resize(&canvas, 28 + (int)(nrand48(seed) % (step % 100 ? 60 : 200)),
                          4 + (int)(nrand48(seed) % 30));
        if (step % 20 == 19) {
            grow_at_random(&browser.profile, seed);
            text_copy(browser.filter, sizeof(browser.filter),
                      (const char *[]){"", "", "", "a", "none"}[nrand48(seed) % 5]);
            browser_update(&browser);
        }
        browser_draw(&browser, &canvas, canvas_clear(&canvas), "path", "waiting");
        seen |= 1U << (browser.is_open ? BROWSE_STYLE_COUNT : browser.style);
        if (browser.style == BROWSE_FLAME && !browser.is_open && browser.scene.summary.total.weight)
            assert_int_equal(scene_stack(&browser.scene, browser.scene.stack)->function,
                             browser.scene.function);
        const struct hotspot *spot = canvas_hotspot_at(&canvas, (int)(nrand48(seed) % canvas.width),
                                                       (int)(nrand48(seed) % canvas.height));
        if (step % 7 == 0 && spot && !spot->key)
            browser_click(&browser, spot->item);
        else
            browser_act(&browser, actions[nrand48(seed) % (long)COUNT_OF(actions)]);
    }
    assert_int_equal(seen, 15);
    browser_free(&browser);
    canvas_free(&canvas);
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recursion_counts_once),
        cmocka_unit_test(an_event_of_the_kernel_is_charged_to_its_caller),
        cmocka_unit_test(the_error_covers_the_truth_19_times_in_20),
        cmocka_unit_test(a_full_profile_stops_growing_and_keeps_its_total),
        cmocka_unit_test(what_was_counted_and_not_sampled_has_rows),
        cmocka_unit_test(a_wait_that_is_open_while_records_are_lost_is_lost),
        cmocka_unit_test(a_new_mapping_replaces_what_it_covers),
        cmocka_unit_test(the_kernels_names_are_read_as_far_as_needed),
        cmocka_unit_test(a_name_that_doubles_thirty_times_is_cut),
        cmocka_unit_test(a_name_that_does_not_fit_loses_its_template_arguments),
        cmocka_unit_test(the_browser_takes_any_keys_at_any_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
