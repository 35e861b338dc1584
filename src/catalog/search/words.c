#include "catalog/search/words.h"

#include <string.h>

#include "base/text.h"

enum {
    LEAST_STEM = 3,
    LONGEST_WITH_LL = 5,
};

/* The character in lower case, or 0 for one that is not part of a word. */
static char fold(char character)
{
    if (character >= 'A' && character <= 'Z')
        return (char)(character - 'A' + 'a');
    if ((character >= 'a' && character <= 'z') || (character >= '0' && character <= '9') ||
        (unsigned char)character >= 0x80)
        return character;
    return 0;
}

bool words_next(const char *text, struct text_word *word)
{
    size_t at = word->end, kept = 0;

    if (!text)
        return false;
    while (text[at] && !fold(text[at]))
        at++;
    word->start = at;
    for (char folded; (folded = fold(text[at])) != 0; at++)
        if (kept + 1 < WORD_SIZE)
            word->text[kept++] = folded;
    word->text[kept] = '\0';
    word->end = at;
    return kept > 0;
}

/* What stays must be long enough and have a vowel: "string" and "sched" have no ending. The
 * replacement is no longer than the ending. */
static bool replace_ending(char *word, const char *ending, const char *replacement)
{
    if (!text_ends_with(word, ending))
        return false;

    size_t kept = strlen(word) - strlen(ending);

    if (kept + strlen(replacement) < LEAST_STEM || strcspn(word, "aeiouy") >= kept)
        return false;
    memcpy(word + kept, replacement, strlen(replacement) + 1);
    return true;
}

static bool is_plural(const char *word)
{
    return strlen(word) >= LEAST_STEM && text_ends_with(word, "s") && !text_ends_with(word, "ss") &&
           (!text_ends_with(word, "us") || text_ends_with(word, "pus"));
}

void words_stem(const char *word, char stem[static WORD_SIZE])
{
    /* The first that fits is taken. */
    static const char *const endings[][2] = {
        {"eed", "eed"}, {"ied", "y"},    {"ization", "iz"}, {"isation", "iz"},
        {"ised", "iz"}, {"ising", "iz"}, {"ise", "iz"},     {"tion", "t"},
        {"sion", "s"},  {"ing", ""},     {"ed", ""},        {"e", ""},
    };

    text_copy(stem, WORD_SIZE, word);
    if (!replace_ending(stem, "ies", "y") && is_plural(stem))
        stem[strlen(stem) - 1] = '\0';
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (replace_ending(stem, endings[i][0], endings[i][1]))
            break;

    size_t length = strlen(stem);

    /* "fill" is not "file", nor "stall" "stale"; but "cancelled" is "cancel". */
    if (length <= LONGEST_WITH_LL && text_ends_with(stem, "ll"))
        return;
    /* "swapping" doubles its last letter, so no other stem ends with a pair. */
    if (length > LEAST_STEM && stem[length - 1] == stem[length - 2] && stem[length - 1] >= 'a')
        stem[length - 1] = '\0';
}
