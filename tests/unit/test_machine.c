/* Topology, PMUs and CPU identity, on described machines. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "event/event.h"
#include "machine/capture.h"
#include "machine/machine.h"

static json_t *description_of(const char *arch)
{
    return json_pack("{s:s, s:{}, s:{}}", "arch", arch, "files", "cpuid");
}

/* Takes over `path`. */
static void put(json_t *description, char *path, const char *text)
{
    json_object_set_new(json_object_get(description, "files"), path, json_string(text));
    free(path);
}

static void put_place(json_t *description, int cpu, const char *file, int value)
{
    char *text = mem_printf("%d\n", value);
    put(description, mem_printf(CPU_FOLDER "/cpu%d/topology/%s", cpu, file), text);
    free(text);
}

static void put_pmu(json_t *description, const char *file, const char *text)
{
    put(description, mem_printf(PMU_FOLDER "/%s", file), text);
}

static struct machine *open_description(json_t *description)
{
    struct error err = {0};
    struct reader *reader = reader_from_json(description, "test", &err);
    assert_string_equal(err.text, "");
    json_decref(description);
    return machine_open(reader, NULL);
}

static void places_1024_cpus(void **state)
{
    json_t *description = description_of("x86_64");
    put(description, mem_strdup(CPU_FOLDER "/online"), "0-1022");
    put(description, mem_strdup(CPU_FOLDER "/present"), "0-1023");
    put(description, mem_strdup(NODE_FOLDER "/node0/cpulist"), "0-511");
    put(description, mem_strdup(NODE_FOLDER "/node2/cpulist"), "512-1023");
    put(description, mem_strdup(NODE_FOLDER "/node3/cpulist"), "");
    for (int cpu = 0; cpu < 1024; cpu++) {
        put_place(description, cpu, "physical_package_id", cpu / 256);
        put_place(description, cpu, "die_id", cpu / 128);
        put_place(description, cpu, "core_id", cpu % 256 / 2);
    }
    struct machine *machine = open_description(description);
    const struct topology *topology = &machine->topology;
    assert_int_equal(topology->socket_count, 4);
    assert_int_equal(topology->die_count, 8);
    assert_int_equal(topology->core_count, 512);
    assert_int_equal(topology->node_count, 2);
    assert_true(topology->smt_active);

    const struct cpu_place placed = {.cpu = 777, .socket = 3, .die = 6, .node = 2, .core = 4};
    const struct cpu_place offline = {1023, -1, -1, -1, -1};
    const struct cpu_place returned = {.cpu = 1023, .socket = 3, .die = 7, .node = 2, .core = 127};
    const struct cpu_place afresh = topology_read_place(machine->reader, 1023);
    assert_memory_equal(topology_find(topology, 777), &placed, sizeof(placed));
    assert_memory_equal(topology_find(topology, 1023), &offline, sizeof(offline));
    assert_memory_equal(&afresh, &returned, sizeof(returned));
    assert_null(topology_find(topology, 1024));
    machine_close(machine);
}

static json_t *two_clusters(void)
{
    json_t *description = description_of("aarch64");
    put(description, mem_strdup(CPU_FOLDER "/online"), "0-3");
    for (int cpu = 0; cpu < 4; cpu++) {
        put_place(description, cpu, "physical_package_id", 0);
        put_place(description, cpu, "core_id", cpu % 2);
        put_place(description, cpu, "thread_siblings_list", cpu);
        put(description, mem_printf(CPU_FOLDER "/cpu%d/regs/identification/midr_el1", cpu),
            cpu < 2 ? "0x00000000410fd034" : "0x00000000410fd083");
    }
    put_pmu(description, "armv8_cortex_a53/type", "8");
    put_pmu(description, "armv8_cortex_a53/cpus", "0-1");
    put_pmu(description, "armv8_cortex_a72/type", "9");
    put_pmu(description, "armv8_cortex_a72/cpus", "2-3");
    put_pmu(description, "armv8_cortex_a72/caps/slots", "0x00000008");
    return description;
}

static void tells_arm_clusters_apart(void **state)
{
    struct machine *original = open_description(two_clusters());
    struct machine *machine = open_description(machine_describe(original, false));
    assert_int_equal(machine->topology.core_count, 4);
    assert_false(machine->topology.smt_active);
    for (int cpu = 0; cpu < 4; cpu++)
        assert_int_equal(topology_find(&machine->topology, cpu)->core, cpu);
    assert_int_equal(machine->core_pmu_count, 2);
    assert_string_equal(machine->cpu_id, "0x00000000410fd034");
    assert_string_equal(machine_core_pmu_of_cpu(machine, 3)->cpu_id, "0x00000000410fd083");
    assert_int_equal(machine_core_pmu(machine, 1)->slots, 8);
    assert_null(machine_core_pmu(machine, 2));
    assert_null(machine_core_pmu_of_cpu(machine, 4));
    machine_close(machine);
    machine_close(original);
}

static void identifies_by_cpuinfo(void **state)
{
    static const char *const cases[][4] = {
        {"ppc64le", "processor\t: 0\ncpu\t\t: POWER9\nrevision\t: 2.2 (pvr 004e 1202)\n",
         "0x004e1202", "POWER9"},
        {"riscv64", "uarch\t: thead,c910\nmvendorid\t: 0x5b7\nmarchid\t\t: 0x0\nmimpid\t\t: 0x0\n",
         "0x5b7-0x0-0x0", "thead,c910"},
        {"alpha", "cpu\t: Alpha\ncpu model\t: EV56\n", "alpha-ev5", "EV56"},
        {"riscv64", "", "", "riscv64"},
        {"mips", "", "", "mips"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *description = description_of(cases[i][0]);
        put(description, mem_strdup("/proc/cpuinfo"), cases[i][1]);
        struct machine *original = open_description(description);
        struct machine *machine = open_description(machine_describe(original, false));
        assert_string_equal(machine->cpu_id, cases[i][2]);
        assert_string_equal(machine->cpu_name, cases[i][3]);
        machine_close(machine);
        machine_close(original);
    }
}

static void reads_an_uncore_pmu(void **state)
{
    json_t *description = description_of("x86_64");
    put_pmu(description, "power/type", "12");
    put_pmu(description, "power/cpumask", "0");
    put_pmu(description, "power/format/event", "config:0-7");
    put_pmu(description, "power/format/future", "config9:0");
    put_pmu(description, "power/events/energy", "event=0x02\n");
    put_pmu(description, "power/events/energy.scale", "2.5e-10\n");
    put_pmu(description, "power/events/energy.unit", "Joules\n");
    put_pmu(description, "power/events/energy.per-pkg", "1\n");
    put_pmu(description, "power/events/level", "event=0x03\n");
    put_pmu(description, "power/events/level.snapshot", "1\n");
    struct machine *machine = open_description(description);
    const struct pmu *pmu = machine_find_pmu(machine, "power");
    assert_int_equal(pmu->class, PMU_UNCORE);
    assert_int_equal(pmu->formats.count, 1);
    assert_string_equal(pmu->formats.items[0].name, "event");

    struct pmu_aliases aliases = {0};
    pmu_read_aliases(machine->reader, pmu, &aliases);
    assert_int_equal(aliases.count, 2);
    const struct pmu_alias *energy = &aliases.items[0], *level = &aliases.items[1];
    assert_string_equal(energy->terms, "event=0x02");
    assert_string_equal(energy->unit, "Joules");
    assert_true(energy->scale > 2.49e-10 && energy->scale < 2.51e-10);
    assert_true(energy->per_package && !energy->snapshot);
    assert_true(level->snapshot && !level->per_package && !level->unit && level->scale == 1);
    pmu_aliases_free(&aliases);
    machine_close(machine);
}

static void spreads_a_value_over_its_bits(void **state)
{
    struct pmu_format format;
    struct error err;
    struct encoding encoding = {.config = 0xFFFF};
    assert_true(pmu_format_parse("config:0-7,32-35", &format, &err));
    assert_true(pmu_format_put(&format, 0x1C2, &encoding));
    assert_int_equal(encoding.config, 0x10000FFC2);
    assert_false(pmu_format_put(&format, 0x1000, &encoding));
    assert_int_equal(pmu_format_get(&format, &encoding), 0x1C2);

    assert_true(pmu_format_parse("config3:0-63", &format, &err));
    assert_true(pmu_format_put(&format, UINT64_MAX, &encoding));
    assert_int_equal(encoding.config3, UINT64_MAX);

    static const char *const wrong[] = {"",          "config",     "config:",  "config4:1",
                                        "config:64", "config:7-0", "config:x", "config:1-"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(pmu_format_parse(wrong[i], &format, &err));
}

static void a_copied_event_stands_alone(void **state)
{
    struct event event = {.name = mem_strdup("cs"), .state = STATE_AVAILABLE}, copy;
    vec_push(&event.parts, (struct event_part){.encoding = {.type = 1, .config = 3}});
    event_copy(&copy, &event);
    assert_true(event_same_counter(&event, &copy));
    copy.parts.items[0].encoding.exclude_kernel = true;
    assert_false(event_same_counter(&event, &copy));
    event_free(&event);

    event_refuse(&copy, STATE_NO_PMU, "first");
    event_refuse(&copy, STATE_OTHER_CPU, "%s, then %s", copy.reason, copy.name);
    assert_string_equal(copy.reason, "first, then cs");
    event_free(&copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(places_1024_cpus),
        cmocka_unit_test(tells_arm_clusters_apart),
        cmocka_unit_test(identifies_by_cpuinfo),
        cmocka_unit_test(reads_an_uncore_pmu),
        cmocka_unit_test(spreads_a_value_over_its_bits),
        cmocka_unit_test(a_copied_event_stands_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
