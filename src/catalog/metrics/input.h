/* The events that formulas name. */
#ifndef PMTOP_CATALOG_METRICS_INPUT_H
#define PMTOP_CATALOG_METRICS_INPUT_H

#include "catalog/metrics/expansion.h"

/* What an identifier stands for as an event. */
struct metric_input {
    const char *identifier;
    const char *failure; /* why it names no event; NULL when it does */
    struct event event;  /* the expansion's */
    struct obstacle obstacle;
    struct operand operand; /* unknown until it is used */
    struct metric_input *earlier;
};

/* Looks each identifier up once, and adds nothing to the inputs. */
struct metric_input *input_find(struct expansion *expansion, const char *identifier);

/* The value of an event in a formula. It joins the inputs even if it cannot count. */
struct operand input_use(struct expansion *expansion, struct metric_input *input);
struct operand input_source_count(struct expansion *expansion, const struct metric_input *input);

/* How many counters add up to the event's value in a row. Fails past the limits of a program. */
bool input_aggr_nr(struct expansion *expansion, const struct metric_input *input,
                   struct operand *result, struct error *err);
bool input_is_present(const struct metric_input *input);

/* Whether the identifier names an event on any core type. */
bool input_exists_anywhere(const struct expansion *expansion, const char *identifier);

/* Sets the usage error for an identifier in a user's formula that names nothing. */
bool input_fail_unknown(struct expansion *expansion, const struct metric_input *input,
                        struct error *err);

#endif
