#include "cli/commands/machine/selftest.h"

#include "selftest/selftest.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "cli/commands/machine/info_common.h"
#include "cli/output/console.h"

static size_t count_results(const struct checks *checks, enum check_result result)
{
    size_t count = 0;
    vec_each(check, checks)
        count += check->result == result;
    return count;
}

static void set_number(json_t *object, const char *key, double number, const char *unit)
{
    const bool is_count = !unit && fabs(number) < (double)INT64_MAX;
    json_object_set_new(object, key,
                        is_count           ? json_integer(llround(number))
                        : isfinite(number) ? json_real(number)
                                           : json_null());
}

static json_t *check_json(const struct check *check)
{
    json_t *object = json_object();
    json_object_set_new(object, "name", json_text(check->name));
    json_object_set_new(object, "result", json_text(check_result_name(check->result)));
    set_number(object, "expected", check->expected, check->unit);
    set_number(object, "got", check->got, check->unit);
    json_object_set_new(object, "reason",
                        json_text(check->result == CHECK_PASSED ? NULL : check->reason.text));
    set_number(object, "low", check->low, check->unit);
    set_number(object, "high", check->high, check->unit);
    json_object_set_new(object, "unit", json_text(check->unit));
    json_object_set_new(object, "core_type",
                        json_text(check->core_type ? check->core_type->name : NULL));
    return object;
}

static int print_json(const struct checks *checks)
{
    json_t *array = json_array();
    vec_each(check, checks)
        json_array_append_new(array, check_json(check));
    return console_print_json(array);
}

static const char *hypervisor_of(const struct machine *machine)
{
    if (!machine->under_hypervisor)
        return "none found";
    return machine->x86.hypervisor_id[0] ? machine->x86.hypervisor_id : "yes";
}

static const char *rights_of(const struct permission *permission)
{
    if (permission->cpu_wide)
        return "all CPUs";
    if (!permission->own_tasks)
        return "none";
    return permission->kernel_mode ? "own processes" : "own processes, in user mode";
}

static void add_pmus(struct fact_panel *panel, const struct machine *machine)
{
    AUTO_FREE(strbuf) text = {0};
    for (size_t i = 0; i < machine->core_pmu_count; i++) {
        const struct pmu *pmu = machine_core_pmu(machine, i);
        strbuf_add(&text, pmu->name);
        if (pmu->general_counters && !pmu->counters_assumed)
            strbuf_addf(&text, " with %u counters", pmu->general_counters);
        strbuf_add(&text, ", ");
    }
    if (machine->core_pmu_count)
        strbuf_addf(&text, "NMI watchdog %s", machine->nmi_watchdog ? "on" : "off");
    facts_add_row(panel, FACT_PLAIN, "PMU", "%s", text.length ? text.text : "none");
}

static void add_machine(struct facts *facts, const struct catalog *catalog)
{
    const struct machine *machine = catalog_machine(catalog);
    const struct permission *permission = &machine->permission;
    struct fact_panel *panel = facts_add_panel(facts, "Self-test of pmtop " PMTOP_VERSION, NULL);
    char *release = reader_text(machine->reader, "/proc/sys/kernel/osrelease");
    facts_add_row(panel, FACT_PLAIN, "kernel", "%s on %s", release ? release : "unknown",
                  reader_arch(machine->reader));
    free(release);
    facts_add_row(panel, FACT_PLAIN, "CPU", "%s%s%s, %zu online", facts_cpu_name(catalog),
                  machine->cpu_id[0] ? ", " : "", machine->cpu_id,
                  cpuset_count(&machine->topology.online));
    facts_add_row(panel, FACT_PLAIN, "hypervisor", "%s", hypervisor_of(machine));
    add_pmus(panel, machine);
    if (permission->paranoid_known)
        facts_add_row(panel, FACT_PLAIN, "rights", "%s (perf_event_paranoid %d)",
                      rights_of(permission), permission->paranoid);
    else
        facts_add_row(panel, FACT_PLAIN, "rights", "%s", rights_of(permission));
}

static void add_number(struct strbuf *out, double number, const char *unit)
{
    number_add_grouped(out, number, unit ? 1 : 0);
    if (unit)
        strbuf_addf(out, "%s%s", text_equal(unit, "%") ? "" : " ", unit);
}

/* "10,002, expected 10,000 within 1%" */
static void add_comparison(struct strbuf *out, const struct check *check)
{
    if (isfinite(check->got))
        add_number(out, check->got, check->unit);
    else
        strbuf_add(out, "undefined");
    strbuf_add(out, ", expected ");
    if (check->tolerance > 0) {
        add_number(out, check->expected, check->unit);
        strbuf_addf(out, " within %g%%", check->tolerance * 100);
    } else {
        number_add_grouped(out, check->low, 1);
        strbuf_add(out, " to ");
        add_number(out, check->high, check->unit);
    }
}

static bool has_same_reason(const struct check *check, const struct check *previous)
{
    return previous && previous->result == check->result &&
           text_equal(previous->reason.text, check->reason.text);
}

/* The result stands in the label, so that a reason wraps beside it and not under it. */
static void add_check(struct fact_panel *panel, const struct check *check,
                      const struct check *previous, int name_width)
{
    static const enum fact_mark marks[] = {
        [CHECK_PASSED] = FACT_YES, [CHECK_FAILED] = FACT_NO, [CHECK_SKIPPED] = FACT_PLAIN};
    AUTO_FREE(strbuf) text = {0};
    if (check->result != CHECK_SKIPPED)
        add_comparison(&text, check);
    if (check->result != CHECK_PASSED)
        strbuf_addf(&text, "%s%s", text.length ? "\n" : "",
                    has_same_reason(check, previous) ? "for the same reason" : check->reason.text);
    char *label =
        mem_printf("%-*s  %-7s", name_width, check->name, check_result_name(check->result));
    facts_add_row(panel, marks[check->result], label, "%s", text.text);
    free(label);
}

static void add_checks(struct facts *facts, const struct checks *checks)
{
    size_t name_width = 0;
    vec_each(check, checks)
        name_width = strlen(check->name) > name_width ? strlen(check->name) : name_width;

    struct fact_panel *panel = NULL;
    const struct check *previous = NULL;
    vec_each(check, checks) {
        if (!previous || previous->is_hardware != check->is_hardware ||
            previous->core_type != check->core_type)
            panel = facts_add_panel(facts, check->is_hardware ? "Hardware" : "Software",
                                    check->core_type ? mem_strdup(check->core_type->name) : NULL);
        add_check(panel, check, previous, (int)name_width);
        previous = check;
    }
}

static const char *conclusion(const struct checks *checks)
{
    if (count_results(checks, CHECK_FAILED))
        return "Do not trust the counts that failed.";
    if (!count_results(checks, CHECK_PASSED))
        return "Nothing could be checked.";
    return count_results(checks, CHECK_SKIPPED) ? "The counters that could be checked are right."
                                                : "The counters are right.";
}

static int print_report(const struct checks *checks, const struct catalog *catalog, bool ascii)
{
    AUTO_FREE(facts) facts = {0};
    struct strbuf text = {0};
    add_machine(&facts, catalog);
    add_checks(&facts, checks);
    info_add_facts(&text, &facts, ascii);
    strbuf_addf(&text, "\n%zu passed, %zu failed, %zu skipped. %s\n",
                count_results(checks, CHECK_PASSED), count_results(checks, CHECK_FAILED),
                count_results(checks, CHECK_SKIPPED), conclusion(checks));
    return console_print(&text);
}

static int test_and_print(const struct options *options, const struct machine *machine,
                          struct catalogs *catalogs)
{
    struct checks checks = {0};
    selftest_run(machine, catalogs, &checks);
    console_warn(catalogs_warnings(catalogs));
    const int status = options->json
                           ? print_json(&checks)
                           : print_report(&checks, catalogs_at_hand(catalogs), options->ascii);
    const bool failed = count_results(&checks, CHECK_FAILED) > 0;
    vec_free(&checks);
    return failed ? EXIT_FAILURE : status;
}

int command_selftest(const struct invocation *call)
{
    struct error err;
    if (call->options.machine) {
        error_usage(&err, "a described machine cannot count; run 'pmtop selftest' on the real one, "
                          "without --machine");
        return console_fail(&err);
    }
    struct machine *machine = cli_open_machine(call, &err);
    struct catalogs *catalogs =
        machine ? catalogs_open(machine, &call->options.catalog, &err) : NULL;
    const int status =
        catalogs ? test_and_print(&call->options, machine, catalogs) : console_fail(&err);
    catalogs_close(catalogs);
    machine_close(machine);
    return status;
}
