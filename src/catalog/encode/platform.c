#include "catalog/encode/platform.h"

#include "base/text.h"
#include "catalog/load/host/sysfs.h"
#include "event/codes.h"
#include "machine/generic.h"

enum {
    /* The architectural events of version 1, which are all that the kernel heeds. */
    X86_FIRST_EVENTS = 7,
    X86_NO_BIT = X86_ARCH_EVENT_COUNT,
};

/* ref-cycles is a fixed counter, which the mask does not govern. */
static size_t x86_bit_of_generic(const struct record *record)
{
    static const uint32_t by_bit[X86_FIRST_EVENTS] = {
        PERF_COUNT_HW_CPU_CYCLES,    PERF_COUNT_HW_INSTRUCTIONS,
        PERF_COUNT_HW_BUS_CYCLES,    PERF_COUNT_HW_CACHE_REFERENCES,
        PERF_COUNT_HW_CACHE_MISSES,  PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
        PERF_COUNT_HW_BRANCH_MISSES,
    };

    for (size_t bit = 0; record->type == PERF_TYPE_HARDWARE && bit < X86_FIRST_EVENTS; bit++)
        if (by_bit[bit] == record->config)
            return bit;
    return X86_NO_BIT;
}

static size_t x86_bit_of_code(uint64_t config)
{
    const uint64_t event_and_both_umasks = UINT64_C(0xff000000ffff);

    for (size_t bit = 0; bit < X86_ARCH_EVENT_COUNT; bit++) {
        const struct x86_arch_event *event = &x86_arch_events[bit];

        if ((config & event_and_both_umasks) == ((uint64_t)event->umask << 8 | event->event))
            return bit;
    }
    return X86_NO_BIT;
}

static enum state judge_cpuid(const struct catalog *catalog, const struct parsed_event *parsed,
                              uint64_t config, struct error *why)
{
    const struct x86_cpu *cpu = &catalog->machine->x86;
    size_t bit =
        parsed_is_generic(parsed) ? x86_bit_of_generic(parsed->record) : x86_bit_of_code(config);

    if (cpu->vendor != X86_INTEL || cpu->version == 0 || bit == X86_NO_BIT ||
        cpu->arch_events[bit] == X86_ARCH_AVAILABLE)
        return STATE_AVAILABLE;

    const char *name = x86_arch_events[bit].name;
    bool beyond = cpu->arch_events[bit] == X86_ARCH_BEYOND_VECTOR;
    bool by_name = text_equal_any_case(parsed->record->entry.definition.name, name);

    /* The later codes were the models' own before they became architectural, and a hybrid's mask
     * shows only what its core types have in common. */
    if (bit >= X86_FIRST_EVENTS && !by_name && (beyond || parsed->unit->core_type))
        return STATE_AVAILABLE;
    if (beyond)
        return availability_refuse(
            why, STATE_DISABLED_BY_CPUID,
            "%s is disabled: it is EBX bit %zu of CPUID leaf 0xA, and the CPU reports only %u bits",
            name, bit, cpu->vector_length);
    return availability_refuse(
        why, STATE_DISABLED_BY_CPUID,
        "CPUID leaf 0xA has EBX bit %zu set: the CPU or its hypervisor has disabled %s", bit, name);
}

/* These codes stand for the slots counter and its metrics register, which hypervisors hide. The
 * driver then takes them as plain codes that count nothing. */
static bool lacks_topdown(const struct machine *machine, const struct parsed_event *parsed,
                          uint64_t config)
{
    return machine->x86.vendor == X86_INTEL && !parsed_is_generic(parsed) &&
           (config == TOPDOWN_SLOTS_CONFIG || codes_is_topdown_metric(config)) &&
           !sysfs_has_event(machine, parsed->unit->instances.items[0], "slots");
}

/* By its code, because libpfm4 and raw codes give the threshold as a bare config1. Without a
 * threshold the same code is another event on some cores. */
static bool is_load_latency(const struct machine *machine, const struct encoding *encoding)
{
    const uint64_t big_cores = 0x01cd, efficiency_cores = 0x05d0, nehalem = 0x100b;
    const uint64_t code = encoding->config & 0xffff;

    return machine->x86.vendor == X86_INTEL && encoding->config1 != 0 &&
           (code == big_cores || code == efficiency_cores || code == nehalem);
}

static enum state judge_x86(const struct catalog *catalog, const struct parsed_event *parsed,
                            const struct encoding *encoding, struct error *why)
{
    const uint64_t config = encoding->config;

    if (is_load_latency(catalog->machine, encoding))
        return availability_refuse(why, STATE_SAMPLING_ONLY,
                                   "the CPU measures load latency only while it samples; use "
                                   "pmtop profile -e");
    if (lacks_topdown(catalog->machine, parsed, config))
        return availability_refuse(why, STATE_UNSUPPORTED,
                                   "the kernel or the hypervisor does not offer the slots counter "
                                   "and its top-down metrics");
    return judge_cpuid(catalog, parsed, config, why);
}

enum {
    S390_INSTRUCTIONS = 1, /* cycles are 0 */
    S390_USER_OFFSET = 32, /* from those two to their problem-state twins */
};

static enum state judge_s390_counter(const struct machine *machine, uint64_t counter,
                                     struct error *why)
{
    const struct s390_cpumf *cpumf = &machine->s390;
    enum s390_set set;

    if (!s390_set_of_counter(counter, &set))
        return availability_refuse(why, STATE_UNSUPPORTED, "no counter set holds that number");
    if (!cpumf->has_counters)
        return STATE_AVAILABLE;
    if (!s390_has_counter(cpumf, counter))
        return availability_refuse(why, STATE_UNSUPPORTED,
                                   "version %u.%u of the counter facility lacks this counter",
                                   cpumf->first_version, cpumf->second_version);
    if (!s390_set_authorized(cpumf, set))
        return availability_refuse(why, STATE_NOT_AUTHORIZED,
                                   "the %s counter set is not authorized; the partition's "
                                   "activation profile must authorize it",
                                   s390_set_name(set));
    if (set == S390_MT_DIAGNOSTIC && machine->kernel && !machine->topology.smt_active)
        return availability_refuse(why, STATE_UNSUPPORTED,
                                   "the mt-diagnostic set counts only while SMT is on");
    return STATE_AVAILABLE;
}

static enum state judge_s390(const struct machine *machine, const struct parsed_event *parsed,
                             const struct encoding *encoding, struct error *why)
{
    const struct permission *rights = &machine->permission;
    uint64_t counter = encoding->config;
    bool has_user_twin = (counter & ~(uint64_t)S390_USER_OFFSET) <= S390_INSTRUCTIONS;
    bool excludes = encoding->exclude_user || encoding->exclude_kernel || encoding->exclude_hv;

    if (parsed_is_generic(parsed) &&
        (encoding->type != PERF_TYPE_HARDWARE || counter > S390_INSTRUCTIONS))
        return availability_refuse(why, STATE_UNSUPPORTED,
                                   "of the generic events, s390 has only cycles and instructions");
    if (has_user_twin && modifiers_mode(&parsed->modifiers) == MODE_USER)
        counter |= S390_USER_OFFSET;

    enum state state = judge_s390_counter(machine, counter, why);

    if (state != STATE_AVAILABLE)
        return state;
    if (has_user_twin ? encoding->exclude_user : excludes)
        return availability_refuse(why, STATE_UNSUPPORTED,
                                   "s390 counts only cycles and instructions by mode, and only "
                                   "user mode; leave out the modifier");
    if (!has_user_twin && rights->own_tasks && !rights->kernel_mode && !rights->cpu_wide)
        return availability_refuse(why, STATE_NO_PERMISSION,
                                   "this counter cannot leave out kernel mode, and this user may "
                                   "count only user mode (%s); to allow it: %s",
                                   rights->cause, rights->fix);
    return STATE_AVAILABLE;
}

static enum state judge_arm(const struct machine *machine, const struct parsed_event *parsed,
                            uint64_t code, struct error *why)
{
    if (parsed_is_generic(parsed)) {
        const struct arm_event *arm = codes_arm_event(parsed->record->type, parsed->record->config);
        if (!arm || !arm->code)
            return STATE_AVAILABLE;
        code = arm->code;
    }
    if (!sysfs_lacks_arm_event(parsed->unit, code))
        return STATE_AVAILABLE;
    /* KVM leaves out the STALL_SLOT events, and those that its filter makes read 0. */
    if (machine->under_hypervisor)
        return availability_refuse(why, STATE_UNSUPPORTED,
                                   "%s does not list this architectural event, so it may read 0: "
                                   "the core lacks it, or the hypervisor hides it",
                                   parsed->unit->name);
    return availability_refuse(why, STATE_UNSUPPORTED,
                               "%s does not list this architectural event, so it would read 0",
                               parsed->unit->name);
}

/* A cache event has 3 bits of cache, 2 of operation and 1 of result. */
static size_t probe_slot(const struct record *record)
{
    uint32_t config = record->config;

    if (record->type == PERF_TYPE_HARDWARE)
        return config % (PROBE_SLOTS / 2);
    return PROBE_SLOTS / 2 + ((config & 7) | (config >> 8 & 3) << 3 | (config >> 16 & 1) << 5);
}

/* Only the driver knows which generic events it maps. The quick catalog asks it on demand. */
static enum state probe_generic(const struct catalog *catalog, const struct parsed_event *parsed,
                                const struct encoding *encoding, struct error *why)
{
    const struct machine *machine = catalog->machine;

    if (catalog->loading && catalog->depth == CATALOG_QUICK && machine->kernel)
        return STATE_AVAILABLE;

    const struct record *record = parsed->record;
    const struct pmu *pmu = parsed->unit->instances.items[0];
    atomic_uchar *known = &catalog->probes[pmu - machine->pmus.items].slots[probe_slot(record)];

    if (atomic_load(known) == GENERIC_UNTRIED) {
        enum generic_answer answer = GENERIC_MAPPED;

        if (machine->kernel && machine->permission.own_tasks)
            answer = generic_try(machine, encoding);
        else if (generic_files_show_lacking(machine, pmu, record->type, record->config))
            answer = GENERIC_LACKING;
        atomic_store(known, (unsigned char)answer);
    }
    if (atomic_load(known) == GENERIC_MAPPED)
        return STATE_AVAILABLE;
    if (atomic_load(known) == GENERIC_HIDDEN)
        return availability_refuse(why, STATE_UNSUPPORTED,
                                   "the hypervisor hides the offcore response register that it "
                                   "needs; use cache-misses, or count it on the host");
    return availability_refuse(why, STATE_UNSUPPORTED,
                               "the kernel maps this generic event to nothing on this CPU; use one "
                               "of the CPU's own events");
}

static enum state judge_core(const struct catalog *catalog, const struct parsed_event *parsed,
                             const struct encoding *encoding, struct error *why)
{
    enum state state = STATE_AVAILABLE;

    if (catalog->machine->arch == ARCH_S390)
        return judge_s390(catalog->machine, parsed, encoding, why);
    if (catalog->machine->arch == ARCH_X86)
        state = judge_x86(catalog, parsed, encoding, why);
    else if (catalog->machine->arch == ARCH_ARM64)
        state = judge_arm(catalog->machine, parsed, encoding->config, why);
    if (state != STATE_AVAILABLE)
        return state;
    return parsed_is_generic(parsed) ? probe_generic(catalog, parsed, encoding, why)
                                     : STATE_AVAILABLE;
}

static bool only_samples(const char *pmu)
{
    static const char *const prefixes[] = {"cpum_sf",   "cpum_cf_diag", "ibs_",  "intel_pt",
                                           "intel_bts", "arm_spe",      "cs_etm"};

    return text_starts_with_any(pmu, prefixes, COUNT_OF(prefixes));
}

enum state platform_judge(const struct catalog *catalog, const struct parsed_event *parsed,
                          const struct encoded *encoded, struct error *why)
{
    const struct unit *unit = parsed->unit;
    const struct encoding *encoding = &encoded->encoding;

    if (only_samples(unit->name))
        return availability_refuse(
            why, STATE_SAMPLING_ONLY,
            "%s takes samples and cannot count; use pmtop profile or perf record", unit->name);
    if (!encoded->known)
        return STATE_AVAILABLE;
    if (unit->class == PMU_CORE)
        return judge_core(catalog, parsed, encoding, why);
    if (catalog->machine->arch == ARCH_X86 &&
        (encoding->exclude_user || encoding->exclude_kernel || encoding->exclude_hv ||
         encoding->exclude_guest || encoding->exclude_host || encoding->exclude_idle))
        return availability_refuse(why, STATE_UNSUPPORTED,
                                   "%s cannot tell modes apart; leave out the modifier",
                                   unit->name);
    return STATE_AVAILABLE;
}
