/* The unit in which a person reads a value: a rate or a total, seconds for a clock, watts for
 * Joules a second. */
#ifndef PMTOP_STATS_UNITS_H
#define PMTOP_STATS_UNITS_H

#include "stats/evaluator.h"

enum {
    UNITS_LABEL_SIZE = 48
};

enum value_kind {
    AS_RATE,  /* a count for each second; a metric or a level as it is */
    AS_TOTAL, /* the count itself */
};

/* In the unit of units_label(); NaN where there is no value. */
double units_number(const struct watch *watch, struct value value, enum value_kind kind);

/* What follows a number: "/s", " W", "%", "". Returns `out`. */
const char *units_label(char out[static UNITS_LABEL_SIZE], const struct watch *watch,
                        enum value_kind kind);

bool units_are_percent(const struct watch *watch);

#endif
