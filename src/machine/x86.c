#include "machine/x86.h"

#include "base/text.h"

#define LEAF_VENDOR 0x0U
#define LEAF_SIGNATURE 0x1U
#define LEAF_PERFMON 0xAU
#define LEAF_TSC 0x15U
#define LEAF_FREQUENCY 0x16U
#define LEAF_HYPERVISOR 0x40000000U
#define LEAF_AMD_FEATURES 0x80000001U
#define LEAF_BRAND 0x80000002U
#define LEAF_AMD_PERFMON 0x80000022U

const uint32_t x86_leaves[] = {
    LEAF_VENDOR,    LEAF_SIGNATURE,  LEAF_PERFMON,      LEAF_TSC,
    LEAF_FREQUENCY, LEAF_HYPERVISOR, LEAF_AMD_FEATURES, LEAF_BRAND,
    LEAF_BRAND + 1, LEAF_BRAND + 2,  LEAF_AMD_PERFMON,
};
const size_t x86_leaf_count = COUNT_OF(x86_leaves);

const struct x86_arch_event x86_arch_events[X86_ARCH_EVENT_COUNT] = {
    {"unhalted-core-cycles", 0x3C, 0x00},
    {"instruction-retired", 0xC0, 0x00},
    {"unhalted-reference-cycles", 0x3C, 0x01},
    {"llc-reference", 0x2E, 0x4F},
    {"llc-misses", 0x2E, 0x41},
    {"branch-instruction-retired", 0xC4, 0x00},
    {"branch-misses-retired", 0xC5, 0x00},
    {"topdown-slots", 0xA4, 0x01},
    {"topdown-backend-bound", 0xA4, 0x02},
    {"topdown-bad-speculation", 0x73, 0x00},
    {"topdown-frontend-bound", 0x9C, 0x01},
    {"topdown-retiring", 0xC2, 0x02},
    {"lbr-inserts", 0xE4, 0x01},
};

static unsigned bits(uint32_t word, unsigned lowest, unsigned width)
{
    return (word >> lowest) & ((1U << width) - 1);
}

/* By shifts, so that a described x86 machine reads the same on a big-endian host. */
static void spell(char *out, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < 4 * count; i++)
        out[i] = (char)bits(words[i / 4], 8 * (unsigned)(i % 4), 8);
}

static void read_identity(struct x86_cpu *cpu, const struct reader *reader)
{
    struct cpuid leaf;
    reader_cpuid(reader, LEAF_VENDOR, 0, &leaf);
    spell(cpu->vendor_id, (const uint32_t[]){leaf.ebx, leaf.edx, leaf.ecx}, 3);
    if (text_equal(cpu->vendor_id, "GenuineIntel"))
        cpu->vendor = X86_INTEL;
    else if (text_equal(cpu->vendor_id, "AuthenticAMD") ||
             text_equal(cpu->vendor_id, "HygonGenuine"))
        cpu->vendor = X86_AMD;

    reader_cpuid(reader, LEAF_SIGNATURE, 0, &leaf);
    cpu->stepping = bits(leaf.eax, 0, 4);
    cpu->model = bits(leaf.eax, 4, 4);
    cpu->family = bits(leaf.eax, 8, 4);
    if (cpu->family == 15)
        cpu->family += bits(leaf.eax, 20, 8);
    if (cpu->family >= 6)
        cpu->model |= bits(leaf.eax, 16, 4) << 4;

    cpu->under_hypervisor = bits(leaf.ecx, 31, 1);
    if (cpu->under_hypervisor && reader_cpuid(reader, LEAF_HYPERVISOR, 0, &leaf))
        spell(cpu->hypervisor_id, (const uint32_t[]){leaf.ebx, leaf.ecx, leaf.edx}, 3);
}

static void read_brand(struct x86_cpu *cpu, const struct reader *reader)
{
    char brand[sizeof(cpu->brand)] = "";
    struct cpuid leaf;
    for (uint32_t i = 0; i < 3 && reader_cpuid(reader, LEAF_BRAND + i, 0, &leaf); i++)
        spell(brand + (size_t)16 * i, (const uint32_t[]){leaf.eax, leaf.ebx, leaf.ecx, leaf.edx},
              4);
    text_copy(cpu->brand, sizeof(cpu->brand), text_trim(brand));
}

static unsigned count_fixed(unsigned version, const struct cpuid *leaf)
{
    if (version < 2)
        return 0;
    uint32_t present = (1U << bits(leaf->edx, 0, 5)) - 1;
    return (unsigned)__builtin_popcount(version >= 5 ? present | leaf->ecx : present);
}

static void read_perfmon(struct x86_cpu *cpu, const struct reader *reader)
{
    struct cpuid leaf = {0};
    bool exists = cpu->vendor != X86_AMD && reader_cpuid(reader, LEAF_PERFMON, 0, &leaf);
    cpu->version = bits(leaf.eax, 0, 8);
    cpu->leaf_is_zero = exists && cpu->vendor == X86_INTEL && !cpu->version;
    if (cpu->version) {
        cpu->general_counters = bits(leaf.eax, 8, 8);
        cpu->general_width = bits(leaf.eax, 16, 8);
        cpu->vector_length = bits(leaf.eax, 24, 8);
        cpu->fixed_counters = count_fixed(cpu->version, &leaf);
        cpu->fixed_width = cpu->fixed_counters ? bits(leaf.edx, 5, 8) : 0;
    }
    for (unsigned bit = 0; bit < X86_ARCH_EVENT_COUNT; bit++) {
        if (bit >= cpu->vector_length)
            cpu->arch_events[bit] = X86_ARCH_BEYOND_VECTOR;
        else
            cpu->arch_events[bit] = bits(leaf.ebx, bit, 1) ? X86_ARCH_DISABLED : X86_ARCH_AVAILABLE;
    }
}

static uint64_t read_tsc_hz(const struct x86_cpu *cpu, const struct reader *reader)
{
    if (cpu->vendor != X86_INTEL)
        return 0;
    struct cpuid leaf;
    if (reader_cpuid(reader, LEAF_TSC, 0, &leaf) && leaf.eax && leaf.ebx && leaf.ecx)
        return (uint64_t)leaf.ecx * leaf.ebx / leaf.eax;
    if (reader_cpuid(reader, LEAF_FREQUENCY, 0, &leaf) && bits(leaf.eax, 0, 16))
        return bits(leaf.eax, 0, 16) * UINT64_C(1000000);

    const char *stated = strstr(cpu->brand, "@ ");
    char *unit = NULL;
    double gigahertz = stated ? strtod(stated + 2, &unit) : 0;
    if (gigahertz > 0 && gigahertz < 100 && text_equal(unit, "GHz"))
        return (uint64_t)(gigahertz * 1e9 + 0.5);
    return 0;
}

void x86_read(struct x86_cpu *cpu, const struct reader *reader)
{
    *cpu = (struct x86_cpu){.vendor = X86_OTHER_VENDOR};
    read_identity(cpu, reader);
    read_brand(cpu, reader);
    read_perfmon(cpu, reader);
    cpu->tsc_hz = read_tsc_hz(cpu, reader);
}

static unsigned count_amd(const struct x86_cpu *cpu, const struct reader *reader)
{
    struct cpuid leaf;
    if (reader_cpuid(reader, LEAF_AMD_PERFMON, 0, &leaf) && bits(leaf.eax, 0, 1))
        return bits(leaf.ebx, 0, 4);
    bool extended = reader_cpuid(reader, LEAF_AMD_FEATURES, 0, &leaf) ? bits(leaf.ecx, 23, 1)
                                                                      : cpu->family >= 0x17;
    return extended ? 6 : 4;
}

/* On a hybrid CPU leaf 0xA gives what all cores have. Leaf 0x23 has the rest, but answers only
 * for the core that happens to run the instruction. */
static void add_performance_core_counters(const struct x86_cpu *cpu, struct pmu *pmu)
{
    static const unsigned models_with_ten[] = {0xBD, 0xC5, 0xC6, 0xCC};
    if (pmu->general_counters + 2 <= 8)
        pmu->general_counters += 2;
    if (pmu->fixed_counters + 1 <= 4)
        pmu->fixed_counters += 1;
    for (size_t i = 0; i < COUNT_OF(models_with_ten); i++) {
        if (cpu->family == 6 && cpu->model == models_with_ten[i])
            pmu->general_counters = 10;
    }
}

void x86_count_counters(const struct x86_cpu *cpu, const struct reader *reader, struct pmu *pmu)
{
    if (cpu->vendor == X86_AMD) {
        pmu->general_counters = count_amd(cpu, reader);
        return;
    }
    pmu->general_counters = cpu->general_counters;
    pmu->fixed_counters = cpu->fixed_counters;
    bool understated = cpu->version >= 2 && cpu->version <= 4 && !cpu->under_hypervisor;
    if (understated && pmu->fixed_counters < 3)
        pmu->fixed_counters = 3;
    if (cpu->version && text_equal(pmu->name, "cpu_core"))
        add_performance_core_counters(cpu, pmu);
}
