#include "base/time_of_day.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"

uint64_t time_of_day_now(void)
{
    return clock_read_ns(CLOCK_REALTIME);
}

const char *time_of_day_text(char out[static TIME_OF_DAY_SIZE], uint64_t wall_ns,
                             enum time_style style)
{
    struct tm local;
    out[0] = '\0';
    if (!wall_ns || !localtime_r(&(time_t){(time_t)(wall_ns / NS_PER_SECOND)}, &local))
        return out;
    if (style != TIME_ISO) {
        strftime(out, TIME_OF_DAY_SIZE,
                 style == TIME_CLOCK  ? "%T"
                 : style == TIME_FULL ? "%F %T"
                                      : "%b %d %H:%M",
                 &local);
        return out;
    }
    const size_t length = strftime(out, TIME_OF_DAY_SIZE, "%FT%T", &local);
    const int minutes = (int)labs(local.tm_gmtoff / 60);
    snprintf(out + length, TIME_OF_DAY_SIZE - length, ".%03d%c%02d:%02d",
             (int)(wall_ns % NS_PER_SECOND / NS_PER_MS), local.tm_gmtoff < 0 ? '-' : '+',
             minutes / 60, minutes % 60);
    return out;
}

/* "14:02", "14:02:31" or "14:02:31.5". Returns what follows, or NULL. */
static const char *read_clock(const char *text, struct tm *fields, uint64_t *fraction_ns)
{
    text = strptime(text, "%H:%M", fields);
    if (!text || *text != ':')
        return text;
    text = strptime(text, ":%S", fields);
    if (!text || (*text != '.' && *text != ','))
        return text;
    for (uint64_t unit = NS_PER_SECOND / 10; isdigit((unsigned char)*++text); unit /= 10)
        *fraction_ns += (uint64_t)(*text - '0') * unit;
    return text;
}

static bool to_wall(time_t seconds, uint64_t fraction_ns, uint64_t *wall_ns)
{
    *wall_ns = (uint64_t)seconds * NS_PER_SECOND + fraction_ns;
    return seconds > 0 && (uint64_t)seconds < UINT64_MAX / NS_PER_SECOND;
}

static bool parse_clock(const char *text, uint64_t after_ns, uint64_t *wall_ns)
{
    for (int days = 0; days < 2; days++) {
        struct tm fields;
        uint64_t fraction_ns = 0;
        if (!localtime_r(&(time_t){(time_t)(after_ns / NS_PER_SECOND)}, &fields))
            return false;
        fields.tm_sec = 0;
        fields.tm_mday += days;
        fields.tm_isdst = -1;
        const char *rest = read_clock(text, &fields, &fraction_ns);
        if (!rest || *rest || !to_wall(mktime(&fields), fraction_ns, wall_ns))
            return false;
        if (*wall_ns >= after_ns)
            break;
    }
    return true;
}

bool time_of_day_parse(const char *text, uint64_t after_ns, uint64_t *wall_ns)
{
    struct tm fields = {.tm_isdst = -1}, zone = {0};
    uint64_t fraction_ns = 0;
    const char *rest = strptime(text, "%Y-%m-%d", &fields);
    if (!rest)
        return parse_clock(text, after_ns, wall_ns);

    /* Asking timegm() tells 30 February by moving it. */
    struct tm checked = fields;
    timegm(&checked);
    if (*rest == 'T' || *rest == ' ')
        rest = read_clock(rest + 1, &fields, &fraction_ns);
    if (!rest || checked.tm_mday != fields.tm_mday)
        return false;
    if (!*rest)
        return to_wall(mktime(&fields), fraction_ns, wall_ns);
    rest = strptime(rest, "%z", &zone);
    return rest && !*rest && to_wall(timegm(&fields) - zone.tm_gmtoff, fraction_ns, wall_ns);
}
