/* Expanding formulas into one program: their references, events and literals. Only the metric_*
 * files use this. */
#ifndef PMTOP_CATALOG_METRICS_EXPAND_H
#define PMTOP_CATALOG_METRICS_EXPAND_H

#include "base/strmap.h"
#include "catalog/metrics/metric.h"
#include "formula/compile.h"

enum {
    METRIC_REFERENCE_LIMIT = 32 /* how deep references can go */
};

/* A metric whose formula is to be expanded. */
struct subject {
    const char *name, *formula;
    const struct entry *entry; /* NULL for a user's own */
};

/* What the entry means to a user: the subject of metric_in_use(). */
struct subject subject_in_use(const struct catalog *catalog, const struct entry *entry);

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
    struct obstacle obstacle; /* the gravest one met by the formula in hand */
    bool indexed;             /* a name has a ? */
    bool provisional;

    struct arena arena;
    struct strmap identifiers, references; /* what has been expanded already */
    struct input *last_input;
    struct scope *scope; /* the formula in hand, and those that wait for it */
};

/* These fail for a wrong formula. One that merely cannot count leaves an obstacle. */
bool expand_metric(struct expansion *expansion, const struct subject *subject,
                   struct operand *result, struct error *err);
bool expand_threshold(struct expansion *expansion, const struct subject *subject,
                      struct operand *result, struct error *err);
void expansion_free(struct expansion *expansion);

void expansion_meet(struct expansion *expansion, struct obstacle obstacle);
void expansion_block(struct expansion *expansion, enum state state, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* What an identifier stands for as an event. */
struct input {
    const char *identifier;
    const char *failure; /* why it names no event; NULL when it does */
    struct event event;  /* the expansion's */
    struct obstacle obstacle;
    struct operand operand; /* unknown until it is used */
    struct input *earlier;
};

/* Looks each identifier up once, and adds nothing to the inputs. */
struct input *input_find(struct expansion *expansion, const char *identifier);

/* The value of an event in a formula. It joins the inputs even if it cannot count. */
struct operand input_use(struct expansion *expansion, struct input *input);
struct operand input_source_count(struct expansion *expansion, const struct input *input);

/* How many counters add up to the event's value in a row. Fails past the limits of a program. */
bool input_aggr_nr(struct expansion *expansion, const struct input *input, struct operand *result,
                   struct error *err);
bool input_is_present(const struct input *input);

/* Whether the identifier names an event on any core type. */
bool input_exists_anywhere(const struct expansion *expansion, const char *identifier);

/* Sets the usage error for an identifier in a user's formula that names nothing. */
bool input_fail_unknown(struct expansion *expansion, const struct input *input, struct error *err);

/* False for an unknown literal. One that has no value on this machine leaves an obstacle. */
bool literal_value(struct expansion *expansion, const char *name, struct operand *result,
                   struct error *err);
bool literal_cpu_matches(const struct expansion *expansion, const char *pattern);

/* A wrong formula fails, and still leaves a metric to be freed. */
bool metric_build(struct expansion *expansion, const struct subject *subject, struct metric *metric,
                  struct error *err);

/* metric_from_entry() for one value of a ?. Returns how many there are: 0 without a ?. */
unsigned metric_build_entry(const struct catalog *catalog, const struct entry *entry,
                            const struct metric_context *context, unsigned index,
                            struct metric *metric);

/* The metrics from `first` on are one metric for each core type. Keeps only one if the core type
 * made no difference. */
void metric_fold_core_types(struct metric_list *metrics, size_t first);

#endif
