/* perf's metric language, parsed. Names mean nothing yet. */
#ifndef PMTOP_FORMULA_SYNTAX_H
#define PMTOP_FORMULA_SYNTAX_H

#include "base/arena.h"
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

enum node_kind {
    NODE_NUMBER,
    NODE_WORD,
    NODE_CALL,  /* `operation` over the children */
    NODE_CHAIN, /* the children from left to right, each put to the rest by its `joined_by` */
};

/* Chains keep a long sum flat, so a tree is only as deep as its brackets. */
struct node {
    enum node_kind kind;
    size_t column; /* from 1 */
    double number;
    enum word_kind word;
    const char *name;
    enum operation operation, joined_by;
    struct node *child, *next;
};

/* People write `page-faults` and `msr/tsc/` where perf wants `page\-faults` and `msr@tsc@`. Only
 * knowing the names tells those from a subtraction and a division. */
struct vocabulary {
    bool (*knows)(void *data, const char *name);
    void *data;
};

/* The tree lives in `arena`. `vocabulary` is NULL for a catalog's formula. NULL after a usage
 * error, which starts "column N: ". */
const struct node *formula_parse(const char *text, const struct vocabulary *vocabulary,
                                 struct arena *arena, struct error *err);

/* Whether the language keeps this word for itself. */
bool formula_is_keyword(const char *word);

#endif
