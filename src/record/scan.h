/* Walks one line of JSON in place. Frames are read this way because jansson allocates for every
 * value and has no room for a full 64-bit count.
 *
 * After the first mistake `failed` stays set, and every call returns at once with nothing. */
#ifndef PMTOP_RECORD_SCAN_H
#define PMTOP_RECORD_SCAN_H

#include <stdint.h>

#include "base/json.h"

struct scan {
    char *at;
    bool failed;
};

/* The next character that is not blank. */
static inline char scan_peek(struct scan *scan)
{
    while (*scan->at == ' ' || *scan->at == '\t')
        scan->at++;
    if (scan->failed)
        return '\0';
    return *scan->at;
}

/* Steps past it if it is `wanted`; scan_expect() fails if not. */
static inline bool scan_take(struct scan *scan, char wanted)
{
    if (scan_peek(scan) != wanted)
        return false;
    scan->at++;
    return true;
}

static inline void scan_expect(struct scan *scan, char wanted)
{
    scan->failed = !scan_take(scan, wanted);
}

/* for (bool more = scan_open(scan, "[]"); more; more = scan_more(scan, "[]")) */
bool scan_open(struct scan *scan, const char brackets[static 2]);
bool scan_more(struct scan *scan, const char brackets[static 2]);

/* These point into the line. A key's colon is passed too. */
char *scan_string(struct scan *scan);
const char *scan_key(struct scan *scan);

/* Whole numbers. */
uint64_t scan_unsigned(struct scan *scan);
int scan_int(struct scan *scan);

double scan_real(struct scan *scan);

void scan_skip(struct scan *scan);

/* Any value, for the caller to release; NULL on failure. */
json_t *scan_json(struct scan *scan);

#endif
