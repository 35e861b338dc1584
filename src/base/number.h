/* Numbers to and from text. pmtop never sets LC_NUMERIC, so none of it follows the locale. */
#ifndef PMTOP_BASE_NUMBER_H
#define PMTOP_BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/strbuf.h"

/* The whole text, blanks around it aside: decimal, or hex after 0x or 0X; never octal. */
bool number_parse(const char *text, uint64_t *value);

/* Hex, with or without 0x. */
bool number_parse_hex(const char *text, uint64_t *value);

/* Finite values only. */
bool number_parse_real(const char *text, double *value);

/* Splits perf's ScaleUnit ("100%", "1e-6msec"). `*unit` points into `text`. NULL, or text with no
 * leading number, has the scale 1. */
double number_parse_scale(const char *text, const char **unit);

void number_add_integer(struct strbuf *out, uint64_t value);

/* A finite value with exactly `decimals` (at most 9) places. */
void number_add_fixed(struct strbuf *out, double value, int decimals);

/* A finite value for other programs: whole numbers in full, others to at least 9 significant
 * digits with no trailing zeros. */
void number_add_plain(struct strbuf *out, double value);

/* For people: "1,234,567.89". */
void number_add_grouped(struct strbuf *out, double value, int decimals);

enum {
    NUMBER_SHORT_SIZE = 16
};

/* Three significant digits and an SI prefix: "0", "7", "0.25", "912 k", "18.4 G". At most 7
 * columns with a minus sign, and never "0" for a value that is not zero. Returns `out`. */
const char *number_short(char out[static NUMBER_SHORT_SIZE], double value);

#endif
