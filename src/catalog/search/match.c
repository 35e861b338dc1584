/* A term is sought among the catalog's distinct words, which are few, and only their postings are
 * visited. */
#include "catalog/search/match.h"

#include "base/text.h"

enum fit {
    FIT_WHOLE,
    FIT_SYNONYM, /* or another form */
    FIT_SUBJECT, /* one of the Words of a subject that is asked about */
    FIT_START,
    FIT_INSIDE,
    FIT_NONE,
};

static const uint8_t points[FIT_NONE][FIELD_COUNT] = {
    [FIT_WHOLE] = {POINTS_NAME, 94, 50, 48, 28},
    [FIT_SYNONYM] = {POINTS_NAME_SYNONYM, 91, 48, 46, 26},
    [FIT_SUBJECT] = {84, 80, 42, 40, 20},
    [FIT_START] = {76, 70, 34, 30, 16},
    [FIT_INSIDE] = {54, 50, 18, 16, 8},
};

enum {
    POINTS_ANSWER = 96, /* for a subject's answer */
    POINTS_GUESSED_ANSWER = 70,
    LEAST_START_IN_PROSE = 3,
    LEAST_INSIDE_IN_PROSE = 5, /* "miss" in "permission" is worth nothing */
};

static enum fit fit_of(const char *text, const struct word *stem, const struct query_term *term)
{
    const char *found = strstr(text, term->text);

    if (found == text && !text[strlen(term->text)])
        return FIT_WHOLE;
    if (stem && stem == term->stem)
        return FIT_SYNONYM;
    if (!found)
        return FIT_NONE;
    return found == text ? FIT_START : FIT_INSIDE;
}

static bool counts_in_prose(enum fit fit, const struct query_term *term)
{
    return fit < FIT_START ||
           strlen(term->text) >= (fit == FIT_START ? LEAST_START_IN_PROSE : LEAST_INSIDE_IN_PROSE);
}

static void award(uint8_t *best, const struct word *word, enum fit fit, bool in_prose)
{
    postings_award(&word->in_names, points[fit], best);
    if (in_prose)
        postings_award(&word->in_prose, points[fit], best);
}

static void award_term(uint8_t *best, const struct query_term *term,
                       const struct dictionary *dictionary)
{
    if (term->phrase)
        award(best, term->phrase->meaning, FIT_SYNONYM, true);
    if (term->stem && term->stem->meaning)
        award(best, term->stem->meaning, FIT_SYNONYM, true);
    vec_each(word, &dictionary->words) {
        const enum fit fit = fit_of((*word)->text, (*word)->stem, term);

        if (fit != FIT_NONE)
            award(best, *word, fit, counts_in_prose(fit, term));
    }
}

static void award_subject(uint8_t *best, const struct asked_subject *asked,
                          const struct dictionary *dictionary, const struct catalog *catalog)
{
    const struct search_subject *subject = asked->subject;
    const uint8_t earned = asked->is_guess ? POINTS_GUESSED_ANSWER : POINTS_ANSWER;
    struct entry_list answers = {0};

    for (struct text_word text = {0}; !asked->is_guess && words_next(subject->words, &text);) {
        const struct word *word = strmap_get(&dictionary->by_text, text.text);

        if (word)
            award(best, word, FIT_SUBJECT, true);
    }
    subject_collect_answers(subject, catalog, &answers);
    vec_each(answer, &answers) {
        uint8_t *held = &best[catalog_position(*answer)];

        *held = *held > earned ? *held : earned;
    }
    vec_free(&answers);
}

/* Notes what the term now is. False if the points are still those for it. */
static bool note_term(struct term_matches *matches, const struct query *query, size_t index)
{
    const struct query_term *term = &query->terms[index];
    bool changed = !text_equal(matches->text, term->text) || matches->phrase != term->phrase;

    text_copy(matches->text, sizeof matches->text, term->text);
    matches->phrase = term->phrase;
    for (size_t i = 0; i < QUERY_SUBJECT_LIMIT; i++) {
        const bool asks = i < query->subject_count && query->subjects[i].terms >> index & 1;
        const struct asked_subject asked = asks ? query->subjects[i] : (struct asked_subject){0};

        changed = changed || matches->subjects[i].subject != asked.subject ||
                  matches->subjects[i].is_guess != asked.is_guess;
        matches->subjects[i] = asked;
    }
    return changed;
}

void match_term(struct term_matches *matches, const struct query *query, size_t index,
                const struct dictionary *dictionary, const struct catalog *catalog)
{
    const size_t entry_count = catalog_entries(catalog)->count;

    if (!note_term(matches, query, index))
        return;
    if (!matches->points)
        matches->points = mem_alloc(entry_count);

    uint8_t *best = memset(matches->points, 0, entry_count);
    uint32_t count = 0;
    uint8_t most = 0;

    award_term(best, &query->terms[index], dictionary);
    for (size_t i = 0; i < QUERY_SUBJECT_LIMIT; i++)
        if (matches->subjects[i].subject)
            award_subject(best, &matches->subjects[i], dictionary, catalog);
    for (size_t i = 0; i < entry_count; i++) {
        count += best[i] > 0;
        most = best[i] > most ? best[i] : most;
    }
    matches->count = count;
    matches->most = most;
}

struct span {
    size_t start, end;
};

static bool means(const struct query_term *term, const struct word *meaning)
{
    return meaning &&
           meaning == (term->phrase ? term->phrase->meaning : vocabulary_key(term->stem));
}

/* The part of one word that a term fits; empty if none. */
static struct span span_in_word(const struct query_term *term, const struct text_word *word,
                                const struct word *stem, bool is_name)
{
    const enum fit fit = term->phrase ? FIT_NONE : fit_of(word->text, stem, term);
    const bool counts = fit != FIT_NONE && (is_name || counts_in_prose(fit, term));
    const char *found = counts ? strstr(word->text, term->text) : NULL;

    if (found) {
        const size_t start = word->start + (size_t)(found - word->text);

        return (struct span){start, start + strlen(term->text)};
    }
    if (counts || (stem && means(term, stem->meaning)))
        return (struct span){word->start, word->end};
    return (struct span){0};
}

void match_mark(const struct query *query, const struct dictionary *dictionary, const char *text,
                bool is_name, bool *marks, size_t size)
{
    struct recent_stems recent = {0};
    size_t starts[PHRASE_WORDS] = {0}, count = 0; /* of the last few words, in a ring */

    for (size_t i = 0; i < size; i++)
        marks[i] = false;
    for (struct text_word word = {0}; words_next(text, &word);) {
        const struct word *stem = dictionary_find_stem(dictionary, word.text);
        const struct phrase *phrase = dictionary_next_phrase(&recent, stem);

        starts[count++ % PHRASE_WORDS] = word.start;
        for (size_t k = 0; k < query->term_count; k++) {
            const struct span span =
                phrase && means(&query->terms[k], phrase->meaning)
                    ? (struct span){starts[(count - phrase->count) % PHRASE_WORDS], word.end}
                    : span_in_word(&query->terms[k], &word, stem, is_name);

            for (size_t i = span.start; i < span.end && i < size; i++)
                marks[i] = true;
        }
    }
}
