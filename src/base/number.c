#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n";
static const double powers_of_ten[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

/* Below this a double holds every whole number. */
static const double exact_limit = 9e15;

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, blanks);
}

static bool has_hex_prefix(const char *text)
{
    return text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
}

static bool parse_in_base(const char *text, int base, uint64_t *value)
{
    /* strtoull() would take a sign. */
    text = skip_blanks(text);
    if (!isxdigit((unsigned char)*text))
        return false;
    char *end = NULL;
    errno = 0;
    const uint64_t parsed = strtoull(text, &end, has_hex_prefix(text) ? 16 : base);
    if (errno || *skip_blanks(end))
        return false;
    *value = parsed;
    return true;
}

bool number_parse(const char *text, uint64_t *value)
{
    return parse_in_base(text, 10, value);
}

bool number_parse_hex(const char *text, uint64_t *value)
{
    return parse_in_base(text, 16, value);
}

bool number_parse_real(const char *text, double *value)
{
    char *end = NULL;
    const double parsed = strtod(text, &end);
    if (end == text || *skip_blanks(end) || !isfinite(parsed))
        return false;
    *value = parsed;
    return true;
}

double number_parse_scale(const char *text, const char **unit)
{
    *unit = text ? skip_blanks(text) : "";
    char *end = NULL;
    const double scale = strtod(*unit, &end);
    if (end == *unit || !isfinite(scale))
        return 1;
    *unit = skip_blanks(end);
    return scale;
}

/* printf would take a third of a tick. */
static void add_digits(struct strbuf *out, uint64_t value, int decimals)
{
    char digits[32];
    char *start = digits + sizeof(digits);
    for (int place = 0; place < decimals; place++, value /= 10)
        *--start = (char)('0' + value % 10);
    if (decimals)
        *--start = '.';
    do {
        *--start = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    strbuf_add_bytes(out, start, (size_t)(digits + sizeof(digits) - start));
}

void number_add_integer(struct strbuf *out, uint64_t value)
{
    add_digits(out, value, 0);
}

void number_add_fixed(struct strbuf *out, double value, int decimals)
{
    const double units = fabs(value) * powers_of_ten[decimals] + 0.5;
    if (units >= exact_limit / 2) {
        strbuf_addf(out, "%.*f", decimals, value);
        return;
    }
    if (value < 0 && units >= 1)
        strbuf_add_char(out, '-');
    add_digits(out, (uint64_t)units, decimals);
}

void number_add_plain(struct strbuf *out, double value)
{
    const double size = fabs(value);
    if (size >= 2e19 || (size < 0.1 && size > 0)) {
        strbuf_addf(out, "%.9g", value);
        return;
    }
    int decimals = 9;
    while (decimals && size >= powers_of_ten[9 - decimals])
        decimals--;
    /* Fractions of large values, such as milliseconds of a long run, still matter. */
    if (decimals < 3 && size < 1e12)
        decimals = 3;
    number_add_fixed(out, value, decimals);
    if (!decimals)
        return;
    size_t length = out->length;
    while (out->text[length - 1] == '0')
        length--;
    strbuf_truncate(out, length - (out->text[length - 1] == '.'));
}

void number_add_grouped(struct strbuf *out, double value, int decimals)
{
    char plain[400];
    snprintf(plain, sizeof(plain), "%.*f", decimals, fabs(value));
    if (value < 0 && strpbrk(plain, "123456789"))
        strbuf_add_char(out, '-');
    const size_t whole = strcspn(plain, ".");
    for (size_t i = 0; plain[i]; i++) {
        if (i && i < whole && (whole - i) % 3 == 0)
            strbuf_add_char(out, ',');
        strbuf_add_char(out, plain[i]);
    }
}

const char *number_short(char out[static NUMBER_SHORT_SIZE], double value)
{
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E"};
    const double size = fabs(value);
    if (size >= 999.5e18 || (size > 0 && size < 0.0005)) {
        snprintf(out, NUMBER_SHORT_SIZE, "%.0e", value);
        return out;
    }
    size_t prefix = 0;
    for (; fabs(value) >= 999.5; prefix++)
        value /= 1000;

    int decimals = (fabs(value) < 99.95) + (fabs(value) < 9.995) + (fabs(value) < 0.0995);
    if (!prefix && value == (double)(int)value)
        decimals = 0;
    snprintf(out, NUMBER_SHORT_SIZE, "%.*f%s", decimals, size > 0 ? value : 0, prefixes[prefix]);
    return out;
}
