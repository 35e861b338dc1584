/* cmocka with the headers that it needs, and a seeded source of numbers. */
#ifndef PMTOP_TESTS_SUPPORT_UNIT_H
#define PMTOP_TESTS_SUPPORT_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define assert_near(got, wanted)                                         \
    do {                                                                 \
        const double near_got = (got), near_wanted = (wanted);           \
        if (!(fabs(near_got - near_wanted) <= 1e-6 * fabs(near_wanted))) \
            fail_msg("%s is %g, not %g", #got, near_got, near_wanted);   \
    } while (0)

#define assert_holds(text, part)                             \
    do {                                                     \
        if (!strstr(text, part))                             \
            fail_msg("\"%s\" lacks \"%s\"", (text), (part)); \
    } while (0)

/* The same on every machine, unlike rand(). */
static inline uint32_t random_below(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % bound;
}

#endif
