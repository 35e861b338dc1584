/* From a parsed formula to the steps of a program. */
#ifndef PMTOP_FORMULA_COMPILE_H
#define PMTOP_FORMULA_COMPILE_H

#include "formula/builder.h"
#include "formula/syntax.h"

struct compilation {
    struct builder *builder;

    /* Gives a word its meaning, perhaps by compiling another formula into the same builder. It is
     * never asked about a branch that a constant condition rules out. */
    bool (*meaning)(void *data, enum word_kind kind, const char *name, struct operand *result,
                    struct error *err);
    void *data;
};

/* An error starts "column N: ". A result that `is_placeholder` has counted nothing, and is no value
 * to show; within a sum it is a term of 0 like any other. */
bool formula_compile(const struct compilation *compilation, const struct node *tree,
                     struct operand *result, struct error *err);

#endif
