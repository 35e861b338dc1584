/* The time of day, as nanoseconds since 1970 in UTC ("wall" time), spelt in the local time zone. A
 * wall time of 0 is one that is not known. */
#ifndef PMTOP_BASE_TIME_OF_DAY_H
#define PMTOP_BASE_TIME_OF_DAY_H

#include <stdbool.h>
#include <stdint.h>

enum {
    TIME_OF_DAY_SIZE = 40
};

enum time_style {
    TIME_CLOCK, /* "14:02:31" */
    TIME_DATED, /* "Dec 29 14:02" */
    TIME_FULL,  /* "2026-12-29 14:02:31" */
    TIME_ISO,   /* "2026-12-29T14:02:31.250+01:00" */
};

/* From the system's clock, so that it follows a suspend or a step of that clock. */
uint64_t time_of_day_now(void);

/* Empty for 0. Returns `out`. */
const char *time_of_day_text(char out[static TIME_OF_DAY_SIZE], uint64_t wall_ns,
                             enum time_style style);

/* Reads ISO 8601, which is local time unless it has an offset; or "14:02" or "14:02:31.5", which is
 * the first such time at or after `after_ns`. */
bool time_of_day_parse(const char *text, uint64_t after_ns, uint64_t *wall_ns);

#endif
