/* The words of a formula. */
#ifndef PMTOP_FORMULA_LEXER_H
#define PMTOP_FORMULA_LEXER_H

#include "base/containers/arena.h"
#include "base/error.h"
#include "formula/operation.h"

enum {
    FORMULA_LENGTH_LIMIT = 128 * 1024, /* Intel's own formulas spell out every reference */
    FORMULA_NESTING_LIMIT = 64,
    FORMULA_NAME_LIMIT = 255,
};

/* What a formula asks of its surroundings. */
enum word_kind {
    WORD_NAME,
    WORD_LITERAL,
    WORD_SOURCE_COUNT,
    WORD_AGGR_NR,
    WORD_HAS_EVENT,
    WORD_CPU_MATCHES,
};

/* People write `page-faults` and `msr/tsc/` where perf wants `page\-faults` and `msr@tsc@`. Only
 * knowing the names tells those from a subtraction and a division. */
struct known_names {
    bool (*knows)(void *data, const char *name);
    void *data;
};

enum token_kind {
    TOKEN_END,
    TOKEN_NUMBER,
    TOKEN_NAME,
    TOKEN_LITERAL,
    TOKEN_OPERATOR,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_COMMA,
    TOKEN_IF,
    TOKEN_ELSE,
    TOKEN_FUNCTION, /* of two values */
    TOKEN_QUERY,    /* a function of one name */
};

struct formula_token {
    enum token_kind kind;
    size_t start, end; /* offsets in the text */
    double number;
    const char *name;         /* in the arena, without escapes or # */
    enum operation operation; /* of an operator or a function */
    enum word_kind query;
};

struct lexer {
    const char *text;
    const struct known_names *vocabulary; /* may be NULL */
    struct arena *arena;
    struct formula_token token; /* the current one; zeroed before the first */
};

bool lexer_advance(struct lexer *lexer, struct error *err);

/* The formula for people: without the backslashes of each name that a user could type as well
 * without them. For the caller to free; NULL for NULL. */
char *formula_spell(const char *text);

/* Whether the language keeps this word for itself. */
bool formula_is_keyword(const char *word);

#endif
