#include "cli/commands/machine/info.h"

#include "cli/commands/machine/info_common.h"
#include "cli/output/console.h"
#include "session/facts/s390.h"

static json_t *cpus_json(const struct cpuset *cpus)
{
    AUTO_FREE(strbuf) list = {0};
    cpuset_format(cpus, &list);
    json_t *text = json_text(strbuf_text(&list));
    return text;
}

/* For a number of which 0 means that it is not known. */
static json_t *known_json(uint64_t value)
{
    return value ? json_integer((json_int_t)value) : json_null();
}

static json_t *cpu_json(const char *arch, const char *id, const char *name)
{
    return json_pack("{s:o, s:o, s:o}", "arch", json_text(arch), "id", json_text(id), "name",
                     json_text(name));
}

static json_t *topology_json(const struct topology *topology)
{
    return json_pack("{s:i, s:i, s:i, s:i, s:b}", "sockets", (int)topology->socket_count, "dies",
                     (int)topology->die_count, "cores", (int)topology->core_count, "nodes",
                     (int)topology->node_count, "smt", topology->smt_active);
}

static json_t *pmus_json(const struct machine *machine)
{
    json_t *pmus = json_array();
    vec_each(pmu, &machine->pmus) {
        json_t *object = json_pack("{s:o, s:I, s:o, s:s}", "name", json_text(pmu->name), "type",
                                   (json_int_t)pmu->type, "cpus", cpus_json(&pmu->cpus), "class",
                                   pmu_class_name(pmu->class));
        if (pmu->class == PMU_CORE) {
            bool known = pmu->general_counters && !pmu->counters_assumed;
            json_object_set_new(object, "cpu_id", json_text(pmu->cpu_id));
            json_object_set_new(object, "general_counters",
                                known ? json_integer(pmu->general_counters) : json_null());
            json_object_set_new(object, "fixed_counters",
                                known ? json_integer(pmu->fixed_counters) : json_null());
        }
        json_array_append_new(pmus, object);
    }
    return pmus;
}

static json_t *permission_json(const struct permission *permission)
{
    static const char *const tracefs[] = {[TRACEFS_READABLE] = "readable",
                                          [TRACEFS_FORBIDDEN] = "forbidden",
                                          [TRACEFS_UNMOUNTED] = "unmounted"};
    json_t *paranoid =
        permission->paranoid_known ? json_integer(permission->paranoid) : json_null();
    return json_pack("{s:b, s:b, s:b, s:o, s:s, s:o, s:o, s:o}", "cpu_wide", permission->cpu_wide,
                     "kernel_mode", permission->kernel_mode, "own_tasks", permission->own_tasks,
                     "paranoid", paranoid, "tracefs", tracefs[permission->tracefs],
                     "tracefs_reason", json_text(permission->tracefs_reason), "cause",
                     json_text(permission->cause), "fix", json_text(permission->fix));
}

static json_t *x86_json(const struct machine *machine)
{
    const struct x86_cpu *cpu = &machine->x86;
    json_t *events = json_array();
    for (int bit = 0; bit < X86_ARCH_EVENT_COUNT; bit++) {
        const struct x86_arch_event *event = &x86_arch_events[bit];
        json_array_append_new(
            events, json_pack("{s:s, s:b, s:i, s:o, s:o}", "name", event->name, "available",
                              cpu->arch_events[bit] == X86_ARCH_AVAILABLE, "bit", bit, "event",
                              json_hex(event->event), "umask", json_hex(event->umask)));
    }
    const struct pmu *core = machine_core_pmu(machine, 0);
    unsigned general =
        cpu->vendor == X86_AMD && core ? core->general_counters : cpu->general_counters;
    return json_pack("{s:i, s:i, s:i, s:o, s:o, s:i, s:o}", "version", (int)cpu->version,
                     "general_counters", (int)general, "fixed_counters", (int)cpu->fixed_counters,
                     "general_width", known_json(cpu->general_width), "fixed_width",
                     known_json(cpu->fixed_width), "vector_length", (int)cpu->vector_length,
                     "architectural_events", events);
}

static json_t *mode_json(const struct s390_sampling *sampling, uint64_t size, uint64_t factor)
{
    return json_pack(
        "{s:b, s:o, s:o, s:o}", "authorized", size != 0, "sample_size", known_json(size),
        "min_buffer_bytes", known_json(s390_buffer_bytes(sampling->min_blocks * factor)),
        "max_buffer_bytes", known_json(s390_buffer_bytes(sampling->max_blocks * factor)));
}

static json_t *sampling_json(const struct s390_sampling *sampling)
{
    return json_pack(
        "{s:b, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "available", sampling->present, "min_interval",
        known_json(sampling->min_interval), "max_interval", known_json(sampling->max_interval),
        "min_hz", known_json(s390_sampling_hz(sampling, sampling->max_interval)), "max_hz",
        known_json(s390_sampling_hz(sampling, sampling->min_interval)), "cpu_speed",
        known_json(sampling->cpu_speed), "basic",
        mode_json(sampling, sampling->basic_size, sampling->basic_size ? 1 : 0), "diagnostic",
        mode_json(sampling, sampling->diagnostic_size, s390_diagnostic_factor(sampling)));
}

static json_t *s390_json(const struct catalog *catalog)
{
    const struct s390_cpumf *cpumf = &catalog_machine(catalog)->s390;
    size_t sizes[S390_SET_COUNT];
    facts_s390_set_sizes(catalog, sizes);
    json_t *sets = json_array();
    for (enum s390_set set = S390_BASIC; set < S390_SET_COUNT; set++)
        json_array_append_new(sets, json_pack("{s:s, s:b, s:i}", "name", s390_set_name(set),
                                              "authorized", s390_set_authorized(cpumf, set),
                                              "counters", (int)sizes[set]));
    return json_pack("{s:o, s:b, s:i, s:i, s:o, s:o}", "machine_type",
                     json_text(cpumf->machine_type), "counter_facility", cpumf->has_counters,
                     "first_version", (int)cpumf->first_version, "second_version",
                     (int)cpumf->second_version, "counter_sets", sets, "sampling",
                     sampling_json(&cpumf->sampling));
}

static void add_identity(json_t *root, const struct catalog *catalog)
{
    const struct machine *machine = catalog_machine(catalog);
    const struct model *model = catalog_model(catalog);
    const char *arch = reader_arch(machine->reader);
    json_t *own = cpu_json(arch, machine->cpu_id, facts_cpu_name(catalog));
    if (model->foreign)
        json_object_set_new(root, "cpu",
                            cpu_json(model->arch == machine->arch ? arch : arch_name(model->arch),
                                     model->id, model->title ? model->title : model->name));
    json_object_set_new(root, model->foreign ? "host_cpu" : "cpu", own);
    json_object_set_new(root, "model", json_text(model->name));
}

static json_t *info_json(const struct catalog *catalog)
{
    const struct machine *machine = catalog_machine(catalog);
    json_t *root = json_object();
    add_identity(root, catalog);
    json_object_set_new(root, "virtual", json_boolean(machine->under_hypervisor));
    json_object_set_new(root, "online", cpus_json(&machine->topology.online));
    json_object_set_new(root, "present", cpus_json(&machine->topology.present));
    json_object_set_new(root, "topology", topology_json(&machine->topology));
    json_object_set_new(root, "pmus", pmus_json(machine));
    json_object_set_new(root, "no_pmu_reason", json_text(machine->no_pmu_reason));
    json_object_set_new(root, "nmi_watchdog", json_boolean(machine->nmi_watchdog));
    json_object_set_new(root, "permission", permission_json(&machine->permission));
    if (machine->arch == ARCH_X86 && !catalog_model(catalog)->foreign)
        json_object_set_new(root, "x86", x86_json(machine));
    if (machine->arch == ARCH_S390 && !catalog_model(catalog)->foreign)
        json_object_set_new(root, "s390", s390_json(catalog));
    json_object_set_new(root, "catalogs", json_texts(catalog_sources(catalog)));
    json_object_set_new(root, "catalog_hint", json_text(catalog_hint(catalog)));
    return root;
}

static int print_info(const struct options *options, const struct catalog *catalog)
{
    if (options->json)
        return console_print_json(info_json(catalog));
    AUTO_FREE(facts) facts = {0};
    struct strbuf text = {0};
    facts_collect(catalog, &facts);
    info_add_facts(&text, &facts, options->ascii);
    return console_print(&text);
}

int command_info(const struct invocation *call)
{
    return cli_run_on_catalog(call, print_info);
}
