/* A program in the making: its steps, its input events, and why it cannot count. */
#ifndef PMTOP_CATALOG_METRICS_EXPANSION_H
#define PMTOP_CATALOG_METRICS_EXPANSION_H

#include "base/containers/strmap.h"
#include "catalog/catalog.h"
#include "catalog/metrics/context.h"
#include "formula/compile.h"

/* Why a formula cannot count. */
struct obstacle {
    enum state state;
    const char *reason; /* NULL when nothing is in the way */
};

/* Set the first four and zero the rest. */
struct expansion {
    const struct catalog *catalog;
    const struct metric_context *context;
    const char *core_type; /* or NULL */
    unsigned index;        /* stands for the ? in a name */

    struct builder builder;
    struct event_list inputs;
    struct obstacle obstacle; /* the most severe one in the current formula */
    bool indexed;             /* a name has a ? */
    bool counts_units;        /* it asks how many instances, cores or sockets there are */
    bool provisional;

    struct arena arena;
    struct strmap identifiers, references; /* what has been expanded already */
    struct metric_input *last_input;
    struct formula_scope *scope; /* the current formula, and those that refer to it */
};

/* These keep the obstacle if it is more severe than the one that is there. */
void expansion_meet(struct expansion *expansion, struct obstacle obstacle);
void expansion_block(struct expansion *expansion, enum state state, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
