#include "session/facts/facts.h"

#include "base/text.h"
#include "session/facts/s390.h"

static void add_text(struct fact_panel *panel, const char *label, const char *text)
{
    if (!text_is_empty(text))
        facts_add_row(panel, FACT_PLAIN, label, "%s", text);
}

static void add_count(struct strbuf *out, size_t count, const char *noun)
{
    strbuf_addf(out, "%s%zu %s%s", out->length ? ", " : "", count, noun, count == 1 ? "" : "s");
}

static void add_cpus(struct fact_panel *panel, const char *label, const struct cpuset *cpus)
{
    AUTO_FREE(strbuf) list = {0};
    cpuset_format(cpus, &list);
    add_text(panel, label, list.text);
}

const char *facts_cpu_name(const struct catalog *catalog)
{
    const struct machine *machine = catalog_machine(catalog);
    const struct model *model = catalog_model(catalog);
    bool nameless = text_equal(machine->cpu_name, reader_arch(machine->reader));
    return nameless && model->title && !model->foreign ? model->title : machine->cpu_name;
}

static void add_model(const struct model *model, struct facts *facts)
{
    struct fact_panel *panel = facts_add_panel(facts, "Model", mem_strdup("not this CPU"));
    add_text(panel, "name", model->title ? model->title : model->name);
    add_text(panel, "id", model->id);
    add_text(panel, "architecture", arch_name(model->arch));
}

static void add_topology(struct fact_panel *panel, const struct topology *topology)
{
    AUTO_FREE(strbuf) text = {0};
    add_count(&text, cpuset_count(&topology->online), "CPU");
    add_count(&text, topology->core_count, "core");
    if (topology->die_count > topology->socket_count)
        add_count(&text, topology->die_count, "die");
    add_count(&text, topology->socket_count, "socket");
    add_count(&text, topology->node_count, "node");
    add_text(panel, "topology", text.text);

    struct cpuset offline = topology->present;
    cpuset_subtract(&offline, &topology->online);
    add_cpus(panel, "online", &topology->online);
    add_cpus(panel, "offline", &offline);
    add_text(panel, "SMT", topology->smt_active ? "on" : "off");
}

static void add_cpu(const struct catalog *catalog, struct facts *facts)
{
    const struct machine *machine = catalog_machine(catalog);
    const struct model *model = catalog_model(catalog);
    struct fact_panel *panel =
        facts_add_panel(facts, "CPU", machine->kernel ? NULL : mem_strdup("a described machine"));
    add_text(panel, "name", facts_cpu_name(catalog));
    if (!model->foreign && !text_equal(model->title, facts_cpu_name(catalog)))
        add_text(panel, "model", model->title);
    add_text(panel, "id", machine->cpu_id);
    facts_add_row(panel, FACT_PLAIN, "architecture", "%s%s", reader_arch(machine->reader),
                  machine->under_hypervisor ? ", in a virtual machine" : "");
    add_topology(panel, &machine->topology);
    if (!text_equal(machine->description, machine->cpu_name))
        add_text(panel, "description", machine->description);
}

static void add_arch_event(struct fact_panel *panel, const struct catalog *catalog, unsigned bit)
{
    const struct x86_cpu *cpu = &catalog_machine(catalog)->x86;
    const struct x86_arch_event *event = &x86_arch_events[bit];
    struct fact *row = NULL;
    if (cpu->arch_events[bit] == X86_ARCH_AVAILABLE)
        row = facts_add_row(panel, FACT_YES, event->name, "%02X/%02X", event->event, event->umask);
    else if (cpu->arch_events[bit] == X86_ARCH_DISABLED)
        row = facts_add_row(panel, FACT_NO, event->name, "disabled, EBX bit %u", bit);
    else
        row = facts_add_row(panel, FACT_PLAIN, event->name, "not listed");
    struct entry_list found = {0};
    row->query = catalog_find(catalog, event->name, &found) ? mem_strdup(event->name) : NULL;
    vec_free(&found);
}

static void add_leaf_0xa(const struct catalog *catalog, struct facts *facts)
{
    const struct x86_cpu *cpu = &catalog_machine(catalog)->x86;
    struct fact_panel *panel =
        facts_add_panel(facts, "Architectural events", mem_printf("version %u", cpu->version));
    for (unsigned bit = 0; bit < X86_ARCH_EVENT_COUNT; bit++)
        add_arch_event(panel, catalog, bit);
    facts_add_row(panel, FACT_PLAIN, "events listed", "%u", cpu->vector_length);
    facts_add_row(panel, FACT_PLAIN, "general counters", "%u of %u bits", cpu->general_counters,
                  cpu->general_width);
    if (cpu->fixed_counters)
        facts_add_row(panel, FACT_PLAIN, "fixed counters", "%u of %u bits", cpu->fixed_counters,
                      cpu->fixed_width);
}

static size_t count_instances(const struct pmu *first, size_t left)
{
    size_t count = 1;
    while (count < left && text_equal(first[count].stem, first->stem))
        count++;
    return count;
}

static void add_pmu(struct fact_panel *panel, const struct pmu *pmu, size_t instances)
{
    AUTO_FREE(strbuf) text = {0};
    if (instances > 1)
        add_count(&text, instances, "unit");
    else
        strbuf_addf(&text, "type %u", (unsigned)pmu->type);
    if (pmu->class == PMU_CORE || pmu->class == PMU_UNCORE) {
        strbuf_add(&text, pmu->class == PMU_CORE ? ", on " : ", uncore, read on ");
        strbuf_add(&text, cpuset_count(&pmu->cpus) == 1 ? "CPU " : "CPUs ");
        cpuset_format(&pmu->cpus, &text);
    }
    if (pmu->general_counters && !pmu->counters_assumed) {
        add_count(&text, pmu->general_counters, "counter");
        if (pmu->fixed_counters)
            strbuf_addf(&text, " and %u fixed", pmu->fixed_counters);
    }
    const char *name = instances > 1 ? pmu->stem : pmu->name;
    enum fact_mark mark = pmu->class == PMU_CORE ? FACT_YES : FACT_PLAIN;
    struct fact *row = facts_add_row(panel, mark, name, "%s", strbuf_text(&text));
    if (pmu->class == PMU_UNCORE) /* search knows the other PMUs' events by topic */
        row->query = mem_strdup(name);
}

static void add_pmus(const struct machine *machine, struct facts *facts)
{
    struct fact_panel *panel = facts_add_panel(facts, "PMUs", NULL);
    if (machine->no_pmu_reason)
        facts_add_row(panel, FACT_NO, "hardware PMU", "%s", machine->no_pmu_reason);
    for (int of_p_cores = 1; of_p_cores >= 0; of_p_cores--) {
        for (size_t i = 0; i < machine->core_pmu_count; i++) {
            const struct pmu *pmu = machine_core_pmu(machine, i);
            if (text_equal(pmu->name, "cpu_core") == of_p_cores)
                add_pmu(panel, pmu, 1);
        }
    }
    if (machine->core_pmu_count && machine->nmi_watchdog && machine->arch != ARCH_S390)
        add_text(panel, "NMI watchdog",
                 "on, and may hold a counter; `sudo sysctl kernel.nmi_watchdog=0` frees it");
    if (machine->kernel)
        add_text(panel, "self-test", "`pmtop selftest` checks that the counters tell the truth");

    for (size_t i = 0, instances = 0; i < machine->pmus.count; i += instances) {
        const struct pmu *pmu = &machine->pmus.items[i];
        instances = count_instances(pmu, machine->pmus.count - i);
        if (pmu->class != PMU_CORE)
            add_pmu(panel, pmu, instances);
    }
}

static void add_right(struct fact_panel *panel, const char *label, bool allowed)
{
    facts_add_row(panel, allowed ? FACT_YES : FACT_NO, label, allowed ? "allowed" : "not allowed");
}

static void add_permissions(const struct permission *permission, struct facts *facts)
{
    struct fact_panel *panel = facts_add_panel(
        facts, "Permissions",
        permission->paranoid_known ? mem_printf("perf_event_paranoid %d", permission->paranoid)
                                   : NULL);
    add_right(panel, "all CPUs", permission->cpu_wide);
    add_right(panel, "kernel mode", permission->kernel_mode);
    add_right(panel, "own processes", permission->own_tasks);
    add_text(panel, "why", permission->cause);
    add_text(panel, "to allow all", permission->fix);
    if (permission->tracefs == TRACEFS_READABLE)
        facts_add_row(panel, FACT_YES, "tracepoints", "from %s", permission->tracefs_path);
    else
        facts_add_row(panel, FACT_NO, "tracepoints", "%s", permission->tracefs_reason);
}

static void add_catalogs(const struct catalog *catalog, struct facts *facts)
{
    size_t events = 0, metrics = 0, available = 0;
    vec_each(entry, catalog_entries(catalog)) {
        events += (*entry)->definition.kind == KIND_EVENT;
        metrics += (*entry)->definition.kind == KIND_METRIC;
        available += (*entry)->state == STATE_AVAILABLE;
    }
    struct fact_panel *panel = facts_add_panel(facts, "Catalogs", NULL);
    vec_each(source, catalog_sources(catalog))
        add_text(panel, source == catalog_sources(catalog)->items ? "in use" : " ", *source);
    AUTO_FREE(strbuf) text = {0};
    add_count(&text, events, "event");
    add_count(&text, metrics, "metric");
    facts_add_row(panel, FACT_PLAIN, "entries", "%s; %zu can count", text.text, available);
    add_text(panel, "for more", catalog_hint(catalog));
}

void facts_collect(const struct catalog *catalog, struct facts *facts)
{
    const struct machine *machine = catalog_machine(catalog);
    const struct model *model = catalog_model(catalog);
    if (model->foreign)
        add_model(model, facts);
    else
        add_cpu(catalog, facts);
    if (model->arch == ARCH_S390)
        facts_collect_s390(catalog, facts);
    if (model->foreign)
        add_cpu(catalog, facts);
    else if (machine->x86.version)
        add_leaf_0xa(catalog, facts);
    add_pmus(machine, facts);
    if (machine->kernel)
        add_permissions(&machine->permission, facts);
    add_catalogs(catalog, facts);
}
