/* A watch's value as the screen shows it: a short number with its mark and unit, or its state. */
#ifndef PMTOP_TERM_WIDGETS_FIGURE_H
#define PMTOP_TERM_WIDGETS_FIGURE_H

#include "base/number.h"
#include "base/time_of_day.h"
#include "stats/thresholds/alarm.h"
#include "stats/units.h"
#include "term/tty/canvas.h"

/* Room for "~-99.9 k" and for "not counted". */
enum {
    TITLE_SIZE = 256,
    FIGURE_SIZE = 96,
    NUMBER_WIDTH = 7,
    FIGURE_WIDTH = 11
};

/* number_short(), with "<0.001" in place of a tiny number's exponent. Returns `out`. */
const char *figure_number(char out[static NUMBER_SHORT_SIZE], double number);

/* A bare number, such as a peak, with its unit if that is "%". Returns `out`. */
const char *figure_plain(char out[static FIGURE_SIZE], const struct watch *watch, double number);

/* What stands before a number in that state, such as "~"; or "". */
const char *figure_mark(const struct glyphs *glyphs, const struct watch *watch, enum state state);

/* figure_plain() after that mark. */
const char *figure_marked(char out[static FIGURE_SIZE], const struct glyphs *glyphs,
                          const struct watch *watch, double number, enum state state);

/* "~30.5 M", "offline". Returns `out`. */
const char *figure_short(char out[static FIGURE_SIZE], const struct glyphs *glyphs,
                         const struct watch *watch, struct value value, enum value_kind kind);

/* "~41.2 M/s". Returns `out`. */
const char *figure_long(char out[static FIGURE_SIZE], const struct glyphs *glyphs,
                        const struct watch *watch, struct value value, enum value_kind kind);

/* "50% counted", "partial, user mode only", "". Returns `out`. */
const char *figure_caveat(char out[static FIGURE_SIZE], struct value value, enum mode mode);

enum style figure_style(struct value value);

/* For a value that has been judged: an alarm stands out, and an idle CPU's ratio recedes. */
enum style figure_judged_style(struct value value, enum standing standing);

/* A core PMU's short name: "P", "E", "a53". */
const char *figure_core_type(const char *pmu_name);

/* "cycles", or "cycles (E)". Returns `out`. */
const char *figure_title(char *out, size_t size, const struct watch *watch);

/* "250 ms", "1.0 s", "2 min 05 s". Returns `out`. */
const char *figure_duration(char out[static FIGURE_SIZE], uint64_t ns);

/* The times on an axis have their dates where it spans more than a day. */
enum time_style figure_time_style(uint64_t first_wall_ns, uint64_t last_wall_ns);

#endif
