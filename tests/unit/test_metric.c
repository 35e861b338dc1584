/* Metrics meeting a machine: names, states, core types and the top-down tree. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/files/embedded.h"
#include "base/text.h"
#include "catalog/load.h"
#include "catalog/metrics/metric.h"
#include "catalog/metrics/resolve.h"
#include "catalog/metrics/topdown.h"
#include "support/program.h"

#define SMT "/sys/devices/system/cpu/smt/active"
#define NMI "/proc/sys/kernel/nmi_watchdog"

static const double counts[] = {10, 3, 2, 1, 1, 1, 1, 1};

static struct machine *machine;
static struct catalog *catalog;
static struct metric_context context;
static struct metric_list metrics;
static struct error err;

static int close_all(void **state)
{
    metric_list_free(&metrics);
    if (catalog) {
        catalog_free(catalog);
        machine_close(machine);
    }
    catalog = NULL;
    context = (struct metric_context){0};
    return 0;
}

/* An example machine, perhaps with a catalog of tests/fixtures/metrics and one file changed. */
static void open_example(const char *example, const char *fixture, const char *path,
                         const char *content)
{
    close_all(NULL);
    char *name = mem_printf("config/machines/%s.json", example);
    json_t *description = json_parse(embedded_text(name), name, &err);
    if (path)
        json_object_set_new(json_object_get(description, "files"), path, json_string(content));
    machine = machine_open(reader_from_json(description, name, &err), NULL);
    struct catalog_options options = {0};
    struct strlist warnings = {0};
    if (fixture)
        strlist_addf(&options.paths, "tests/fixtures/metrics/%s.json", fixture);
    catalog = catalog_load(machine, &options, CATALOG_QUICK, &warnings, &err);
    if (!catalog)
        fail_msg("%s", err.text);
    strlist_free(&warnings);
    strlist_free(&options.paths);
    json_decref(description);
    free(name);
}

static const struct metric *resolve(const char *name)
{
    metric_list_free(&metrics);
    if (!metric_resolve(catalog, name, &context, &metrics, &err))
        fail_msg("%s", err.text);
    return metrics.items;
}

static const struct metric *define(const char *name, const char *formula)
{
    metric_list_free(&metrics);
    if (!metric_define(catalog, name, formula, &context, &metrics, &err))
        fail_msg("%s", err.text);
    return metrics.items;
}

static void check_value(const struct metric *metric, size_t inputs, double value)
{
    if (metric->state != STATE_AVAILABLE)
        fail_msg("%s: %s", metric->name, metric->reason);
    assert_int_equal(metric->value_input_count, inputs);
    const double found = program_run(metric->program, counts, 2);
    if (!(fabs(found - value) < 1e-9))
        fail_msg("%s gives %g, not %g", metric->formula, found, value);
}

static void check_has(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

static void check_refused(const char *name, const char *formula, const char *message)
{
    metric_list_free(&metrics);
    assert_false(metric_define(catalog, name, formula, &context, &metrics, &err));
    assert_int_equal(err.kind, ERROR_USAGE);
    assert_int_equal(metrics.count, 0);
    check_has(err.text, message);
}

/* Each metric as "NAME " or "NAME@CORE-TYPE ". */
static void check_rows(const char *expected)
{
    struct strbuf rows = {0};
    vec_each(metric, &metrics)
        strbuf_addf(&rows, "%s%s%s ", metric->name, metric->core_type ? "@" : "",
                    metric->core_type ? metric->core_type : "");
    assert_string_equal(strbuf_text(&rows), expected);
    strbuf_free(&rows);
}

static void test_references_share_inputs(void **state)
{
    open_example("skylake", "rules", NULL, NULL);
    const struct metric *metric = resolve("TWICE");
    check_value(metric, 2, 13 * 13 + 10);
    assert_string_equal(metric->name, "TWICE");
    assert_true(metric->scale == 100);
    assert_string_equal(metric->unit, "%");
    check_value(resolve("guarded"), 1, 10);
    check_value(resolve("latency"), 1, 10 * 12.5 + 12.5);
}

static void test_states_name_their_cause(void **state)
{
    static const struct {
        const char *name;
        enum state state;
        const char *reason;
    } rows[] = {
        {"needy", STATE_MISSING_EVENT, "needs NO.SUCH"},
        {"indirect", STATE_MISSING_EVENT, "needs NO.SUCH"},
        {"no_latency", STATE_MISSING_EVENT, "needs cycles:R: only sampling"},
        {"bound_to_chip", STATE_MISSING_EVENT, "identifier is chip[0-9]"},
        {"slotted", STATE_UNSUPPORTED, "needs #slots"},
        {"ring_a", STATE_UNSUPPORTED, "a cycle"},
        {"garbled", STATE_UNSUPPORTED, "column 9"},
        {"odd_literal", STATE_UNSUPPORTED, "#moons"},
    };
    open_example("skylake", "rules", NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct metric *metric = resolve(rows[i].name);
        assert_int_equal(metric->state, rows[i].state);
        check_has(metric->reason, rows[i].reason);
        struct entry_list listed = {0};
        catalog_find_metrics(catalog, rows[i].name, &listed);
        assert_int_equal(listed.items[0]->state, rows[i].state);
        check_has(listed.items[0]->reason, rows[i].reason);
        vec_free(&listed);
    }
    open_example("z15", NULL, "/proc/service_levels",
                 "CPU-MF: Counter facility: version=3.6 authorization=0002\n");
    assert_int_equal(resolve("problem_state_share")->state, STATE_NOT_AUTHORIZED);
    check_has(metrics.items->reason, "PROBLEM_STATE_INSTRUCTIONS");
}

static void test_thresholds_add_inputs_only_when_wanted(void **state)
{
    open_example("skylake", "rules", NULL, NULL);
    assert_null(resolve("flagged")->threshold);
    assert_int_equal(metrics.items->inputs.count, 1);

    context.with_threshold = true;
    check_value(resolve("flagged"), 1, 10);
    assert_int_equal(metrics.items->inputs.count, 2);
    assert_true(program_run(metrics.items->threshold, (double[]){6, 2}, 1) == 1);
    assert_true(program_run(metrics.items->threshold, (double[]){6, 1}, 1) == 0);

    check_value(resolve("unflagged"), 1, 10);
    assert_null(metrics.items->threshold);
    assert_int_equal(metrics.items->inputs.count, 1);
}

static void test_groups_and_constraints(void **state)
{
    for (int on = 0; on <= 1; on++) {
        open_example("skylake", "rules", SMT, on ? "1" : "0");
        assert_int_equal(resolve("not_with_smt")->ungrouped, on);
        assert_true(resolve("never")->ungrouped);
        open_example("skylake", "rules", NMI, on ? "1" : "0");
        assert_int_equal(resolve("not_with_nmi")->ungrouped, on);
        assert_false(resolve("not_with_both")->ungrouped);
        context.with_threshold = true;
        assert_int_equal(resolve("not_with_both")->ungrouped, on);
    }
    resolve("PAIR");
    check_rows("shared twice ");
    assert_false(metrics.items[0].ungrouped);
    assert_true(metrics.items[1].ungrouped);
    assert_false(resolve("other")->ungrouped);

    assert_true(metric_exists(catalog, "pair"));
    assert_false(metric_exists(catalog, "pai"));
    assert_false(metric_exists(catalog, "cycles"));
    assert_false(metric_resolve(catalog, "twize", &context, &metrics, &err));
    check_has(err.text, "twice");
}

static void test_a_question_mark_makes_a_metric_for_each_chip(void **state)
{
    open_example("skylake", "rules", "/sys/devices/hv_24x7/interface/sockets", "3\n");
    resolve("per_chip");
    check_rows("per_chip_0 per_chip_1 per_chip_2 ");
    assert_int_equal(resolve("per_chip_2")->inputs.items->parts.items->encoding.config, 0x210);
    check_rows("per_chip_2 ");
    assert_false(metric_exists(catalog, "shared_2"));
}

static void test_users_formulas(void **state)
{
    open_example("skylake", NULL, SMT, "1");
    check_value(define("x", "page-faults / cs - context-switches"), 2, 10.0 / 3 - 3);
    check_value(define("x", "100 * IPC + instructions / duration_time"), 2, 1000.0 / 3 + 5);
    check_value(define("x", "cpu/event=0xc0,cmask=1/u / cycles:u - cycles"), 3, 10.0 / 3 - 2);
    check_value(define("cs", "2 * cs"), 1, 20);
    check_value(define("x", "#smt_on + 2 * #target_cpu + 4 * #core_wide + 8 * #has_pmem"), 0, 1);
    check_value(define("x", "#num_cpus_online / #num_cores + source_count(cycles)"), 0, 3);
    check_value(define("x", "strcmp_cpuid_str(GenuineIntel\\-6\\-4E) + "
                            "2 * strcmp_cpuid_str(GenuineIntel\\-6\\-55)"),
                0, 1);

    struct strlist own = {0};
    strlist_split(&own, "per-switch=faults / cs;ping=pong;pong=1 + ping;ipc=7", ";");
    context.user_metrics = &own;
    check_value(define("x", "per-switch-1 + Per-Switch * ipc"), 2, 8 * 10.0 / 3 - 1);
    check_refused("ping", "pong", "metric ping: column 1: in pong: column 5: a cycle: ping");
    check_refused("x", "2 * per-swich",
                  "column 5: unknown name 'per-swich'; did you mean per-switch?");
    strlist_free(&own);
}

static void test_wrong_formulas_and_names(void **state)
{
    static const char *const rows[][3] = {
        {"x", "cs / page-fualts", "page-faults"},
        {"x", "cs / ipk", "metric x: column 6: "},
        {"x", "source_count(nothing_like_it)", "nothing_like_it"},
        {"x", "cpu/colour=1/", "colour"},
        {"x", "cpu@event=1,umask=?@", "write a number in its place"},
        {"x", "#moons", "#num_cpus"},
        {"x", "x + 1", "a cycle: x refers to itself"},
        {"", "cs", "needs a name"},
        {"1st", "cs", "start with a letter"},
        {"a b", "cs", "start with a letter"},
        {"min", "cs", "a word of the formula language"},
        {"a1234567890123456789012345678901234567890123456789012345678901234", "cs", "too long"},
    };
    open_example("skylake", NULL, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        check_refused(rows[i][0], rows[i][1], rows[i][2]);
}

static void test_references_are_expanded_once_and_not_too_deep(void **state)
{
    open_example("skylake", NULL, NULL, NULL);
    struct strlist own = {0};
    strlist_add(&own, "level0=cs");
    for (int i = 1; i <= 32; i++)
        strlist_addf(&own, "level%d=level%d + level%d", i, i - 1, i - 1);
    context.user_metrics = &own;
    check_value(define("x", "level31"), 1, 10 * 0x1p31);
    check_refused("x", "level32", "the limit is 32 levels");
    strlist_free(&own);
}

static void test_hybrids(void **state)
{
    open_example("alderlake", NULL, NULL, NULL);
    resolve("ipc");
    check_rows("ipc@cpu_atom ipc@cpu_core ");
    vec_each(metric, &metrics)
        vec_each(input, &metric->inputs)
            assert_string_equal(input->core_type, metric->core_type);
    resolve("faults_per_switch");
    check_rows("faults_per_switch ");
    define("x", "ipc * cs");
    check_rows("x@cpu_atom x@cpu_core ");
    define("x", "faults / cs");
    check_rows("x ");
    define("x", "cpu_atom/instructions/ / cpu_atom/cycles/");
    check_rows("x@cpu_atom ");
    define("x", "cpu_atom/cycles/ / cpu_core/cycles/");
    check_rows("x ");
    define("x", "topdown-retiring / slots");
    check_rows("x@cpu_atom x@cpu_core ");
    assert_int_equal(metrics.items[0].state, STATE_MISSING_EVENT);
    assert_int_equal(metrics.items[1].state, STATE_AVAILABLE);
}

static bool find_recorded(void *data, const char *identifier, const char *core_type,
                          struct event *event, struct error *error)
{
    if (!strlist_has(data, identifier))
        return error_usage(error, "%s was not recorded", identifier);
    *event = (struct event){.name = mem_strdup(identifier), .scale = 1, .state = STATE_AVAILABLE};
    return true;
}

static void test_a_replay_has_only_what_was_recorded(void **state)
{
    open_example("skylake", "rules", NULL, NULL);
    struct strlist recorded = {0};
    strlist_split(&recorded, "cycles NO.SUCH", " ");
    context = (struct metric_context){.find_event = find_recorded, .data = &recorded};
    check_value(resolve("needy"), 2, 10.0 / 3);
    assert_int_equal(resolve("ipc")->state, STATE_MISSING_EVENT);
    check_has(metrics.items->reason, "instructions was not recorded");
    check_refused("x", "cycles / cs", "column 10: cs was not recorded");
    strlist_free(&recorded);
}

/* Each node as its depth, its title and a + if it has children. */
static void check_forest(const char *expected)
{
    struct topdown_forest forest;
    topdown_build(catalog, &forest);
    struct strbuf text = {0};
    vec_each(tree, &forest) {
        if (tree->core_type)
            strbuf_addf(&text, "%s: ", tree->core_type);
        vec_each(node, &tree->nodes)
            strbuf_addf(&text, "%u %s%s, ", node->depth, node->title,
                        node->has_children ? "+" : "");
    }
    assert_string_equal(strbuf_text(&text), expected);
    strbuf_free(&text);
    topdown_free(&forest);
}

#define LEVEL_1 "0 Frontend bound, 0 Bad speculation, 0 Backend bound, 0 Retiring, "
#define LEVELS_1_AND_2                                                                         \
    "0 Frontend bound+, 1 Fetch bandwidth, 1 Fetch latency, 0 Bad speculation+, "              \
    "1 Branch mispredicts, 1 Machine clears, 0 Backend bound+, 1 Core bound, 1 Memory bound, " \
    "0 Retiring+, 1 Heavy operations, 1 Light operations, "

static void test_topdown_trees(void **state)
{
    open_example("zen5", NULL, NULL, NULL);
    check_forest(LEVELS_1_AND_2 "0 SMT contention, ");
    open_example("alderlake", NULL, NULL, NULL);
    check_forest("cpu_atom: " LEVEL_1 "cpu_core: " LEVELS_1_AND_2);
    open_example("z15", NULL, NULL, NULL);
    check_forest("");
    assert_false(metric_resolve(catalog, "TopdownL1", &context, &metrics, &err));
    check_has(err.text, "no top-down metrics");

    open_example("skylake", "deep-topdown", NULL, NULL);
    check_forest("0 Backend bound+, 1 Memory bound+, 2 DRAM bound, 0 Retiring+, 1 Microcode, ");
    resolve("topdownl1");
    check_rows("tma_backend_bound tma_retiring ");
}

static void test_older_topdown_follows_smt(void **state)
{
    for (int on = 0; on <= 1; on++) {
        open_example("skylake", "older-topdown", SMT, on ? "1" : "0");
        check_forest("0 Frontend bound, 0 Retiring, ");
        check_value(resolve("TopdownL1"), 2, (on + 1) * 10.0 / 12);
        check_rows("Frontend_Bound Retiring ");
        check_value(define("x", "Retiring"), 2, (on + 1) * 10.0 / 12);
    }
}

#define TEST(name) cmocka_unit_test_teardown(name, close_all)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_references_share_inputs),
        TEST(test_states_name_their_cause),
        TEST(test_thresholds_add_inputs_only_when_wanted),
        TEST(test_groups_and_constraints),
        TEST(test_a_question_mark_makes_a_metric_for_each_chip),
        TEST(test_users_formulas),
        TEST(test_wrong_formulas_and_names),
        TEST(test_references_are_expanded_once_and_not_too_deep),
        TEST(test_hybrids),
        TEST(test_a_replay_has_only_what_was_recorded),
        TEST(test_topdown_trees),
        TEST(test_older_topdown_follows_smt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
