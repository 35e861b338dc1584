#include "record/scan.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool scan_open(struct scan *scan, const char brackets[static 2])
{
    scan_expect(scan, brackets[0]);
    return !scan->failed && !scan_take(scan, brackets[1]);
}

bool scan_more(struct scan *scan, const char brackets[static 2])
{
    if (scan_take(scan, ','))
        return true;
    scan_expect(scan, brackets[1]);
    return false;
}

/* From an opening quote to just past the closing one. True if there was an escape. */
static bool pass_string(struct scan *scan)
{
    bool escaped = false;
    scan_expect(scan, '"');
    while (!scan->failed && *scan->at != '"') {
        if (*scan->at == '\\') {
            escaped = true;
            scan->at++;
        }
        scan->failed = !*scan->at;
        scan->at += !scan->failed;
    }
    scan->at += !scan->failed;
    return escaped;
}

char *scan_string(struct scan *scan)
{
    scan_peek(scan);
    char *start = scan->at;
    const bool escaped = pass_string(scan);
    if (!scan->failed && !escaped) {
        scan->at[-1] = '\0';
        return start + 1;
    }
    json_t *value = json_load_bounded(start, (size_t)(scan->at - start), JSON_DECODE_ANY, NULL);
    scan->failed |= !json_is_string(value);
    if (!scan->failed)
        memcpy(start, json_string_value(value), json_string_length(value) + 1);
    json_decref(value);
    return scan->failed ? start + strlen(start) : start;
}

const char *scan_key(struct scan *scan)
{
    const char *key = scan_string(scan);
    scan_expect(scan, ':');
    return key;
}

uint64_t scan_unsigned(struct scan *scan)
{
    static const char greatest[] = "18446744073709551615";
    const size_t most_digits = sizeof(greatest) - 1;
    if (!scan_peek(scan)) {
        scan->failed = true;
        return 0;
    }
    const char *first = scan->at;
    uint64_t value = 0;
    size_t digits = 0;
    for (unsigned digit; (digit = (unsigned)(first[digits] - '0')) <= 9; digits++)
        value = 10 * value + digit;
    scan->at += digits;
    scan->failed = !digits || digits > most_digits ||
                   (digits == most_digits && memcmp(first, greatest, most_digits) > 0);
    return scan->failed ? 0 : value;
}

int scan_int(struct scan *scan)
{
    const bool negative = scan_take(scan, '-');
    const uint64_t size = scan_unsigned(scan);
    scan->failed |= size > INT_MAX;
    if (scan->failed)
        return 0;
    return negative ? -(int)size : (int)size;
}

double scan_real(struct scan *scan)
{
    const char first = scan_peek(scan);
    scan->failed = first < '0' || first > '9';
    return scan->failed ? 0 : strtod(scan->at, &scan->at);
}

void scan_skip(struct scan *scan)
{
    for (size_t depth = 0;;) {
        const char next = scan_peek(scan);
        scan->failed = !next;
        if (scan->failed || (!depth && strchr(",]}", next)))
            return;
        if (next == '"') {
            pass_string(scan);
            continue;
        }
        depth += next == '[' || next == '{';
        depth -= next == ']' || next == '}';
        scan->at++;
    }
}

json_t *scan_json(struct scan *scan)
{
    const char *start = scan->at;
    scan_skip(scan);
    json_t *value =
        scan->failed ? NULL
                     : json_load_bounded(start, (size_t)(scan->at - start), JSON_DECODE_ANY, NULL);
    scan->failed = !value;
    return value;
}
