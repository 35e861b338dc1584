#include "catalog/metrics/literal.h"

#include "base/text.h"
#include "catalog/load/cpu_id.h"

enum literal {
    LITERAL_SMT_ON,
    LITERAL_CORE_WIDE,
    LITERAL_TARGET_CPU,
    LITERAL_HAS_PMEM,
    /* From here on, 0 means that the machine does not tell. */
    LITERAL_PACKAGES,
    LITERAL_DIES,
    LITERAL_CORES,
    LITERAL_CPUS,
    LITERAL_CPUS_ONLINE,
    LITERAL_SLOTS,
    LITERAL_TSC_FREQUENCY,
};

static const char *const literal_names[] = {
    [LITERAL_SMT_ON] = "SMT_on",
    [LITERAL_CORE_WIDE] = "core_wide",
    [LITERAL_TARGET_CPU] = "target_cpu",
    [LITERAL_HAS_PMEM] = "has_pmem",
    [LITERAL_PACKAGES] = "num_packages",
    [LITERAL_DIES] = "num_dies",
    [LITERAL_CORES] = "num_cores",
    [LITERAL_CPUS] = "num_cpus",
    [LITERAL_CPUS_ONLINE] = "num_cpus_online",
    [LITERAL_SLOTS] = "slots",
    [LITERAL_TSC_FREQUENCY] = "SYSTEM_TSC_FREQ",
};

/* NULL on a machine without one. */
static const struct pmu *core_pmu(const struct expansion *expansion)
{
    const struct machine *machine = catalog_machine(expansion->catalog);
    return expansion->core_type ? machine_find_pmu(machine, expansion->core_type)
                                : machine_core_pmu(machine, 0);
}

static double measure(const struct expansion *expansion, enum literal literal)
{
    const struct machine *machine = catalog_machine(expansion->catalog);
    const struct topology *topology = &machine->topology;
    const struct pmu *pmu = core_pmu(expansion);
    switch (literal) {
    case LITERAL_SMT_ON:
        return topology->smt_active;
    case LITERAL_CORE_WIDE:
        return expansion->context->core_wide;
    case LITERAL_TARGET_CPU:
        return expansion->context->counts_cpus;
    case LITERAL_HAS_PMEM:
        return reader_exists(machine->reader, "/sys/firmware/acpi/tables/NFIT");
    case LITERAL_PACKAGES:
        return (double)topology->socket_count;
    case LITERAL_DIES:
        return (double)topology->die_count;
    case LITERAL_CORES:
        return (double)topology->core_count;
    case LITERAL_CPUS:
        return topology->places.count ? topology->places.items[topology->places.count - 1].cpu + 1
                                      : 0;
    case LITERAL_CPUS_ONLINE:
        return (double)cpuset_count(&topology->online);
    case LITERAL_SLOTS:
        return pmu ? pmu->slots : 0;
    case LITERAL_TSC_FREQUENCY:
        return (double)machine->x86.tsc_hz;
    }
    return 0;
}

static bool fail_unknown(const char *name, struct error *err)
{
    AUTO_FREE(strbuf) known = {0};
    for (size_t i = 0; i < COUNT_OF(literal_names); i++)
        strbuf_addf(&known, "%s#%s", i > 0 ? ", " : "", literal_names[i]);
    error_usage(err, "unknown literal '#%s'; there are %s", name, strbuf_text(&known));
    return false;
}

/* A description for a log may tell the state of SMT and nothing else. */
static bool is_untold(const struct expansion *expansion, enum literal literal)
{
    if (!expansion->context->machine_is_unknown)
        return false;
    if (literal == LITERAL_SMT_ON)
        return !reader_exists(catalog_machine(expansion->catalog)->reader,
                              "/sys/devices/system/cpu/smt/active");
    return literal >= LITERAL_HAS_PMEM && literal <= LITERAL_CPUS_ONLINE;
}

bool literal_value(struct expansion *expansion, const char *name, struct operand *result,
                   struct error *err)
{
    size_t literal = 0;
    while (literal < COUNT_OF(literal_names) && !text_equal_any_case(literal_names[literal], name))
        literal++;
    if (literal == COUNT_OF(literal_names))
        return fail_unknown(name, err);
    *result = operand_constant(measure(expansion, (enum literal)literal));
    if (is_untold(expansion, (enum literal)literal)) {
        *result = (struct operand){.kind = OPERAND_UNKNOWN};
        expansion_block(expansion, STATE_UNSUPPORTED,
                        "needs #%s, which the log does not tell; add --machine",
                        literal_names[literal]);
    } else if (literal >= LITERAL_PACKAGES && result->value == 0) {
        *result = (struct operand){.kind = OPERAND_UNKNOWN};
        expansion_block(expansion, STATE_UNSUPPORTED,
                        "needs #%s, which this machine does not report", literal_names[literal]);
    } else if (literal >= LITERAL_PACKAGES && literal <= LITERAL_CPUS_ONLINE) {
        expansion->counts_units = true;
        const enum row_share share = literal < LITERAL_CORES    ? SHARE_OF_SOCKETS
                                     : literal == LITERAL_CORES ? SHARE_OF_CORES
                                                                : SHARE_OF_CPUS;
        const struct operand factors[OPERAND_LIMIT] = {*result, operand_row_share(share)};
        return builder_apply(&expansion->builder, OP_MULTIPLY, factors, result, err);
    }
    return true;
}

/* Arm clusters each have an id of their own. */
bool literal_cpu_matches(const struct expansion *expansion, const char *pattern)
{
    const struct model *model = catalog_model(expansion->catalog);
    const struct pmu *pmu = core_pmu(expansion);
    const char *id =
        !model->foreign && pmu && !text_is_empty(pmu->cpu_id) ? pmu->cpu_id : model->id;
    return id && model_id_matches(model->arch, pattern, id);
}
