#include "catalog/encode/term_layout.h"

#include "base/text.h"

#define BITS(low, high) ((UINT64_MAX >> (63 - (high))) & (UINT64_MAX << (low)))
#define BIT(number) (UINT64_C(1) << (number))

static const struct field intel_core[] = {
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
    {0},
};

static const struct field amd_core[] = {
    {"event", 0, BITS(0, 7) | BITS(32, 35)},
    {"umask", 0, BITS(8, 15)},
    {"edge", 0, BIT(18)},
    {"inv", 0, BIT(23)},
    {"cmask", 0, BITS(24, 31)},
    {0},
};

static const struct field amd_l3[] = {
    {"event", 0, BITS(0, 7)},        {"umask", 0, BITS(8, 15)},
    {"coreid", 0, BITS(42, 44)},     {"enallslices", 0, BIT(46)},
    {"enallcores", 0, BIT(47)},      {"sliceid", 0, BITS(48, 50)},
    {"threadmask", 0, BITS(56, 57)}, {0},
};

/* Zen 4's; the narrower codes of earlier fabrics come out the same. */
static const struct field amd_fabric[] = {
    {"event", 0, BITS(0, 7) | BITS(32, 37)},
    {"umask", 0, BITS(8, 15) | BITS(24, 27)},
    {0},
};

static const struct field amd_memory[] = {
    {"event", 0, BITS(0, 7)},
    {"rdwrmask", 0, BITS(8, 9)},
    {0},
};

/* The filter registers differ with each model and unit, and are left out. */
static const struct field intel_uncore[] = {
    {"event", 0, BITS(0, 7) | BIT(21)},
    {"umask", 0, BITS(8, 15) | BITS(32, 63)},
    {"edge", 0, BIT(18)},
    {"inv", 0, BIT(23)},
    {"thresh", 0, BITS(24, 31)},
    {"cmask", 0, BITS(24, 28)},
    {"occ_sel", 0, BITS(14, 15)},
    {"ch_mask", 0, BITS(36, 47)},
    {"fc_mask", 0, BITS(48, 50)},
    {0},
};

static const struct field skylake_io[] = {
    {"event", 0, BITS(0, 7)},     {"umask", 0, BITS(8, 15)},
    {"edge", 0, BIT(18)},         {"inv", 0, BIT(23)},
    {"thresh", 0, BITS(24, 35)},  {"ch_mask", 0, BITS(36, 43)},
    {"fc_mask", 0, BITS(44, 46)}, {0},
};

static const struct field plain_code[] = {{"event", 0, BITS(0, 63)}, {0}};

static const struct field *usual_x86(const char *cpu_id, const char *pmu, bool is_core)
{
    bool is_amd = text_starts_with(cpu_id, "AuthenticAMD") || text_starts_with(cpu_id, "Hygon");

    if (is_core)
        return is_amd ? amd_core : intel_core;
    if (text_equal(pmu, "amd_l3"))
        return amd_l3;
    if (text_equal(pmu, "amd_df"))
        return amd_fabric;
    if (text_equal(pmu, "amd_umc"))
        return amd_memory;
    if (text_equal(pmu, "uncore_iio") && text_starts_with(cpu_id, "GenuineIntel-6-55"))
        return skylake_io;
    return text_starts_with(pmu, "uncore_") ? intel_uncore : NULL;
}

struct term_layout term_layout_usual(enum arch arch, const char *cpu_id, const char *pmu,
                                     bool is_core)
{
    if (arch == ARCH_X86)
        return (struct term_layout){.usual = usual_x86(cpu_id ? cpu_id : "", pmu, is_core)};
    return (struct term_layout){.usual = is_core || arch == ARCH_S390 ? plain_code : NULL};
}

bool term_layout_at(const struct term_layout *layout, size_t index, struct field *field)
{
    if (layout->formats) {
        if (index >= layout->formats->count)
            return false;

        const struct pmu_format *format = &layout->formats->items[index];

        *field = (struct field){format->name, format->word, format->mask};
        return true;
    }
    if (!layout->usual || !layout->usual[index].name)
        return false;
    *field = layout->usual[index];
    return true;
}

bool term_layout_find(const struct term_layout *layout, const char *name, struct field *field)
{
    for (size_t i = 0; term_layout_at(layout, i, field); i++)
        if (strcmp(field->name, name) == 0)
            return true;
    return false;
}
