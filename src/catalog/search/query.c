#include "catalog/search/query.h"

#include "base/text.h"

enum {
    LEAST_CORRECTED = 4,
    LEAST_WITH_WRONG_START = 6,
    LEAST_WITH_TWO_TYPOS = 8,
    LEAST_HALF = 3, /* of two words that were run together */
};

static uint32_t uses_of(const struct word *word)
{
    return word->in_names.count + word->in_prose.count;
}

static const struct word *find_spelled(const struct dictionary *dictionary, const char *text)
{
    const struct word *word = strmap_get(&dictionary->by_text, text);

    return word && word->is_spelled ? word : NULL;
}

static bool is_fragment(const struct dictionary *dictionary, const char *text)
{
    return vec_any(word, &dictionary->words,
                   uses_of(*word) > 0 &&
                       ((*word)->in_names.count ? strstr((*word)->text, text) != NULL
                                                : text_starts_with((*word)->text, text)));
}

/* The shortest of the vocabulary's words that is still being typed. */
static const struct word *find_completion(const struct dictionary *dictionary, const char *text)
{
    const struct word *best = NULL;

    vec_each(word, &dictionary->words)
        if (text_starts_with((*word)->text, text) &&
            (!best || strlen((*word)->text) < strlen(best->text)))
            best = *word;
    return best;
}

/* With another first letter a word is mostly another word: "cold" is no typo for "hold". */
static bool may_be_typo(const char *text, const char *word, size_t distance)
{
    return text[0] == word[0] || (text[0] == word[1] && text[1] == word[0]) ||
           (distance == 1 && strlen(text) >= LEAST_WITH_WRONG_START);
}

/* The nearest word, and of several the most used. Digits are never taken for typos: l4 is not l3.
 */
static const struct word *find_correction(const struct dictionary *dictionary, const char *text)
{
    size_t least = strlen(text) >= LEAST_WITH_TWO_TYPOS ? 2 : 1;
    const struct word *best = NULL;

    if (strpbrk(text, "0123456789"))
        return NULL;
    vec_each(word, &dictionary->words) {
        /* One slip leaves one of the first two letters there. This spares most of the comparing. */
        if (!memchr((*word)->text, text[0], 2) && !memchr((*word)->text, text[1], 2))
            continue;

        size_t distance = text_distance(text, (*word)->text, least);

        if (distance > least || !may_be_typo(text, (*word)->text, distance))
            continue;
        if (distance < least || !best || uses_of(*word) > uses_of(best)) {
            best = *word;
            least = distance;
        }
    }
    return best;
}

/* Where "pagefault" or "avx512" parts into two known words; 0 if nowhere. */
static size_t find_joint(const struct dictionary *dictionary, const char *text)
{
    for (size_t joint = strlen(text) - LEAST_HALF; joint >= 2; joint--) {
        char head[WORD_SIZE];

        text_copy(head, joint + 1, text);
        if ((joint >= LEAST_HALF || strpbrk(head, "0123456789")) &&
            find_spelled(dictionary, head) && find_spelled(dictionary, text + joint))
            return joint;
    }
    return 0;
}

/* What "hyperthr" will be, if all the words that start so are forms of one; else NULL. */
static const struct word *find_coming_stem(const struct dictionary *dictionary, const char *text)
{
    const struct word *stem = NULL;

    vec_each(word, &dictionary->words) {
        if (!text_starts_with((*word)->text, text))
            continue;
        if (stem && vocabulary_key(stem) != vocabulary_key((*word)->stem))
            return NULL;
        stem = (*word)->stem;
    }
    return stem;
}

static void add_term(struct query *query, const struct dictionary *dictionary, const char *text,
                     const char *typed)
{
    if (query->term_count == TERM_LIMIT)
        return;

    struct query_term *term = &query->terms[query->term_count++];

    *term = (struct query_term){.stem = dictionary_find_stem(dictionary, text)};
    if (!term->stem && strlen(text) >= LEAST_CORRECTED)
        term->stem = find_coming_stem(dictionary, text);
    text_copy(term->text, sizeof term->text, text);
    text_copy(term->typed, sizeof term->typed, typed);
}

static void add_unknown_word(struct query *query, const struct dictionary *dictionary, char *text)
{
    const struct word *word = find_completion(dictionary, text);
    size_t joint = word ? 0 : find_joint(dictionary, text);

    if (word) {
        add_term(query, dictionary, word->text, "");
    } else if (joint) {
        char head[WORD_SIZE];

        text_copy(head, joint + 1, text);
        add_term(query, dictionary, head, "");
        add_term(query, dictionary, text + joint, "");
    } else {
        word = find_correction(dictionary, text);
        add_term(query, dictionary, word ? word->text : text, word ? text : "");
    }
}

/* Every word of BOUND_ON_LOADS counts. */
static bool is_part_of_name(const char *text, const struct text_word *word)
{
    const char after = text[word->end];

    return (word->start > 0 && strchr("_.:", text[word->start - 1])) || after == '_' ||
           after == ':';
}

static void read_terms(struct query *query, const char *text, const struct dictionary *dictionary,
                       bool keep_fillers)
{
    for (struct text_word word = {0}; query->term_count < TERM_LIMIT && words_next(text, &word);) {
        const struct word *known = find_spelled(dictionary, word.text);
        const bool in_name = is_part_of_name(text, &word);
        const size_t first = query->term_count;

        if (known && known->is_filler && !in_name && !keep_fillers)
            continue;
        if (strlen(word.text) < LEAST_CORRECTED || dictionary_find_stem(dictionary, word.text) ||
            is_fragment(dictionary, word.text))
            add_term(query, dictionary, word.text, "");
        else
            add_unknown_word(query, dictionary, word.text);
        for (struct query_term *term = &query->terms[first];
             term < query->terms + query->term_count; term++)
            term->is_vague = !in_name && term->stem && term->stem->is_vague;
    }
}

static void find_phrases(struct query *query)
{
    struct recent_stems recent = {0};

    for (size_t i = 0; i < query->term_count; i++) {
        const struct phrase *phrase = dictionary_next_phrase(&recent, query->terms[i].stem);

        for (size_t back = 0; phrase && back < phrase->count; back++) {
            query->terms[i - back].phrase = phrase;
            query->terms[i - back].is_vague = false;
        }
    }
}

static term_set terms_with_key(const struct query *query, const struct word *key)
{
    term_set found = 0;

    for (size_t i = 0; i < query->term_count; i++) {
        const struct query_term *term = &query->terms[i];

        if (vocabulary_key(term->stem) == key || (term->phrase && term->phrase->meaning == key))
            found |= (term_set)(1U << i);
    }
    return found;
}

/* Gathers the terms of all the subject's asks that the query has in full. If there is none, it is a
 * guess, with the terms of the ask that the query has most of. An ask's first word is its topic:
 * without that, a guess has no claim to the With words. */
static struct asked_subject try_subject(const struct query *query,
                                        const struct search_subject *subject)
{
    struct asked_subject asked = {.subject = subject};
    term_set in_ask = 0, in_choice = 0, nearest = 0;
    bool complete = true, in_order = true, has_topic = false;

    for (size_t i = 0; i < subject->asks.count; i++) {
        const struct ask_word *word = &subject->asks.items[i];

        in_choice |= terms_with_key(query, word->key);
        if (word->ends_choice) {
            complete = complete && (in_choice & ~in_ask) != 0;
            has_topic = has_topic || complete;
            in_order = in_order && in_choice > in_ask;
            in_ask |= in_choice;
            in_choice = 0;
        }
        if (word->ends_ask) {
            asked.terms |= complete ? in_ask : 0;
            asked.in_order = asked.in_order || (complete && in_order);
            nearest = count_terms(in_ask) > count_terms(nearest) ? in_ask : nearest;
            in_ask = 0;
            complete = in_order = true;
        }
    }
    asked.is_guess = !asked.terms;
    asked.terms = asked.is_guess ? nearest : asked.terms;

    const term_set in_asks = asked.terms;

    for (size_t i = 0; has_topic && i < subject->with.count; i++)
        asked.terms |= terms_with_key(query, subject->with.items[i].key);
    asked.is_loose = asked.terms != in_asks;
    return asked;
}

static bool is_proper_subset(term_set part, term_set whole)
{
    return part != whole && (part & whole) == part;
}

/* "l2 tlb miss" asks about one subject, and not about "l2 miss" and "tlb miss" as well. */
static void add_subject(struct query *query, struct asked_subject asked)
{
    size_t kept = 0;

    for (size_t i = 0; i < query->subject_count; i++)
        if (is_proper_subset(asked.terms, query->subjects[i].terms))
            return;
    for (size_t i = 0; i < query->subject_count; i++)
        if (!is_proper_subset(query->subjects[i].terms, asked.terms))
            query->subjects[kept++] = query->subjects[i];
    if (kept < QUERY_SUBJECT_LIMIT)
        query->subjects[kept++] = asked;
    query->subject_count = kept;
}

/* A guess must explain more words than any subject that is asked about in full, among them one that
 * none of those explains and that is not vague; and a single word only if no entry has it. */
static bool is_worth_guessing(const struct query *query, const struct dictionary *dictionary,
                              term_set terms)
{
    unsigned unexplained = terms;

    for (size_t i = 0; i < query->subject_count; i++) {
        if (count_terms(query->subjects[i].terms) >= count_terms(terms))
            return false;
        unexplained &= ~(unsigned)query->subjects[i].terms;
    }
    for (size_t i = 0; i < query->term_count; i++)
        unexplained &= ~((unsigned)query->terms[i].is_vague << i);
    if (query->subject_count > 0 && !unexplained)
        return false;
    return count_terms(terms) > 1 ||
           (terms && !is_fragment(dictionary, query->terms[__builtin_ctz(terms)].stem->text));
}

static void find_subjects(struct query *query, const struct dictionary *dictionary,
                          const struct vocabulary *vocabulary)
{
    struct asked_subject guess = {0};

    vec_each(subject, &vocabulary->subjects) {
        const struct asked_subject asked = try_subject(query, subject);

        if (!asked.is_guess)
            add_subject(query, asked);
        else if (count_terms(asked.terms) > count_terms(guess.terms))
            guess = asked;
    }
    if (query->subject_count < QUERY_SUBJECT_LIMIT &&
        is_worth_guessing(query, dictionary, guess.terms))
        query->subjects[query->subject_count++] = guess;
}

void query_read(struct query *query, const char *text, const struct dictionary *dictionary,
                const struct vocabulary *vocabulary)
{
    query->term_count = query->subject_count = 0;
    read_terms(query, text, dictionary, false);
    if (query->term_count == 0)
        read_terms(query, text, dictionary, true);
    find_phrases(query);
    find_subjects(query, dictionary, vocabulary);
}
