#include "catalog/load/cpu_id.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"

enum {
    PATTERN_LIMIT = 256,
    REPEAT_LIMIT = 64,
    ID_SIZE = 96,
    PVR_LENGTH = 10, /* with its 0x */
};

#define MIDR_VARIANT UINT64_C(0x00f00000)
#define MIDR_REVISION UINT64_C(0x0000000f)

/* Back-references and stacked repeats can make regcomp() take hours. */
static bool is_cheap(const char *pattern)
{
    if (strlen(pattern) > PATTERN_LIMIT)
        return false;
    for (const char *at = pattern; *at; at++) {
        if (*at == '\\' && isdigit((unsigned char)at[1]))
            return false;
        if (strchr("*+?{", *at) && at > pattern && strchr("*+?}", at[-1]))
            return false;
        if (*at == ')' && at[1] && strchr("*+{", at[1]))
            return false;
        if (*at == '{') {
            char *end = NULL;
            if (strtoul(at + 1, &end, 10) > REPEAT_LIMIT ||
                (*end == ',' && strtoul(end + 1, NULL, 10) > REPEAT_LIMIT))
                return false;
        }
    }
    return true;
}

static bool compile(regex_t *regex, const char *pattern)
{
    if (!is_cheap(pattern))
        return false;
    const int result = regcomp(regex, pattern, REG_EXTENDED);
    if (result == REG_ESPACE)
        mem_exhausted();
    return result == 0;
}

bool pattern_is_valid(const char *pattern)
{
    regex_t regex;
    if (!compile(&regex, pattern))
        return false;
    regfree(&regex);
    return true;
}

static bool try_to_match(const char *pattern, const char *const *texts, size_t count)
{
    regex_t regex;
    if (!compile(&regex, pattern))
        return false;
    bool found = false;
    for (size_t i = 0; i < count && !found; i++) {
        regmatch_t match;
        found = regexec(&regex, texts[i], 1, &match, 0) == 0 && match.rm_so == 0 &&
                !texts[i][match.rm_eo];
    }
    regfree(&regex);
    return found;
}

/* glibc's regexec() answers "no match" when memory runs out. An allocation that succeeds may leave
 * ENOMEM behind too, so only a second one is believed. */
static bool matches_any(const char *pattern, const char *const *texts, size_t count)
{
    for (int tries = 0; tries < 2; tries++) {
        errno = 0;
        const bool found = try_to_match(pattern, texts, count);
        if (errno != ENOMEM)
            return found;
    }
    mem_exhausted();
}

bool pattern_matches(const char *pattern, const char *text)
{
    return matches_any(pattern, &text, 1);
}

bool pattern_matches_a_pmu(const struct machine *machine, const char *compat)
{
    return vec_any(pmu, &machine->pmus,
                   pmu->identifier && (!compat || pattern_matches(compat, pmu->identifier)));
}

/* Steps past a bracket expression and returns one of its members. */
static char sample_bracket(const char **cursor)
{
    const char *at = *cursor + 1;
    char member = *at;
    if (text_starts_with(at, "[:"))
        member = '0';
    while (*at && *at != ']') {
        const char *class_end = text_starts_with(at, "[:") ? strstr(at, ":]") : NULL;
        at = class_end ? class_end + 2 : at + 1;
    }
    *cursor = at + (*at != '\0');
    return member;
}

static size_t sample_repeats(const char **cursor)
{
    const char *at = *cursor;
    if (*at == '{') {
        *cursor += strcspn(at, "}");
        *cursor += **cursor != '\0';
        size_t times = strtoul(at + 1, NULL, 10);
        return times < REPEAT_LIMIT ? times : REPEAT_LIMIT;
    }
    if (*at && strchr("*+?", *at))
        (*cursor)++;
    return *at == '*' || *at == '?' ? 0 : 1;
}

char *pattern_sample(const char *pattern)
{
    struct strbuf sample = {0};
    for (const char *at = pattern; *at;) {
        if (*at == '|') {
            at += strcspn(at, ")");
        } else if (strchr("^$()", *at)) {
            at++;
        } else {
            char member = *at;
            if (*at == '[')
                member = sample_bracket(&at);
            else if (*at == '\\' && at[1])
                member = (at += 2)[-1];
            else if (*at++ == '.')
                member = ',';
            strbuf_repeat(&sample, member, member ? sample_repeats(&at) : 0);
        }
    }
    return strbuf_take(&sample);
}

static bool read_id_number(const char **cursor, int base, unsigned *value)
{
    char *end = NULL;
    if (**cursor != '-' || !isxdigit((unsigned char)(*cursor)[1]))
        return false;
    unsigned long number = strtoul(*cursor + 1, &end, base);
    *value = (unsigned)number;
    *cursor = end;
    return number <= UINT16_MAX;
}

bool cpu_id_parse_x86(const char *id, struct x86_id *parts)
{
    *parts = (struct x86_id){0};
    size_t length = strcspn(id, "-");
    if (length == 0 || length >= sizeof parts->vendor)
        return false;
    memcpy(parts->vendor, id, length);
    const char *at = id + length;
    if (!read_id_number(&at, 10, &parts->family) || !read_id_number(&at, 16, &parts->model))
        return false;
    parts->has_stepping = *at != '\0';
    return !parts->has_stepping || (read_id_number(&at, 16, &parts->stepping) && !*at);
}

/* Linux's rows leave the model unpadded and FreeBSD's pad it; both may stop before the end. */
static bool x86_matches(const char *pattern, const char *id)
{
    struct x86_id parts;
    if (!cpu_id_parse_x86(id, &parts))
        return pattern_matches(pattern, id);

    char spellings[5][ID_SIZE];
    const char *const texts[] = {spellings[0], spellings[1], spellings[2], spellings[3],
                                 spellings[4]};
    size_t count = 0;
    (void)snprintf(spellings[count++], ID_SIZE, "%s-%u", parts.vendor, parts.family);
    for (int width = parts.model < 0x10 ? 1 : 2; width <= 2; width++) {
        (void)snprintf(spellings[count++], ID_SIZE, "%s-%u-%0*X", parts.vendor, parts.family, width,
                       parts.model);
        (void)snprintf(spellings[count++], ID_SIZE, "%s-%u-%0*X-%X", parts.vendor, parts.family,
                       width, parts.model, parts.stepping);
    }
    return matches_any(pattern, texts, count);
}

static bool midr_matches(const char *pattern, const char *id)
{
    const uint64_t release = MIDR_VARIANT | MIDR_REVISION;
    uint64_t oldest = 0;
    uint64_t midr = 0;
    return number_parse_hex(pattern, &oldest) && number_parse_hex(id, &midr) &&
           (oldest & ~release) == (midr & ~release) && (midr & release) >= (oldest & release);
}

bool model_id_matches(enum arch arch, const char *pattern, const char *id)
{
    if (text_equal(pattern, "*"))
        return true;
    if (text_is_empty(pattern) || text_is_empty(id))
        return false;
    if (arch == ARCH_X86)
        return x86_matches(pattern, id);
    if (arch == ARCH_ARM64)
        return midr_matches(pattern, id);
    if (arch == ARCH_POWERPC && text_starts_with(id, "0x") && pattern_matches(pattern, id + 2))
        return true;
    return pattern_matches(pattern, id);
}

static const char *x86_vendor_of(const char *id)
{
    static const char *const vendors[] = {"GenuineIntel", "AuthenticAMD", "HygonGenuine",
                                          "CentaurHauls"};
    for (size_t i = 0; i < COUNT_OF(vendors); i++) {
        if (strncasecmp(id, vendors[i], strlen(vendors[i])) == 0)
            return vendors[i];
    }
    return NULL;
}

enum arch cpu_id_arch(const char *id)
{
    id += *id == '^';
    if (x86_vendor_of(id))
        return ARCH_X86;
    if (text_starts_with(id, "IBM"))
        return ARCH_S390;
    if (!text_starts_with(id, "0x"))
        return ARCH_OTHER;
    if (strstr(id, "-0x"))
        return ARCH_RISCV;

    /* No Arm implementer is 0, and every PVR that Linux knows starts with that byte or with 0x0f.
     */
    uint64_t number = 0;
    if (number_parse_hex(id, &number) && number >> 28 != 0)
        return ARCH_ARM64;
    return strlen(id) >= PVR_LENGTH ? ARCH_POWERPC : ARCH_OTHER;
}

static char *normalize_x86(const char *text)
{
    struct x86_id parts;
    if (!cpu_id_parse_x86(text, &parts) || !text_equal_any_case(parts.vendor, x86_vendor_of(text)))
        return NULL;
    const char *vendor = x86_vendor_of(text);
    if (!parts.has_stepping)
        return mem_printf("%s-%u-%X", vendor, parts.family, parts.model);
    return mem_printf("%s-%u-%X-%X", vendor, parts.family, parts.model, parts.stepping);
}

char *cpu_id_normalize(const char *text)
{
    uint64_t number = 0;
    switch (cpu_id_arch(text)) {
    case ARCH_X86:
        return normalize_x86(text);
    case ARCH_ARM64:
        return number_parse_hex(text, &number) ? mem_printf("0x%016" PRIx64, number) : NULL;
    case ARCH_POWERPC:
        return number_parse_hex(text, &number) ? mem_printf("0x%08" PRIx64, number) : NULL;
    case ARCH_S390:
        return strchr(text, ',') ? mem_strdup(text) : NULL;
    case ARCH_RISCV:
        return mem_strdup(text);
    default:
        return NULL;
    }
}
