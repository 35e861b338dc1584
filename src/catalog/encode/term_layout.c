#include "catalog/encode/term_layout.h"

#include "base/text.h"

#define BITS(low, high) ((UINT64_MAX >> (63 - (high))) & (UINT64_MAX << (low)))
#define BIT(number) (UINT64_C(1) << (number))
#define LAYOUT(fields) ((struct term_layout){fields, COUNT_OF(fields)})

static const struct pmu_format intel_core[] = {
    {"event", 0, BITS(0, 7)},
    {"umask", 0, BITS(8, 15) | BITS(40, 47)},
    {"edge", 0, BIT(18)},
    {"pc", 0, BIT(19)},
    {"any", 0, BIT(21)},
    {"inv", 0, BIT(23)},
    {"cmask", 0, BITS(24, 31)},
    {"in_tx", 0, BIT(32)},
    {"in_tx_cp", 0, BIT(33)},
    {"eq", 0, BIT(36)},
    {"offcore_rsp", 1, BITS(0, 63)},
    {"ldlat", 1, BITS(0, 15)},
    {"frontend", 1, BITS(0, 23)},
};

static const struct pmu_format amd_core[] = {
    {"event", 0, BITS(0, 7) | BITS(32, 35)},
    {"umask", 0, BITS(8, 15)},
    {"edge", 0, BIT(18)},
    {"inv", 0, BIT(23)},
    {"cmask", 0, BITS(24, 31)},
};

static const struct pmu_format amd_l3[] = {
    {"event", 0, BITS(0, 7)},        {"umask", 0, BITS(8, 15)},  {"coreid", 0, BITS(42, 44)},
    {"enallslices", 0, BIT(46)},     {"enallcores", 0, BIT(47)}, {"sliceid", 0, BITS(48, 50)},
    {"threadmask", 0, BITS(56, 57)},
};

/* Zen 4's; the narrower codes of earlier fabrics come out the same. */
static const struct pmu_format amd_fabric[] = {
    {"event", 0, BITS(0, 7) | BITS(32, 37)},
    {"umask", 0, BITS(8, 15) | BITS(24, 27)},
};

static const struct pmu_format amd_memory[] = {
    {"event", 0, BITS(0, 7)},
    {"rdwrmask", 0, BITS(8, 9)},
};

/* The filter registers differ with each model and unit, and are left out. */
static const struct pmu_format intel_uncore[] = {
    {"event", 0, BITS(0, 7) | BIT(21)},
    {"umask", 0, BITS(8, 15) | BITS(32, 63)},
    {"edge", 0, BIT(18)},
    {"inv", 0, BIT(23)},
    {"thresh", 0, BITS(24, 31)},
    {"cmask", 0, BITS(24, 28)},
    {"occ_sel", 0, BITS(14, 15)},
    {"ch_mask", 0, BITS(36, 47)},
    {"fc_mask", 0, BITS(48, 50)},
};

static const struct pmu_format skylake_io[] = {
    {"event", 0, BITS(0, 7)},     {"umask", 0, BITS(8, 15)},   {"edge", 0, BIT(18)},
    {"inv", 0, BIT(23)},          {"thresh", 0, BITS(24, 35)}, {"ch_mask", 0, BITS(36, 43)},
    {"fc_mask", 0, BITS(44, 46)},
};

static const struct pmu_format plain_code[] = {{"event", 0, BITS(0, 63)}};

static struct term_layout usual_x86(const char *cpu_id, const char *pmu, bool is_core)
{
    bool is_amd = text_starts_with(cpu_id, "AuthenticAMD") || text_starts_with(cpu_id, "Hygon");

    if (is_core)
        return is_amd ? LAYOUT(amd_core) : LAYOUT(intel_core);
    if (text_equal(pmu, "amd_l3"))
        return LAYOUT(amd_l3);
    if (text_equal(pmu, "amd_df"))
        return LAYOUT(amd_fabric);
    if (text_equal(pmu, "amd_umc"))
        return LAYOUT(amd_memory);
    if (text_equal(pmu, "uncore_iio") && text_starts_with(cpu_id, "GenuineIntel-6-55"))
        return LAYOUT(skylake_io);
    return text_starts_with(pmu, "uncore_") ? LAYOUT(intel_uncore) : (struct term_layout){0};
}

struct term_layout term_layout_usual(enum arch arch, const char *cpu_id, const char *pmu,
                                     bool is_core)
{
    if (arch == ARCH_X86)
        return usual_x86(cpu_id ? cpu_id : "", pmu, is_core);
    return is_core || arch == ARCH_S390 ? LAYOUT(plain_code) : (struct term_layout){0};
}

const struct pmu_format *term_layout_find(struct term_layout layout, const char *name)
{
    return vec_find(field, &layout, strcmp(field->name, name) == 0);
}
