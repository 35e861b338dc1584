/* The kernel's performance monitoring units, as sysfs shows them. */
#ifndef PMTOP_MACHINE_PMU_H
#define PMTOP_MACHINE_PMU_H

#include "base/containers/cpuset.h"
#include "base/containers/vec.h"
#include "machine/reader.h"
#include "perf/kernel.h"

enum pmu_class {
    PMU_SOFTWARE,
    PMU_TRACEPOINT,
    PMU_CORE,   /* the CPU's own counters: cpu, cpum_cf, or one with a `cpus` file */
    PMU_UNCORE, /* has a `cpumask`: counts for a whole unit and cannot follow a task */
    PMU_OTHER,  /* per CPU and never multiplexed, such as msr */
};

/* Where a term's bits go. */
struct pmu_format {
    const char *name;
    unsigned word; /* 0 for config, up to 3 for config3 */
    uint64_t mask;
};

struct pmu {
    char *name;
    char *stem; /* the name without an uncore instance's number: "uncore_imc" of "uncore_imc_0" */
    uint32_t type;
    enum pmu_class class;
    struct cpuset cpus; /* `cpumask`, else `cpus`, else every present CPU */
    VEC(struct pmu_format) formats;
    struct strlist format_names; /* owns the names, unless they are those of an earlier PMU */
    char *identifier;            /* NULL without that file */
    char *cpu_id; /* of a core PMU: perf's id of its CPUs, which differs by cluster on Arm */
    unsigned general_counters, fixed_counters; /* of a core PMU; 0 when not known */
    bool counters_assumed; /* those are the architecture's usual ones: plan by them, show neither */
    unsigned slots;        /* on Arm: caps/slots, else its model's, else 0 */
};

/* Reads what sysfs tells of a PMU; the machine adds `cpu_id` and the counters. `previous`, or
 * NULL, is the PMU before it by name. False, with nothing to free, when there is no such PMU,
 * or it is that of a kind of core which the machine lacks. */
bool pmu_read(struct pmu *pmu, const struct reader *reader, const char *name,
              const struct cpuset *present, const struct pmu *previous);
void pmu_free(struct pmu *pmu);

/* What the config of a generic event holds in its upper half to name this core PMU. Without it, a
 * hybrid CPU's kernel gives the event to one kind of core. */
static inline uint64_t pmu_extended_type(const struct pmu *pmu)
{
    return (uint64_t)pmu->type << 32;
}

/* Whether the text can number an uncore PMU's instance: in decimal, or an address in hex. */
bool pmu_is_instance_number(const char *text);

/* For programs and recordings: "core", "uncore". */
const char *pmu_class_name(enum pmu_class class);

/* Parses a format file's text, "config:0-7,32-35", leaving `name` alone. */
bool pmu_format_parse(const char *text, struct pmu_format *format, struct error *err);

/* The whole words config to config3, which every PMU takes. */
extern const struct pmu_format pmu_config_words[4];

/* Replaces the format's bits in `encoding` by `value`. False when it is too wide for them. */
bool pmu_format_put(const struct pmu_format *format, uint64_t value, struct encoding *encoding);
uint64_t pmu_format_get(const struct pmu_format *format, const struct encoding *encoding);

/* An event that the PMU publishes under events/. */
struct pmu_alias {
    char *name, *terms;
    char *unit;   /* NULL without one */
    double scale; /* 1 without one */
    bool per_package, snapshot;
};

struct pmu_aliases {
    VEC_OF(struct pmu_alias);
};

void pmu_read_aliases(const struct reader *reader, const struct pmu *pmu, struct pmu_aliases *out);
void pmu_aliases_free(struct pmu_aliases *aliases);

#endif
