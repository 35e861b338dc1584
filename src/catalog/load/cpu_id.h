/* CPU ids as perf spells them, and the patterns that mapfiles hold for them. */
#ifndef PMTOP_CATALOG_LOAD_CPU_ID_H
#define PMTOP_CATALOG_LOAD_CPU_ID_H

#include "machine/machine.h"

/* The architecture on which ids, or patterns, are spelt like this; ARCH_OTHER for none. */
enum arch cpu_id_arch(const char *id);

/* The id in perf's letter case and padding, for the caller to free. NULL when it is no id. */
char *cpu_id_normalize(const char *text);

/* Whether a mapfile's pattern, or the argument of strcmp_cpuid_str(), covers that id. */
bool model_id_matches(enum arch arch, const char *pattern, const char *id);

struct x86_id {
    char vendor[32];
    unsigned family, model, stepping;
    bool has_stepping;
};

bool cpu_id_parse_x86(const char *id, struct x86_id *parts);

/* Whether an extended regular expression is valid, and small enough to be cheap. */
bool pattern_is_valid(const char *pattern);

/* Whether it matches all of `text`. An invalid one matches nothing. */
bool pattern_matches(const char *pattern, const char *text);

/* Whether a PMU's identifier matches an entry's Compat; with NULL, whether any PMU has one. */
bool pattern_matches_a_pmu(const struct machine *machine, const char *compat);

/* A guess at a text that it matches, for the caller to test and to free. */
char *pattern_sample(const char *pattern);

#endif
