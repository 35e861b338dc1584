/* Chooses the entries that a query matches, and ranks them. An entry's rank is a sum of penalties:
 * for the points that it earned less than the best, and for being a special case. */
#include "catalog/search/search.h"

#include <limits.h>

#include "base/text.h"
#include "catalog/search/match.h"
#include "catalog/search/summary.h"

enum penalty {
    /* An entry of exactly the name typed has none. A subject's answers follow, one apart. */
    PENALTY_NOT_AN_ANSWER = 40,

    /* Where no CPU event can count, they are only looked up: the right one must still beat a
     * tracepoint that happens to share a word. */
    PENALTY_CANNOT_COUNT = 45,
    PENALTY_ANSWER_CANNOT_COUNT = 80,
    PENALTY_ONLY_LOOKED_UP = 8,
    PENALTY_OPPOSITE = 40,  /* a hit where a miss is sought, or the reverse */
    PENALTY_QUALIFIER = 10, /* for each that the query lacks */
    PENALTY_NEXT_RUNNER_UP = 6,
    PENALTY_NEXT_GUESS = 20, /* so that only two answers of a guess lead */
};

enum {
    VAGUE_WEIGHT = 3,
    COMMON_WEIGHT = 8,
    FIRST_WEIGHT = 2,       /* more for the first telling word: "irq latency" is about interrupts */
    MISSING_PERCENT = 60,   /* of the most that a term earns anywhere, taken off for lacking it */
    CONVINCING_POINTS = 60, /* a match of every term with this mean keeps them all */
    CERTAIN_POINTS = 85,    /* below it, the answers to a part of the query stay in the list */

    /* In the choice of which words to leave out: */
    TRUSTED_POINTS = 20, /* more for a subject's answer, or a certain match */
    OBSCURE_POINTS = 20, /* less */

    /* The latest places in the list, from 0, for other readings of the query: */
    RIVAL_PLACE = 2,    /* the best match of the words left out */
    LITERAL_PLACE = 3,  /* the first entry that has every word in its name */
    LITERAL_REACH = 40, /* how far down that entry is sought */
};

struct candidate {
    uint32_t position;
    union {
        struct {
            int16_t score; /* the weighted mean of its points, times SCORE_UNIT */
            term_set terms;
        };
        uint16_t key; /* for sorting, once the score has been used */
    };
};

enum {
    SCORE_UNIT = 128
};

struct search {
    const struct catalog *catalog;
    struct dictionary dictionary;
    struct vocabulary vocabulary;
    struct summary *summaries;
    bool cpu_counts; /* some CPU event can */

    struct query query;
    struct term_matches matches[TERM_LIMIT];
    struct candidate *candidates, *spare;
    size_t candidate_count;
    uint8_t *places;       /* for each entry: 1 if named exactly, from 2 up for answers, else 0 */
    uint8_t *answer_ranks; /* for each entry: from 1 up among the answers of any subject, else 0 */
    term_set dropped;
    struct entry_list results;
};

static bool passes(const struct search_filter *filter, const struct summary *summary)
{
    return (!filter->only_available || summary->available) &&
           (!filter->only_metrics || summary->metric) &&
           (filter->with_deprecated || !summary->deprecated) &&
           (!filter->by_source || summary->source == filter->source);
}

bool search_filter_passes(const struct search_filter *filter, const struct entry *entry)
{
    const struct summary summary = summary_for_filter(entry);

    return passes(filter, &summary);
}

static void index_entry(struct search *search, const struct entry *entry, uint32_t position)
{
    const struct definition *definition = &entry->definition;
    struct summary *summary = &search->summaries[position];
    struct dictionary *dictionary = &search->dictionary;

    *summary = summary_of(search->catalog, &search->vocabulary, entry);
    search->cpu_counts =
        search->cpu_counts || (entry->section == SECTION_CPU && summary->available);
    dictionary_index(dictionary, definition->name, position, FIELD_NAME);
    dictionary_index(dictionary, definition->aliases, position, FIELD_ALIAS);
    dictionary_index(dictionary, definition->topic, position, FIELD_TOPIC);
    if (definition->kind == KIND_METRIC)
        dictionary_index(dictionary, definition->metric.groups, position, FIELD_TOPIC);
    if (entry->core_type || entry->section == SECTION_UNCORE)
        dictionary_index(dictionary, entry->pmu, position, FIELD_TOPIC);
    dictionary_index(dictionary, definition->description, position, FIELD_DESCRIPTION);
    dictionary_index(dictionary, definition->long_description, position, FIELD_LONG_DESCRIPTION);
}

struct search *search_create(const struct catalog *catalog)
{
    struct search *search = mem_alloc(sizeof *search);
    const struct entry_list *entries = catalog_entries(catalog);

    search->catalog = catalog;
    vocabulary_load(&search->vocabulary, &search->dictionary);
    vocabulary_keep_answered(&search->vocabulary, catalog);
    search->summaries = mem_array(entries->count, sizeof *search->summaries);
    search->candidates = mem_array(entries->count, sizeof *search->candidates);
    search->spare = mem_array(entries->count, sizeof *search->spare);
    search->places = mem_alloc(entries->count);
    search->answer_ranks = mem_alloc(entries->count);
    vec_reserve(&search->results, entries->count);
    for (uint32_t i = 0; i < entries->count; i++)
        index_entry(search, entries->items[i], i);
    return search;
}

void search_free(struct search *search)
{
    if (!search)
        return;
    vocabulary_free(&search->vocabulary);
    dictionary_free(&search->dictionary);
    free(search->summaries);
    for (size_t i = 0; i < TERM_LIMIT; i++)
        free(search->matches[i].points);
    free(search->candidates);
    free(search->spare);
    free(search->places);
    free(search->answer_ranks);
    vec_free(&search->results);
    free(search);
}

const struct vocabulary *search_vocabulary(const struct search *search)
{
    return &search->vocabulary;
}

/* The terms that fit some entry and are not vague; if there are none, the vague ones. */
static term_set telling_terms(const struct search *search)
{
    term_set found = 0, vague = 0;

    for (size_t i = 0; i < search->query.term_count; i++) {
        found |= (term_set)((search->matches[i].count > 0) << i);
        vague |= (term_set)(search->query.terms[i].is_vague << i);
    }
    return found & ~vague ? found & ~vague : found;
}

/* A word weighs one more for each halving of the entries that have it. */
static int weight_of(const struct search *search, size_t index, term_set telling)
{
    const size_t count = search->matches[index].count;
    int weight = COMMON_WEIGHT;

    if (!(telling >> index & 1))
        return count > 0 ? VAGUE_WEIGHT : 0;
    for (size_t rest = catalog_entries(search->catalog)->count; rest > count; rest /= 2)
        weight++;
    return index == (size_t)__builtin_ctz(telling) ? weight + FIRST_WEIGHT : weight;
}

static void score_candidates(struct search *search, term_set telling)
{
    int total = 0;

    for (size_t i = 0; i < search->query.term_count; i++)
        total += weight_of(search, i, telling);
    for (size_t i = 0; total > 0 && i < search->query.term_count; i++) {
        const struct term_matches *matches = &search->matches[i];
        const int share = SCORE_UNIT * weight_of(search, i, telling) / total;
        const int missing = telling >> i & 1 ? -matches->most * MISSING_PERCENT / 100 : 0;
        const uint8_t *points = matches->points;
        struct candidate *candidate = search->candidates;

        for (const struct candidate *end = candidate + search->candidate_count; candidate < end;
             candidate++) {
            const int earned = points[candidate->position];

            candidate->score = (int16_t)(candidate->score + share * (earned + !earned * missing));
            candidate->terms |= (term_set)((earned > 0) << i);
        }
    }
}

static int merit_of(const struct search *search, struct candidate candidate)
{
    if (candidate.score >= CERTAIN_POINTS * SCORE_UNIT || search->answer_ranks[candidate.position])
        return candidate.score + TRUSTED_POINTS * SCORE_UNIT;
    return candidate.score -
           search->summaries[candidate.position].obscure * OBSCURE_POINTS * SCORE_UNIT;
}

/* The entry whose terms all the results must have. One that lacks a word wins only over those that
 * have them all scattered through their prose. Its terms are empty when nothing matches. */
static struct candidate find_best(const struct search *search, term_set telling)
{
    struct candidate best = {0}, complete = {0};
    int best_merit = INT_MIN, complete_merit = INT_MIN;

    for (size_t i = 0; i < search->candidate_count; i++) {
        const struct candidate candidate = search->candidates[i];

        if (!(candidate.terms & telling))
            continue;

        const int merit = merit_of(search, candidate);

        if (merit > best_merit) {
            best = candidate;
            best_merit = merit;
        }
        if (merit > complete_merit && (candidate.terms & telling) == telling) {
            complete = candidate;
            complete_merit = merit;
        }
    }
    return complete_merit >= CONVINCING_POINTS * SCORE_UNIT ? complete : best;
}

static int most_points(const struct search *search, term_set terms, uint32_t position)
{
    int most = 0;

    for (unsigned rest = terms; rest; rest &= rest - 1) {
        const int points = search->matches[__builtin_ctz(rest)].points[position];

        most = points > most ? points : most;
    }
    return most;
}

/* The entry that best fits one of the `omitted` terms. Unless that fit is certain and the entry is
 * not obscure, it must have a second term too. Its terms are empty when there is none. */
static struct candidate find_rival(const struct search *search, term_set telling, term_set omitted)
{
    struct candidate rival = {0};
    int rival_merit = INT_MIN;

    for (size_t i = 0; omitted && i < search->candidate_count; i++) {
        const struct candidate candidate = search->candidates[i];

        if (!(candidate.terms & omitted))
            continue;

        const struct summary *summary = &search->summaries[candidate.position];
        const int answer_rank = search->answer_ranks[candidate.position];
        const int points = most_points(search, omitted, candidate.position);
        const bool obscure = summary->obscure && !answer_rank;

        if (count_terms(candidate.terms & telling) == 1 && (points < CERTAIN_POINTS || obscure))
            continue;

        const int penalty = (answer_rank ? answer_rank : summary->penalty) +
                            obscure * OBSCURE_POINTS + !summary->available * PENALTY_ONLY_LOOKED_UP;
        const int merit = candidate.score + (points - penalty) * SCORE_UNIT;

        if (merit > rival_merit) {
            rival = candidate;
            rival_merit = merit;
        }
    }
    return rival;
}

/* Gives the entries the places from `first` on, `step` apart, unless they have better ones. */
static void give_places(uint8_t *places, const struct entry_list *entries, size_t first,
                        size_t step)
{
    for (size_t i = 0; i < entries->count; i++) {
        const size_t place = first + i * step;
        uint8_t *held = &places[catalog_position(entries->items[i])];

        if (place < PENALTY_NOT_AN_ANSWER && (*held == 0 || place < *held))
            *held = (uint8_t)place;
    }
}

/* The entries of exactly this name; for "sched:" or "sched:*", that subsystem's tracepoints. */
static void collect_named(const struct catalog *catalog, const char *text, struct entry_list *named)
{
    char *copy = mem_strdup(text);
    char *name = text_trim(copy);

    if (text_ends_with(name, ":*"))
        name[strlen(name) - 1] = '\0';
    if (text_ends_with(name, ":")) {
        vec_each(entry, catalog_entries(catalog))
            if (text_starts_with((*entry)->definition.name, name))
                vec_push(named, *entry);
    } else {
        (void)catalog_find(catalog, name, named);
    }
    free(copy);
}

static void rank_answers(struct search *search)
{
    struct entry_list answers = {0};

    memset(search->answer_ranks, 0, catalog_entries(search->catalog)->count);
    for (size_t i = 0; i < search->query.subject_count; i++) {
        answers.count = 0;
        subject_collect_answers(search->query.subjects[i].subject, search->catalog, &answers);
        give_places(search->answer_ranks, &answers, 1, 1);
    }
    vec_free(&answers);
}

/* A subject's answers lead only when the query asks for nothing more, and those of a guess only
 * when nothing else fits better. */
static void place_leaders(struct search *search, const char *text, term_set required,
                          bool best_is_answer)
{
    struct entry_list entries = {0};

    memset(search->places, 0, catalog_entries(search->catalog)->count);
    collect_named(search->catalog, text, &entries);
    give_places(search->places, &entries, 1, 0);
    for (size_t i = 0; i < search->query.subject_count; i++) {
        const struct asked_subject *asked = &search->query.subjects[i];

        entries.count = 0;
        if ((asked->terms & required) == required && (!asked->is_guess || best_is_answer))
            subject_collect_answers(asked->subject, search->catalog, &entries);
        give_places(search->places, &entries, 2U + 2U * !asked->in_order + asked->is_loose,
                    asked->is_guess ? PENALTY_NEXT_GUESS : 1);
    }
    vec_free(&entries);
}

static unsigned qualifier_penalty(unsigned has, unsigned sought)
{
    const unsigned outcomes = SAYS_HIT | SAYS_MISS;
    unsigned penalty = ((has | sought) & outcomes) == outcomes ? PENALTY_OPPOSITE : 0;

    for (unsigned unsought = has & ~sought; unsought; unsought &= unsought - 1)
        penalty += PENALTY_QUALIFIER;
    return penalty;
}

static unsigned qualifiers_sought(const struct search *search)
{
    unsigned sought = 0;

    for (size_t i = 0; i < search->query.term_count; i++)
        sought |= summary_qualifiers_in(&search->vocabulary, search->query.terms[i].text);
    /* With both, neither is the opposite of what is sought. */
    return sought & SAYS_HIT && sought & SAYS_MISS ? sought & ~(unsigned)(SAYS_HIT | SAYS_MISS)
                                                   : sought;
}

/* Keeps the candidates that have the telling terms of the best, and gives each its key; the least
 * wins. Unless the best match is certain, the answers that lack some of those terms follow close
 * behind it. */
static void set_keys(struct search *search, term_set telling, struct candidate best)
{
    const term_set required = best.terms & telling;
    const unsigned sought = qualifiers_sought(search);
    const bool has_runners_up = best.score < CERTAIN_POINTS * SCORE_UNIT;
    const unsigned best_penalty = PENALTY_NOT_AN_ANSWER + search->summaries[best.position].penalty;
    const unsigned cannot_count =
        search->cpu_counts ? PENALTY_CANNOT_COUNT : PENALTY_ONLY_LOOKED_UP;
    const unsigned answer_cannot_count =
        search->cpu_counts ? PENALTY_ANSWER_CANNOT_COUNT : PENALTY_ONLY_LOOKED_UP;
    size_t kept = 0;

    for (size_t i = 0, count = search->candidate_count; i < count; i++) {
        const struct candidate candidate = search->candidates[i];
        const unsigned answer_rank = search->answer_ranks[candidate.position];
        const bool is_runner_up = (candidate.terms & required) != required;

        if (is_runner_up && !(has_runners_up && answer_rank && candidate.terms & telling))
            continue;

        const struct summary *summary = &search->summaries[candidate.position];
        const int behind = best.score > candidate.score ? best.score - candidate.score : 0;
        unsigned penalty = search->places[candidate.position], extra = 0;

        if (penalty != 1 && !summary->available)
            extra = penalty ? answer_cannot_count : cannot_count;
        if (is_runner_up)
            penalty = best_penalty + answer_rank * PENALTY_NEXT_RUNNER_UP;
        else if (penalty == 0)
            penalty = PENALTY_NOT_AN_ANSWER + (unsigned)behind / SCORE_UNIT + summary->penalty +
                      qualifier_penalty(summary->qualifiers, sought);
        search->candidates[kept].position = candidate.position;
        search->candidates[kept++].key =
            (uint16_t)((penalty + extra) << SUMMARY_LENGTH_BITS | summary->length);
    }
    search->candidate_count = kept;
}

/* A radix sort: qsort() alone would take longer than a keystroke may. Both bytes are counted in
 * one pass, where the additions to a much-used count can overlap with the others. */
static void sort_by_key(struct search *search)
{
    const size_t count = search->candidate_count;
    uint32_t starts[2][UINT8_MAX + 2] = {{0}};

    for (size_t i = 0; i < count; i++) {
        const uint16_t key = search->candidates[i].key;

        starts[0][(key & UINT8_MAX) + 1]++;
        starts[1][(key >> 8) + 1]++;
    }
    for (unsigned byte = 0; byte < COUNT_OF(starts); byte++) {
        struct candidate *from = search->candidates, *to = search->spare;

        for (size_t i = 1; i < COUNT_OF(starts[byte]); i++)
            starts[byte][i] += starts[byte][i - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[byte][from[i].key >> 8 * byte & UINT8_MAX]++] = from[i];
        search->candidates = to;
        search->spare = from;
    }
}

/* Moves an entry up to that place of the sorted list, or adds it there. */
static void promote(struct search *search, uint32_t position, size_t place)
{
    struct candidate *list = search->candidates;
    size_t from = 0;

    while (from < search->candidate_count && list[from].position != position)
        from++;
    if (from == search->candidate_count)
        search->candidate_count++;
    if (from < place)
        place = from;
    memmove(&list[place + 1], &list[place], (from - place) * sizeof *list);
    list[place] = (struct candidate){.position = position};
}

static bool name_has_all(const struct search *search, term_set terms, uint32_t position)
{
    for (unsigned rest = terms; rest; rest &= rest - 1)
        if (search->matches[__builtin_ctz(rest)].points[position] < POINTS_NAME_SYNONYM)
            return false;
    return true;
}

/* A subject's many answers must not bury the entry that is called what was typed. */
static void promote_literal(struct search *search, term_set telling)
{
    for (size_t i = 0; i < search->candidate_count && i < LITERAL_REACH; i++) {
        const uint32_t position = search->candidates[i].position;
        const struct summary *summary = &search->summaries[position];

        if (summary->available && !summary->obscure && name_has_all(search, telling, position)) {
            promote(search, position, LITERAL_PLACE);
            return;
        }
    }
}

/* Even a vague word is meant when a name has it: "code" in "l2 code miss". */
static term_set terms_in_name(const struct search *search, uint32_t position)
{
    term_set found = 0;

    for (size_t i = 0; i < search->query.term_count; i++)
        found |= (term_set)((search->matches[i].points[position] == POINTS_NAME) << i);
    return found;
}

static void rank(struct search *search, const char *text)
{
    for (size_t i = 0; i < search->query.term_count; i++)
        match_term(&search->matches[i], &search->query, i, &search->dictionary, search->catalog);

    const term_set telling = telling_terms(search);

    score_candidates(search, telling);
    rank_answers(search);

    const struct candidate best = find_best(search, telling);
    const term_set required = best.terms & telling;

    if (!required) {
        search->candidate_count = 0;
        return;
    }
    place_leaders(search, text, required | terms_in_name(search, best.position),
                  search->answer_ranks[best.position]);
    search->dropped = (term_set)~best.terms;

    /* The words left out may be the ones that mattered. */
    const term_set omitted = telling & ~required;
    const struct candidate rival = find_rival(search, telling, omitted);
    const struct candidate next_rival = find_rival(search, telling, omitted & ~rival.terms);

    set_keys(search, telling, best);
    sort_by_key(search);
    if (count_terms(telling) > 1)
        promote_literal(search, telling);
    if (rival.terms)
        promote(search, rival.position, RIVAL_PLACE);
    if (next_rival.terms)
        promote(search, next_rival.position, RIVAL_PLACE + 1);
}

const struct entry_list *search_run(struct search *search, const char *query,
                                    const struct search_filter *filter)
{
    const struct entry_list *entries = catalog_entries(search->catalog);
    size_t count = 0;

    query_read(&search->query, query, &search->dictionary, &search->vocabulary);
    for (uint32_t i = 0; i < entries->count; i++)
        if (passes(filter, &search->summaries[i]))
            search->candidates[count++] = (struct candidate){.position = i};
    search->candidate_count = count;
    search->dropped = 0;
    if (search->query.term_count > 0)
        rank(search, query);
    for (size_t i = 0; i < search->candidate_count; i++)
        search->results.items[i] = entries->items[search->candidates[i].position];
    search->results.count = search->candidate_count;
    return &search->results;
}

void search_explain(const struct search *search, struct strbuf *out)
{
    const size_t start = out->length;
    const char *joint = "left out ";

    for (size_t i = 0; i < search->query.term_count; i++) {
        const struct query_term *term = &search->query.terms[i];

        if (search->dropped >> i & 1) {
            strbuf_addf(out, "%s'%s'", joint, term->typed[0] ? term->typed : term->text);
            joint = ", ";
        }
    }
    for (size_t i = 0; search->results.count > 0 && i < search->query.term_count; i++) {
        const struct query_term *term = &search->query.terms[i];

        if (term->typed[0] && !(search->dropped >> i & 1))
            strbuf_addf(out, "%sread '%s' as '%s'", out->length > start ? "; " : "", term->typed,
                        term->text);
    }
}

void search_mark(const struct search *search, const char *text, enum search_text kind, bool *marks,
                 size_t size)
{
    match_mark(&search->query, &search->dictionary, text, kind == SEARCH_NAME, marks, size);
}
