/* Each word of the query is sought among the catalog's distinct words, which are few, and only
 * their places are visited. */
#include "catalog/search/search.h"

#include "base/text.h"
#include "catalog/contents.h"
#include "catalog/search/words.h"

/* A place is an entry's position times PART_COUNT, plus one of these. */
enum part {
    PART_NAME,
    PART_ALIAS,
    PART_TOPIC,
    PART_DESCRIPTION,
    PART_COUNT
};

enum fit {
    FIT_WHOLE,
    FIT_SYNONYM,
    FIT_START,
    FIT_INSIDE,
    FIT_INSIDE_SHORT, /* "miss" in "permission" is worth nothing in prose */
    FIT_NONE,
};

static const uint8_t points[FIT_NONE][PART_COUNT] = {
    [FIT_WHOLE] = {100, 94, 30, 24}, [FIT_SYNONYM] = {94, 88, 26, 22},
    [FIT_START] = {80, 74, 22, 16},  [FIT_INSIDE] = {60, 54, 12, 8},
    [FIT_INSIDE_SHORT] = {56, 50},
};

enum {
    NAME_POINTS = 50, /* this many or more come from a name */
    LEAST_INSIDE = 5,
    CLAUSE_LIMIT = 32,
    IN_NAME_UNIT = 1 << 16,
};

enum tier {
    TIER_EXACT,
    TIER_ALL_IN_NAME,
    TIER_SOME_IN_NAME,
    TIER_VARIANT_ALL_IN_NAME,
    TIER_IN_TEXT,
    TIER_VARIANT,
};

/* What ranking and filtering need of an entry, packed so that they need not visit it. */
struct summary {
    uint8_t handicap, length, source;
    bool variant, about_tlb, available, metric, deprecated;
};

/* A word of the query, or a phrase that has synonyms. */
struct clause {
    const char *word; /* NULL for a phrase of several */
    const struct meaning *meaning;
};

/* Each entry's points for one clause. They are kept because typing changes only the last clause. */
struct scores {
    char word[WORD_SIZE];
    const struct meaning *meaning;
    uint8_t *best;
};

struct ranked {
    uint32_t key, position;
};

struct search {
    const struct catalog *catalog;
    struct words words;
    struct summary *summaries;
    struct scores scores[CLAUSE_LIMIT];
    struct ranked *ranked, *spare;
    size_t ranked_count;

    struct token tokens[CLAUSE_LIMIT];
    struct clause clauses[CLAUSE_LIMIT];
    size_t clause_count;
    struct entry_list results;
};

/* One of the thousands of offcore and uncore events that differ only in a filter. */
static bool is_variant(const struct entry *entry)
{
    const struct definition *definition = &entry->definition;

    if (definition->kind != KIND_EVENT || definition->source == SOURCE_KERNEL)
        return false;
    return text_starts_with(entry->pmu, "uncore_") || text_starts_with(definition->name, "OCR.") ||
           text_starts_with(definition->name, "OFFCORE_RESPONSE");
}

static uint8_t handicap(const struct entry *entry)
{
    static const uint8_t by_section[] = {
        [SECTION_CPU] = 0,     [SECTION_UNCORE] = 0,   [SECTION_METRICS] = 8,
        [SECTION_GENERIC] = 8, [SECTION_SOFTWARE] = 0, [SECTION_TRACEPOINTS] = 12,
    };
    const uint8_t hopeless = 12;
    const uint8_t deprecated = 24;
    const uint8_t second_name = 10; /* libpfm4 often repeats an event under a name of its own */
    bool lacking = entry->state == STATE_UNSUPPORTED || entry->state == STATE_MISSING_EVENT;

    return (uint8_t)(by_section[entry->section] + (lacking ? hopeless : 0) +
                     (entry->definition.deprecated ? deprecated : 0) +
                     (entry->definition.source == SOURCE_LIBPFM4 ? second_name : 0));
}

static struct summary summarize(const struct entry *entry)
{
    return (struct summary){
        .source = (uint8_t)entry->definition.source,
        .available = entry->state == STATE_AVAILABLE,
        .metric = entry->definition.kind == KIND_METRIC,
        .deprecated = entry->definition.deprecated,
    };
}

static bool passes(const struct search_filter *filter, const struct summary *summary)
{
    return (!filter->only_available || summary->available) &&
           (!filter->only_metrics || summary->metric) &&
           (filter->with_deprecated || !summary->deprecated) &&
           (!filter->by_source || summary->source == filter->source);
}

bool search_filter_passes(const struct search_filter *filter, const struct entry *entry)
{
    const struct summary summary = summarize(entry);

    return passes(filter, &summary);
}

static void index_entry(struct search *search, const struct entry *entry, uint32_t position)
{
    const struct definition *definition = &entry->definition;
    struct summary *summary = &search->summaries[position];
    uint32_t place = position * PART_COUNT;

    *summary = summarize(entry);
    summary->variant = is_variant(entry);
    summary->about_tlb = strcasestr(definition->name, "tlb") != NULL;
    summary->handicap = handicap(entry);
    summary->length = (uint8_t)strnlen(definition->name, UINT8_MAX);
    words_index(&search->words, definition->name, true, place + PART_NAME);
    words_index(&search->words, definition->aliases, true, place + PART_ALIAS);
    words_index(&search->words, definition->topic, false, place + PART_TOPIC);
    if (definition->kind == KIND_METRIC)
        words_index(&search->words, definition->metric.groups, false, place + PART_TOPIC);
    if (entry->core_type || entry->section == SECTION_UNCORE)
        words_index(&search->words, entry->pmu, false, place + PART_TOPIC);
    words_index(&search->words, definition->description, false, place + PART_DESCRIPTION);
}

struct search *search_create(const struct catalog *catalog)
{
    struct search *search = mem_alloc(sizeof *search);
    size_t count = catalog->entries.count;

    search->catalog = catalog;
    search->summaries = mem_array(count, sizeof *search->summaries);
    search->ranked = mem_array(count, sizeof *search->ranked);
    search->spare = mem_array(count, sizeof *search->spare);
    vec_reserve(&search->results, count);
    words_init(&search->words);
    for (uint32_t i = 0; i < count; i++)
        index_entry(search, catalog->entries.items[i], i);
    return search;
}

void search_free(struct search *search)
{
    if (!search)
        return;
    words_free(&search->words);
    free(search->summaries);
    for (size_t i = 0; i < CLAUSE_LIMIT; i++)
        free(search->scores[i].best);
    free(search->ranked);
    free(search->spare);
    vec_free(&search->results);
    free(search);
}

static void read_query(struct search *search, const char *query)
{
    size_t count = words_split(query, search->tokens, CLAUSE_LIMIT);

    search->clause_count = 0;
    for (size_t i = 0; i < count;) {
        const struct token *token = &search->tokens[i];
        const struct phrase *phrase = words_find_phrase(&search->words, token, count - i, NULL);
        size_t taken = phrase ? phrase->count : 1;

        search->clauses[search->clause_count++] =
            (struct clause){taken == 1 ? token->text : NULL, phrase ? phrase->meaning : NULL};
        i += taken;
    }
}

static enum fit fit_of(const char *text, const char *wanted)
{
    const char *found = strstr(text, wanted);

    if (found == text)
        return words_is_form_of(text, wanted) ? FIT_WHOLE : FIT_START;
    if (found)
        return strlen(wanted) >= LEAST_INSIDE ? FIT_INSIDE : FIT_INSIDE_SHORT;
    return text[0] == wanted[0] && words_is_form_of(wanted, text) ? FIT_SYNONYM : FIT_NONE;
}

static void award_list(uint8_t *restrict best, const struct place_list *list, enum fit fit)
{
    const uint32_t *items = list->items;

    for (size_t i = 0, count = list->count; i < count; i++) {
        uint8_t earned = points[fit][items[i] % PART_COUNT];
        uint8_t held = best[items[i] / PART_COUNT];

        best[items[i] / PART_COUNT] = earned > held ? earned : held;
    }
}

static void award(uint8_t *best, const struct places *places, enum fit fit)
{
    award_list(best, &places->in_names, fit);
    if (fit != FIT_INSIDE_SHORT)
        award_list(best, &places->in_prose, fit);
}

static const uint8_t *score_clause(struct search *search, size_t index)
{
    const struct clause *clause = &search->clauses[index];
    const char *text = clause->word ? clause->word : "";
    struct scores *scores = &search->scores[index];

    if (!scores->best)
        scores->best = mem_alloc(search->catalog->entries.count);
    else if (scores->meaning == clause->meaning && text_equal(scores->word, text))
        return scores->best;
    text_copy(scores->word, sizeof scores->word, text);
    scores->meaning = clause->meaning;
    memset(scores->best, 0, search->catalog->entries.count);
    if (clause->meaning)
        award(scores->best, &clause->meaning->places, FIT_SYNONYM);
    for (size_t i = 0; clause->word && i < search->words.all.count; i++) {
        const struct word *word = search->words.all.items[i];
        enum fit fit = fit_of(word->text, clause->word);

        if (fit != FIT_NONE)
            award(scores->best, &word->places, fit);
    }
    return scores->best;
}

/* Keeps the candidates that the clause matches. Until the keys are set, each holds its points and,
 * from IN_NAME_UNIT up, how many clauses matched in its name. */
static void apply_clause(struct search *search, size_t index)
{
    const uint8_t *best = score_clause(search, index);
    struct ranked *ranked = search->ranked;
    size_t kept = 0;

    for (size_t i = 0, count = search->ranked_count; i < count; i++) {
        struct ranked candidate = ranked[i];
        uint32_t earned = best[candidate.position];

        candidate.key += earned + (earned >= NAME_POINTS ? IN_NAME_UNIT : 0);
        ranked[kept] = candidate;
        kept += earned > 0;
    }
    search->ranked_count = kept;
}

static enum tier tier_of(uint32_t in_name, bool variant, size_t clause_count)
{
    if (in_name == clause_count)
        return variant ? TIER_VARIANT_ALL_IN_NAME : TIER_ALL_IN_NAME;
    if (variant)
        return TIER_VARIANT;
    return in_name > 0 ? TIER_SOME_IN_NAME : TIER_IN_TEXT;
}

static bool is_named(const struct name_link *named, uint32_t position)
{
    for (; named; named = named->next)
        if (named->record->position == position && !named->record->entry.shadowed)
            return true;
    return false;
}

/* Cuts "sched:*" to "sched:". False for a query that does not name a subsystem so. */
static bool cut_to_subsystem(char *query)
{
    if (text_ends_with(query, ":*"))
        query[strlen(query) - 1] = '\0';
    return text_ends_with(query, ":");
}

/* A key has a byte each for the tier, the points lost and the name's length; the least wins. */
static void set_keys(struct search *search, const char *query)
{
    char *copy = mem_strdup(query);
    char *trimmed = text_trim(copy);
    const struct name_link *named = names_find(search->catalog, trimmed);
    bool by_subsystem = cut_to_subsystem(trimmed);
    const struct entry_list *entries = &search->catalog->entries;
    uint32_t clause_count = (uint32_t)search->clause_count;
    /* TLBs have levels and misses too, but "l2 miss" alone asks for the cache. */
    uint32_t tlb_handicap = strcasestr(query, "tl") ? 0 : 20;

    for (size_t i = 0; i < search->ranked_count; i++) {
        uint32_t position = search->ranked[i].position;
        const struct summary *summary = &search->summaries[position];
        uint32_t earned = search->ranked[i].key % IN_NAME_UNIT;
        uint32_t in_name = search->ranked[i].key / IN_NAME_UNIT;
        uint32_t lost = points[FIT_WHOLE][PART_NAME] - earned / clause_count + summary->handicap +
                        (summary->about_tlb ? tlb_handicap : 0);
        bool exact = by_subsystem
                         ? text_starts_with(entries->items[position]->definition.name, trimmed)
                         : is_named(named, position);
        uint32_t tier = exact ? TIER_EXACT : tier_of(in_name, summary->variant, clause_count);

        search->ranked[i].key = tier << 16 | lost << 8 | summary->length;
    }
    free(copy);
}

/* A radix sort: qsort() alone would take longer than a keystroke may. All the bytes are counted in
 * one pass, where the additions to a much-used count can overlap with the others. */
static void sort_by_key(struct search *search)
{
    enum {
        KEY_BYTES = 3
    };
    const size_t count = search->ranked_count;
    uint32_t starts[KEY_BYTES][UINT8_MAX + 2] = {{0}};

    for (size_t i = 0; i < count; i++) {
        const uint32_t key = search->ranked[i].key;

        starts[0][(key & UINT8_MAX) + 1]++;
        starts[1][(key >> 8 & UINT8_MAX) + 1]++;
        starts[2][(key >> 16 & UINT8_MAX) + 1]++;
    }
    for (unsigned byte = 0; byte < KEY_BYTES; byte++) {
        struct ranked *from = search->ranked, *to = search->spare;

        for (size_t i = 1; i < COUNT_OF(starts[byte]); i++)
            starts[byte][i] += starts[byte][i - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[byte][from[i].key >> 8 * byte & UINT8_MAX]++] = from[i];
        search->ranked = to;
        search->spare = from;
    }
}

const struct entry_list *search_run(struct search *search, const char *query,
                                    const struct search_filter *filter)
{
    const struct entry_list *entries = &search->catalog->entries;

    read_query(search, query);
    search->ranked_count = 0;
    for (uint32_t i = 0; i < entries->count; i++)
        if (passes(filter, &search->summaries[i]))
            search->ranked[search->ranked_count++] = (struct ranked){.position = i};
    for (size_t i = 0; i < search->clause_count && search->ranked_count > 0; i++)
        apply_clause(search, i);
    if (search->clause_count > 0) {
        set_keys(search, query);
        sort_by_key(search);
    }
    for (size_t i = 0; i < search->ranked_count; i++)
        search->results.items[i] = entries->items[search->ranked[i].position];
    search->results.count = search->ranked_count;
    return &search->results;
}

static void mark_span(bool *marks, size_t size, size_t start, size_t end)
{
    for (size_t i = start; i < end && i < size; i++)
        marks[i] = true;
}

static void mark_clause(const struct search *search, const struct clause *clause,
                        const struct token *tokens, size_t count, enum search_text kind,
                        bool *marks, size_t size)
{
    const struct phrase *phrase =
        clause->meaning ? words_find_phrase(&search->words, tokens, count, clause->meaning) : NULL;
    enum fit fit = clause->word ? fit_of(tokens->text, clause->word) : FIT_NONE;
    bool counts = fit != FIT_NONE && (fit != FIT_INSIDE_SHORT || kind == SEARCH_NAME);
    const char *found = counts ? strstr(tokens->text, clause->word) : NULL;

    if (found) {
        size_t start = tokens->start + (size_t)(found - tokens->text);

        mark_span(marks, size, start, start + strlen(clause->word));
    } else if (phrase || counts) {
        const struct token *last = &tokens[phrase ? phrase->count - 1 : 0];

        mark_span(marks, size, tokens->start, last->start + last->length);
    }
}

void search_mark(const struct search *search, const char *text, enum search_text kind, bool *marks,
                 size_t size)
{
    struct token tokens[WORDS_LIMIT];
    size_t count = words_split(text, tokens, WORDS_LIMIT);

    for (size_t i = 0; i < size; i++)
        marks[i] = false;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < search->clause_count; k++)
            mark_clause(search, &search->clauses[k], tokens + i, count - i, kind, marks, size);
}
