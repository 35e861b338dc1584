#include "catalog/search/summary.h"

#include "base/text.h"
#include "catalog/load/host/kernel.h"

/* On the scale of those in search.c. */
enum {
    PENALTY_DEPRECATED = 24,
    PENALTY_VARIANT = 24,
    PENALTY_TRACEPOINT = 10,
    PENALTY_SECOND_NAME = 10, /* libpfm4 often repeats an event under a name of its own */
    PENALTY_KERNEL_DETAIL = 6,
    PENALTY_GENERIC = 6,
    PENALTY_VENDOR_METRIC = 4,
    PENALTY_NAME_WORD = 2,
    COUNTED_NAME_WORDS = 8,
};

/* One of the thousands of offcore and uncore events that differ only in a filter, or the return
 * from a system call, which mirrors its entry. */
static bool is_variant(const struct entry *entry)
{
    const struct definition *definition = &entry->definition;

    if (definition->kind != KIND_EVENT || definition->source == SOURCE_KERNEL)
        return text_starts_with(definition->name, "syscalls:sys_exit_");
    return text_starts_with(entry->pmu, "uncore_") || text_starts_with(definition->name, "OCR.") ||
           text_starts_with(definition->name, "OFFCORE_RESPONSE");
}

/* A tracepoint that is neither well known nor a system call. */
static bool is_kernel_detail(const struct catalog *catalog, const struct entry *entry)
{
    const char *name = entry->definition.name;

    return entry->section == SECTION_TRACEPOINTS && !text_starts_with(name, "syscalls:") &&
           !kernel_description(catalog, name);
}

static uint8_t penalty_of(const struct entry *entry)
{
    const struct definition *definition = &entry->definition;
    const bool vendors = definition->kind == KIND_METRIC && definition->source != SOURCE_BUILTIN;
    unsigned words = 0;

    for (struct text_word word = {0};
         words < COUNTED_NAME_WORDS && words_next(definition->name, &word);)
        words++;
    return (uint8_t)(words * PENALTY_NAME_WORD + (vendors ? PENALTY_VENDOR_METRIC : 0) +
                     (entry->section == SECTION_GENERIC ? PENALTY_GENERIC : 0) +
                     (entry->section == SECTION_TRACEPOINTS ? PENALTY_TRACEPOINT : 0) +
                     (definition->deprecated ? PENALTY_DEPRECATED : 0) +
                     (is_variant(entry) ? PENALTY_VARIANT : 0) +
                     (definition->source == SOURCE_LIBPFM4 ? PENALTY_SECOND_NAME : 0));
}

/* Of "hit" and "miss" the last one counts: l1_tlb_miss_l2_tlb_hit is a hit. */
uint16_t summary_qualifiers_in(const struct vocabulary *vocabulary, const char *text)
{
    const struct strlist *qualifiers = &vocabulary->qualifiers;
    unsigned found = 0;

    for (struct text_word word = {0}; words_next(text, &word);) {
        if (text_starts_with(word.text, "hit") && !text_equal(word.text, "hitm"))
            found = SAYS_HIT;
        else if (text_starts_with(word.text, "miss"))
            found = SAYS_MISS;
    }
    for (size_t i = 0; i < qualifiers->count && i < QUALIFIER_LIMIT; i++)
        if (strcasestr(text, qualifiers->items[i]))
            found |= 1U << (FIRST_QUALIFIER_BIT + i);
    return (uint16_t)found;
}

struct summary summary_for_filter(const struct entry *entry)
{
    return (struct summary){
        .source = (uint8_t)entry->definition.source,
        .available = entry->state == STATE_AVAILABLE,
        .metric = entry->definition.kind == KIND_METRIC,
        .deprecated = entry->definition.deprecated,
    };
}

struct summary summary_of(const struct catalog *catalog, const struct vocabulary *vocabulary,
                          const struct entry *entry)
{
    const char *name = entry->definition.name;
    const bool is_detail = is_kernel_detail(catalog, entry);
    struct summary summary = summary_for_filter(entry);

    summary.qualifiers = summary_qualifiers_in(vocabulary, name);
    summary.penalty = (uint8_t)(penalty_of(entry) + (is_detail ? PENALTY_KERNEL_DETAIL : 0));
    summary.length = (uint8_t)strnlen(name, (1 << SUMMARY_LENGTH_BITS) - 1);
    summary.obscure = is_variant(entry) || is_detail;
    return summary;
}
