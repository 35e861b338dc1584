/* perf's metric language, parsed. Names mean nothing yet. */
#ifndef PMTOP_FORMULA_SYNTAX_H
#define PMTOP_FORMULA_SYNTAX_H

#include "formula/lexer.h"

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

/* The tree lives in `arena`. `vocabulary` is NULL for a catalog's formula. NULL after a usage
 * error, which starts "column N: ". */
const struct node *formula_parse(const char *text, const struct known_names *vocabulary,
                                 struct arena *arena, struct error *err);

#endif
