#include "catalog/load/oprofile/cpus.h"

#include "base/text.h"

static const char *const patterns[][2] = {
    {"i386/ppro", "GenuineIntel-6-1"},
    {"i386/pii", "GenuineIntel-6-[356]"},
    {"i386/piii", "GenuineIntel-6-[78AB]"},
    {"i386/p6_mobile", "GenuineIntel-6-[9D]"},
    {"i386/core", "GenuineIntel-6-E"},
    {"i386/core_2", "GenuineIntel-6-(F|16|17|1D)"},
    {"i386/atom", "GenuineIntel-6-(1C|26|27|35|36)"},
    {"i386/core_i7", "GenuineIntel-6-1[AEF]"},
    {"i386/nehalem", "GenuineIntel-6-2E"},
    {"i386/westmere", "GenuineIntel-6-2[5CF]"},
    {"i386/sandybridge", "GenuineIntel-6-2[AD]"},
    {"i386/ivybridge", "GenuineIntel-6-3[AE]"},
    {"i386/haswell", "GenuineIntel-6-(3C|3F|45|46)"},
    {"i386/broadwell", "GenuineIntel-6-(3D|47|4F|56)"},
    {"i386/skylake", "GenuineIntel-6-(4E|5E|55|8E|9E|A5|A6)"},
    {"i386/silvermont", "GenuineIntel-6-(37|4A|4C|4D|5A)"},
    {"i386/goldmont", "GenuineIntel-6-5[CF]"},
    {"i386/goldmontplus", "GenuineIntel-6-7A"},
    {"i386/knightslanding", "GenuineIntel-6-(57|85)"},
    {"i386/athlon", "AuthenticAMD-6-[[:xdigit:]]+"},
    {"x86-64/hammer", "AuthenticAMD-15-[[:xdigit:]]+"},
    {"x86-64/family10", "AuthenticAMD-16-[[:xdigit:]]+"},
    {"x86-64/family11h", "AuthenticAMD-17-[[:xdigit:]]+"},
    {"x86-64/family12h", "AuthenticAMD-18-[[:xdigit:]]+"},
    {"x86-64/family14h", "AuthenticAMD-20-[[:xdigit:]]+"},
    {"x86-64/family15h", "AuthenticAMD-21-[[:xdigit:]]+"},
    {"arm/armv8-ca53", "0x00000000410fd030"},
    {"arm/armv8-ca57", "0x00000000410fd070"},
    {"arm/armv8-thunderx2", "0x00000000430f0af0"},
    {"arm/armv8-xgene", "0x00000000500f0000"},
    {"ppc64/power8", "0x004[bcd][[:xdigit:]]{4}"},
    {"ppc64/power9", "0x004e[[:xdigit:]]{4}"},
    {"s390/z10", "IBM,209[78],.*"},
    {"s390/z196", "IBM,281[78],.*"},
    {"s390/zEC12", "IBM,282[78],.*"},
    {"s390/z13", "IBM,296[45],.*"},
    {"alpha/ev5", "alpha-ev5"},
};

/* The first that a folder starts with applies. */
static const struct family {
    const char *start;
    enum arch arch;
    enum oprofile_encoding encoding;
} families[] = {
    {"i386/p4", ARCH_X86, OPROFILE_NETBURST},
    {"i386/", ARCH_X86, OPROFILE_X86},
    {"x86-64/", ARCH_X86, OPROFILE_X86},
    {"ppc64/970", ARCH_POWERPC, OPROFILE_GROUPED},
    {"ppc64/power4", ARCH_POWERPC, OPROFILE_GROUPED},
    {"ppc64/power5", ARCH_POWERPC, OPROFILE_GROUPED},
    {"ppc64/power6", ARCH_POWERPC, OPROFILE_GROUPED},
    {"ppc64/power7", ARCH_POWERPC, OPROFILE_GROUPED},
    {"ppc64/", ARCH_POWERPC, OPROFILE_POWER},
    {"ppc/", ARCH_POWERPC, OPROFILE_PLAIN},
    {"arm/armv8", ARCH_ARM64, OPROFILE_PLAIN},
    {"arm/", ARCH_OTHER, OPROFILE_PLAIN},
    {"s390/", ARCH_S390, OPROFILE_PLAIN},
    {"alpha/", ARCH_ALPHA, OPROFILE_PLAIN},
    {"mips/", ARCH_OTHER, OPROFILE_PLAIN},
    {"tile/", ARCH_OTHER, OPROFILE_PLAIN},
    {"", ARCH_OTHER, OPROFILE_UNKNOWN},
};

static const struct family *family_of(const char *name)
{
    const struct family *family = families;
    while (!text_starts_with(name, family->start))
        family++;
    return family;
}

enum oprofile_encoding oprofile_encoding_of(const char *folder)
{
    const char *name = file_base_name(folder);
    if (name > folder)
        name--;
    while (name > folder && name[-1] != '/')
        name--;
    return family_of(name)->encoding;
}

static void add_row(struct mapfile *map, const char *target)
{
    const char *pattern = text_look_up(target, patterns, COUNT_OF(patterns));
    struct map_row row = {
        .arch = family_of(target)->arch,
        .pattern = pattern ? pattern : "",
        .target = target,
        .name = target,
        .alias = file_base_name(target),
    };
    for (size_t i = 0; i < MAP_COLUMN_COUNT; i++)
        row.columns[i] = "";
    vec_push(map, row);
}

void oprofile_make_map(struct tree *tree)
{
    AUTO_FREE(strlist) folders = {0};
    tree_list_folders(tree, 2, &folders);
    vec_each(folder, &folders) {
        if (strchr(*folder, '/') && file_is_regular(PATH_OF("%s/%s/events", tree->root, *folder)))
            add_row(&tree->map, arena_strdup(&tree->map.arena, *folder));
    }
}
