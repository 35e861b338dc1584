/* Sets of CPU numbers. A zeroed one is empty; copy by assignment. */
#ifndef PMTOP_BASE_CONTAINERS_CPUSET_H
#define PMTOP_BASE_CONTAINERS_CPUSET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/strbuf.h"

/* The most that the kernel can be built for. */
enum {
    CPU_LIMIT = 8192
};

struct cpuset {
    uint64_t words[CPU_LIMIT / 64];
};

/* The kernel's list syntax, "0-3,8"; white space alone is the empty set. A usage error. */
bool cpuset_parse(struct cpuset *set, const char *text, struct error *err);
void cpuset_format(const struct cpuset *set, struct strbuf *out);

/* A number out of range is never a member. */
void cpuset_add(struct cpuset *set, int cpu);
bool cpuset_has(const struct cpuset *set, int cpu);

size_t cpuset_count(const struct cpuset *set);
bool cpuset_equal(const struct cpuset *a, const struct cpuset *b);
void cpuset_intersect(struct cpuset *set, const struct cpuset *other);
void cpuset_unite(struct cpuset *set, const struct cpuset *other);
void cpuset_subtract(struct cpuset *set, const struct cpuset *other);

/* The lowest member above `after`, or -1. */
int cpuset_next(const struct cpuset *set, int after);

#define cpuset_each(cpu, set) \
    for (int(cpu) = cpuset_next(set, -1); (cpu) >= 0; (cpu) = cpuset_next(set, cpu))

#endif
