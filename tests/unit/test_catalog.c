/* What the commands cannot show: the quick catalog, probes, rights, marks and round trips. */
#include <errno.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/files/embedded.h"
#include "base/files/save.h"
#include "catalog/load.h"
#include "catalog/load/host/kernel.h"
#include "catalog/resolve.h"
#include "catalog/search/search.h"
#include "event/cpu_account.h"

static const char *const examples[] = {"skylake", "alderlake", "zen5", "z15", "neoverse-n2"};

static struct machine *open_example(const char *name, const struct kernel *kernel)
{
    struct error err;
    struct reader *reader = reader_load(name, &err);

    assert_non_null(reader);
    return machine_open(reader, kernel);
}

static struct catalog *load(const struct machine *machine, enum catalog_depth depth)
{
    const struct catalog_options options = {0};
    struct strlist warnings = {0};
    struct error err;
    struct catalog *catalog = catalog_load(machine, &options, depth, &warnings, &err);

    assert_non_null(catalog);
    assert_int_equal(warnings.count, 0);
    return catalog;
}

static struct event_list resolve(const struct catalog *catalog, const char *spec)
{
    struct event_list events = {0};
    struct error err;

    if (!resolve_events(catalog, spec, &events, &err))
        fail_msg("%s", err.text);
    return events;
}

static enum state state_of(const struct catalog *catalog, const char *spec)
{
    struct event_list events = resolve(catalog, spec);
    enum state state = events.items[0].state;

    event_list_free(&events);
    return state;
}

static void assert_same_counter(const struct event *a, const struct event *b)
{
    assert_int_equal(a->state, b->state);
    assert_int_equal(a->parts.count, b->parts.count);
    for (size_t i = 0; i < a->parts.count; i++)
        if (!encoding_equal(&a->parts.items[i].encoding, &b->parts.items[i].encoding))
            fail_msg("%s and %s differ", a->name, b->name);
}

static void quick_catalog_agrees_with_the_full_one(void **state)
{
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct machine *machine = open_example(examples[i], NULL);
        struct catalog *quick = load(machine, CATALOG_QUICK);
        struct catalog *full = load(machine, CATALOG_FULL);

        vec_each(entry, catalog_entries(full)) {
            if ((*entry)->definition.kind != KIND_EVENT)
                continue;

            struct event_list early = resolve(quick, (*entry)->definition.name);
            struct event_list late = resolve(full, (*entry)->definition.name);

            assert_int_equal(early.count, late.count);
            for (size_t k = 0; k < early.count; k++)
                assert_same_counter(&early.items[k], &late.items[k]);
            event_list_free(&early);
            event_list_free(&late);
        }
        catalog_free(quick);
        catalog_free(full);
        machine_close(machine);
    }
}

static void quick_catalog_leaves_what_it_cannot_know(void **state)
{
    static const char *const specs[] = {"skl::L2_RQSTS:MISS", "L2_*", "some:tracepoint"};
    struct machine *machine = open_example("skylake", NULL);
    struct catalog *quick = load(machine, CATALOG_QUICK);
    struct event_list events = {0};
    struct error err;

    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        assert_false(resolve_events(quick, specs[i], &events, &err));
        assert_int_equal(err.kind, ERROR_USAGE);
    }
    assert_int_equal(events.count, 0);
    catalog_free(quick);
    machine_close(machine);
}

static void an_import_makes_table_events_provisional(void **state)
{
    static const struct {
        const char *spec;
        bool provisional;
    } cases[] = {
        {"cycles", false}, {"cs:u", false},         {"r1a8", false}, {"sched:sched_switch", false},
        {"CYCLES", true},  {"L2_RQSTS.MISS", true}, {"tsc", true},
    };
    const char *const levels[] = {"/pmtop/catalogs/any", "/pmtop/catalogs", "/pmtop", ""};
    char home[] = "/tmp/pmtop-catalog-XXXXXX";
    char path[sizeof home + 32];
    struct error err;

    assert_non_null(mkdtemp(home));
    (void)snprintf(path, sizeof path, "%s%s", home, levels[0]);
    assert_true(save_make_folders(path, &err));
    setenv("XDG_DATA_HOME", home, 1);

    struct machine *machine = open_example("skylake", NULL);
    struct catalog *catalog = load(machine, CATALOG_QUICK);

    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        (void)snprintf(path, sizeof path, "%s%s", home, levels[i]);
        assert_int_equal(rmdir(path), 0);
    }
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct event_list events = resolve(catalog, cases[i].spec);

        assert_int_equal(events.items[0].provisional, cases[i].provisional);
        event_list_free(&events);
    }
    catalog_free(catalog);
    machine_close(machine);
}

static uint64_t next_random(uint64_t *seed)
{
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    *seed ^= *seed << 17;
    return *seed;
}

static char *random_spec(const struct pmu *pmu, uint64_t *seed)
{
    static const char *const modifiers[] = {"", "u", "k", "uk", "h", "G", "uH", "kI", "ukh"};
    struct strbuf spec = {0};

    strbuf_addf(&spec, "%s/config=0x%" PRIx64, pmu->name,
                next_random(seed) % 4 == 0 ? next_random(seed) : 0);
    vec_each(format, &pmu->formats) {
        uint64_t widest = UINT64_MAX >> (64 - __builtin_popcountll(format->mask));

        if (next_random(seed) % 2)
            strbuf_addf(&spec, ",%s=%" PRIu64, format->name, next_random(seed) & widest);
    }
    strbuf_addf(&spec, "/%s", modifiers[next_random(seed) % COUNT_OF(modifiers)]);
    return strbuf_take(&spec);
}

static void assert_survives_spelling(const struct catalog *catalog, const char *spec)
{
    struct event_list events = resolve(catalog, spec);

    vec_each(event, &events) {
        if (event->state != STATE_AVAILABLE)
            continue;
        if (cpu_account_named(event->canonical) != CPU_ACCOUNT_NONE) {
            assert_null(event->perf);
            continue;
        }

        struct event_list again = resolve(catalog, event->perf);

        assert_int_equal(again.count, 1);
        assert_same_counter(event, &again.items[0]);
        event_list_free(&again);
    }
    event_list_free(&events);
}

static void encodings_survive_their_perf_spelling(void **state)
{
    uint64_t seed = 0x9e3779b97f4a7c15;

    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct machine *machine = open_example(examples[i], NULL);
        struct catalog *catalog = load(machine, CATALOG_FULL);

        vec_each(entry, catalog_entries(catalog))
            if ((*entry)->definition.kind == KIND_EVENT)
                assert_survives_spelling(catalog, (*entry)->definition.name);
        vec_each(pmu, &machine->pmus) {
            for (int round = 0; round < 200; round++) {
                char *spec = random_spec(pmu, &seed);

                assert_survives_spelling(catalog, spec);
                free(spec);
            }
        }
        catalog_free(catalog);
        machine_close(machine);
    }
}

static void only_modifiers_set_exclude_bits(void **state)
{
    static const struct {
        const char *spec;
        struct encoding wanted;
        enum mode mode;
    } cases[] = {
        {"cycles", {0}, MODE_ALL},
        {"cycles:u", {.exclude_kernel = true, .exclude_hv = true}, MODE_USER},
        {"cycles:k", {.exclude_user = true, .exclude_hv = true}, MODE_KERNEL},
        {"{cycles:k}:u", {.exclude_hv = true}, MODE_ALL},
        {"cycles:G", {.exclude_host = true}, MODE_ALL},
        {"cycles:HI", {.exclude_guest = true, .exclude_idle = true}, MODE_ALL},
    };
    struct machine *machine = open_example("skylake", NULL);
    struct catalog *catalog = load(machine, CATALOG_FULL);

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct event_list events = resolve(catalog, cases[i].spec);

        assert_true(encoding_equal(&events.items[0].parts.items[0].encoding, &cases[i].wanted));
        assert_int_equal(events.items[0].mode, cases[i].mode);
        event_list_free(&events);
    }
    catalog_free(catalog);
    machine_close(machine);
}

static void each_pair_of_braces_is_a_group(void **state)
{
    static const unsigned wanted[] = {1, 1, 0, 2};
    struct machine *machine = open_example("skylake", NULL);
    struct catalog *catalog = load(machine, CATALOG_QUICK);
    struct event_list events = {0};
    struct strlist specs = {0};
    struct error err;

    assert_true(resolve_split("{cs, cpu/event=1,name='a,}'/}, faults,,{cycles}", &specs, &err));
    vec_each(spec, &specs)
        assert_true(resolve_events(catalog, *spec, &events, &err));
    assert_false(resolve_events(catalog, "{cs,nothing}", &events, &err));
    assert_int_equal(events.count, COUNT_OF(wanted));
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_int_equal(events.items[i].group, wanted[i]);
    assert_string_equal(events.items[1].name, "a,}");
    event_list_free(&events);
    strlist_free(&specs);
    catalog_free(catalog);
    machine_close(machine);
}

static void identifiers_pick_their_core_type(void **state)
{
    static const struct {
        const char *identifier, *asked, *core_type;
        uint64_t config;
    } cases[] = {
        {"llc-misses", "cpu_core", "cpu_core", 0x412e},
        {"llc-misses@umask=1@", "cpu_atom", "cpu_atom", 0x12e},
        {"cpu@llc-misses,cmask=2@u", "cpu_core", "cpu_core", 0x200412e},
        {"cpu_atom@event=0x3c@", "cpu_core", "cpu_atom", 0x3c},
    };
    struct machine *machine = open_example("alderlake", NULL);
    struct catalog *catalog = load(machine, CATALOG_QUICK);
    struct event event;
    struct error err;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(resolve_identifier(catalog, cases[i].identifier, cases[i].asked, &event, &err));
        assert_string_equal(event.core_type, cases[i].core_type);
        assert_int_equal(event.parts.items[0].encoding.config, cases[i].config);
        event_free(&event);
    }
    assert_false(resolve_identifier(catalog, "slots", "cpu_atom", &event, &err));
    catalog_free(catalog);
    machine_close(machine);
}

/* A kernel that grants these rights, and whose driver has no ref-cycles. */
static struct {
    bool cpu_wide, kernel_mode, own_tasks;
    unsigned hardware_opens;
} stub;

static int stub_open(const union perf_attr *attr, pid_t pid, int cpu, int group_fd,
                     unsigned long flags)
{
    const struct perf_event_attr *fields = &attr->fields;

    if (!stub.own_tasks || (pid == -1 && !stub.cpu_wide) ||
        (!fields->exclude_kernel && !stub.kernel_mode))
        return -EACCES;
    stub.hardware_opens += fields->type != PERF_TYPE_SOFTWARE;
    return fields->type == PERF_TYPE_HARDWARE && fields->config == PERF_COUNT_HW_REF_CPU_CYCLES
               ? -ENOENT
               : 1000;
}

static int stub_close(int fd)
{
    return 0;
}

static const struct kernel stub_kernel = {.open = stub_open, .close = stub_close};

static void generic_events_are_probed_once_and_on_demand(void **state)
{
    stub.cpu_wide = stub.kernel_mode = stub.own_tasks = true;

    struct machine *machine = open_example("zen5", &stub_kernel);

    stub.hardware_opens = 0;

    struct catalog *catalog = load(machine, CATALOG_QUICK);

    assert_int_equal(stub.hardware_opens, 0);
    assert_int_equal(state_of(catalog, "ref-cycles"), STATE_UNSUPPORTED);
    assert_int_equal(state_of(catalog, "ref-cycles:u"), STATE_UNSUPPORTED);
    assert_int_equal(state_of(catalog, "cycles"), STATE_AVAILABLE);
    assert_int_equal(state_of(catalog, "l3_lookup_state.l3_miss"), STATE_AVAILABLE);
    assert_int_equal(stub.hardware_opens, 2);
    catalog_free(catalog);
    machine_close(machine);
}

static void rights_decide_what_may_count(void **state)
{
    /* How many of the three rights each needs. */
    static const struct {
        const char *machine, *spec;
        int rights;
    } cases[] = {
        {"zen5", "faults", 1},
        {"zen5", "cycles", 1},
        {"zen5", "cs", 2},
        {"zen5", "cycles:k", 2},
        {"z15", "CPU_CYCLES", 1},
        {"zen5", "l3_lookup_state.l3_miss", 3},
        {"z15", "L1D_DIR_WRITES", 2},
    };

    for (int rights = 0; rights <= 3; rights++) {
        stub.own_tasks = rights >= 1;
        stub.kernel_mode = rights >= 2;
        stub.cpu_wide = rights >= 3;
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            struct machine *machine = open_example(cases[i].machine, &stub_kernel);
            struct catalog *catalog = load(machine, CATALOG_QUICK);

            assert_int_equal(state_of(catalog, cases[i].spec),
                             rights >= cases[i].rights ? STATE_AVAILABLE : STATE_NO_PERMISSION);
            catalog_free(catalog);
            machine_close(machine);
        }
    }
}

static void descriptions_read_as_a_json_parser_reads_them(void **state)
{
    struct machine *machine = open_example("zen5", NULL);
    struct catalog *catalog = load(machine, CATALOG_QUICK);
    json_t *root = json_loads(embedded_text("events/kernel/descriptions.json"), 0, NULL);
    const char *key;
    const json_t *text;

    assert_true(json_object_size(root) > 0);
    json_object_foreach(root, key, text)
        assert_string_equal(kernel_description(catalog, key), json_string_value(text));
    json_decref(root);
    catalog_free(catalog);
    machine_close(machine);
}

static void search_marks_words_and_their_synonyms(void **state)
{
    static const struct {
        const char *query, *text, *marks;
    } cases[] = {
        {"miss l2", "L2_RQSTS.MISS", "^^       ^^^^"},
        {"llc", "the last-level or L3", "    ^^^^^^^^^^    ^^"},
        {"last level", "LLC level", "^^^      "},
        {"misses", "a miss", "  ^^^^"},
        {"", "cycles", "      "},
    };
    struct machine *machine = open_example("skylake", NULL);
    struct catalog *catalog = load(machine, CATALOG_QUICK);
    struct search *search = search_create(catalog);

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t length = strlen(cases[i].text);
        char drawn[32] = "";
        bool marks[32];

        search_run(search, cases[i].query, &(struct search_filter){0});
        search_mark(search, cases[i].text, SEARCH_NAME, marks, length);
        for (size_t k = 0; k < length; k++)
            drawn[k] = marks[k] ? '^' : ' ';
        assert_string_equal(drawn, cases[i].marks);
    }
    search_free(search);
    catalog_free(catalog);
    machine_close(machine);
}

/* The user's own imported catalogs must not take part. */
static int hide_imports(void **state)
{
    return setenv("XDG_DATA_HOME", "/nonexistent", 1) || setenv("XDG_DATA_DIRS", "/nonexistent", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quick_catalog_agrees_with_the_full_one),
        cmocka_unit_test(quick_catalog_leaves_what_it_cannot_know),
        cmocka_unit_test(an_import_makes_table_events_provisional),
        cmocka_unit_test(encodings_survive_their_perf_spelling),
        cmocka_unit_test(only_modifiers_set_exclude_bits),
        cmocka_unit_test(each_pair_of_braces_is_a_group),
        cmocka_unit_test(identifiers_pick_their_core_type),
        cmocka_unit_test(generic_events_are_probed_once_and_on_demand),
        cmocka_unit_test(rights_decide_what_may_count),
        cmocka_unit_test(descriptions_read_as_a_json_parser_reads_them),
        cmocka_unit_test(search_marks_words_and_their_synonyms),
    };

    return cmocka_run_group_tests(tests, hide_imports, NULL);
}
