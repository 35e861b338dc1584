#include "base/containers/cpuset.h"

#include <string.h>

enum {
    WORD_BITS = 64,
    WORD_COUNT = CPU_LIMIT / WORD_BITS
};

static const char blanks[] = " \t\r\n";

/* Steps past a number and the blanks around it. One past the limit reads as the limit. */
static bool take_number(const char **cursor, int *number)
{
    const char *start = *cursor + strspn(*cursor, blanks), *at = start;
    for (*number = 0; *at >= '0' && *at <= '9'; at++) {
        *number = *number * 10 + (*at - '0');
        if (*number > CPU_LIMIT)
            *number = CPU_LIMIT;
    }
    *cursor = at + strspn(at, blanks);
    return at > start;
}

static bool take_range(const char **cursor, int *first, int *last)
{
    if (!take_number(cursor, first))
        return false;
    *last = *first;
    if (**cursor != '-')
        return true;
    (*cursor)++;
    return take_number(cursor, last);
}

/* A word at a time, as a file may repeat the widest range a million times. */
static void add_range(struct cpuset *set, int first, int last)
{
    uint64_t bits = UINT64_MAX << (first % WORD_BITS);
    for (int word = first / WORD_BITS; word < last / WORD_BITS; word++, bits = UINT64_MAX)
        set->words[word] |= bits;
    set->words[last / WORD_BITS] |= bits & (UINT64_MAX >> (WORD_BITS - 1 - last % WORD_BITS));
}

bool cpuset_parse(struct cpuset *set, const char *text, struct error *err)
{
    *set = (struct cpuset){0};
    for (const char *at = text + strspn(text, blanks); *at; at += *at == ',') {
        int first = 0, last = 0;
        if (!take_range(&at, &first, &last) || (*at && *at != ','))
            return error_usage(err, "'%.64s' is not a CPU list (column %td); write it like 0-3,8",
                               text, at - text + 1);
        if (first >= CPU_LIMIT || last >= CPU_LIMIT)
            return error_usage(err, "'%.64s' goes past the limit; CPU numbers run from 0 to %d",
                               text, CPU_LIMIT - 1);
        if (last < first)
            return error_usage(err, "the CPU range %d-%d runs backwards; write %d-%d", first, last,
                               last, first);
        add_range(set, first, last);
    }
    return true;
}

void cpuset_format(const struct cpuset *set, struct strbuf *out)
{
    const char *separator = "";
    for (int cpu = cpuset_next(set, -1); cpu >= 0; cpu = cpuset_next(set, cpu)) {
        const int first = cpu;
        while (cpuset_has(set, cpu + 1))
            cpu++;
        strbuf_addf(out, "%s%d", separator, first);
        if (cpu > first)
            strbuf_addf(out, "-%d", cpu);
        separator = ",";
    }
}

static bool in_range(int cpu)
{
    return cpu >= 0 && cpu < CPU_LIMIT;
}

static uint64_t bit_of(int cpu)
{
    return UINT64_C(1) << (cpu % WORD_BITS);
}

void cpuset_add(struct cpuset *set, int cpu)
{
    if (in_range(cpu))
        set->words[cpu / WORD_BITS] |= bit_of(cpu);
}

bool cpuset_has(const struct cpuset *set, int cpu)
{
    return in_range(cpu) && (set->words[cpu / WORD_BITS] & bit_of(cpu));
}

size_t cpuset_count(const struct cpuset *set)
{
    size_t count = 0;
    for (size_t i = 0; i < WORD_COUNT; i++)
        count += (size_t)__builtin_popcountll(set->words[i]);
    return count;
}

bool cpuset_equal(const struct cpuset *a, const struct cpuset *b)
{
    return memcmp(a->words, b->words, sizeof(a->words)) == 0;
}

void cpuset_intersect(struct cpuset *set, const struct cpuset *other)
{
    for (size_t i = 0; i < WORD_COUNT; i++)
        set->words[i] &= other->words[i];
}

void cpuset_unite(struct cpuset *set, const struct cpuset *other)
{
    for (size_t i = 0; i < WORD_COUNT; i++)
        set->words[i] |= other->words[i];
}

void cpuset_subtract(struct cpuset *set, const struct cpuset *other)
{
    for (size_t i = 0; i < WORD_COUNT; i++)
        set->words[i] &= ~other->words[i];
}

int cpuset_next(const struct cpuset *set, int after)
{
    for (int cpu = after + 1; in_range(cpu); cpu += WORD_BITS - cpu % WORD_BITS) {
        const uint64_t rest = set->words[cpu / WORD_BITS] >> (cpu % WORD_BITS);
        if (rest)
            return cpu + __builtin_ctzll(rest);
    }
    return -1;
}
