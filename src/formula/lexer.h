/* The words of a formula. Only the parser uses this. */
#ifndef PMTOP_FORMULA_LEXER_H
#define PMTOP_FORMULA_LEXER_H

#include "formula/syntax.h"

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

struct token {
    enum token_kind kind;
    size_t start, end; /* offsets in the text */
    double number;
    const char *name;         /* in the arena, without escapes or # */
    enum operation operation; /* of an operator or a function */
    enum word_kind query;
};

struct lexer {
    const char *text;
    const struct vocabulary *vocabulary; /* may be NULL */
    struct arena *arena;
    struct token token; /* the current one; zeroed before the first */
};

bool lexer_advance(struct lexer *lexer, struct error *err);

#endif
