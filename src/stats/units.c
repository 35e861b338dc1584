#include "stats/units.h"

#include <stdio.h>

#include "base/text.h"

/* "2.00 k msec/s" is hard to read, so clocks are shown in seconds. */
static bool is_in_milliseconds(const struct watch *watch)
{
    return watch_is_count(watch) && text_equal(watch->unit, "msec");
}

bool units_are_percent(const struct watch *watch)
{
    return watch->unit && (watch->unit[0] == '%' || text_starts_with(watch->unit, "percent"));
}

double units_number(const struct watch *watch, struct value value, enum value_kind kind)
{
    if (!state_has_value(value.state))
        return NAN;
    const double number = kind == AS_RATE && watch_is_count(watch) ? value.rate : value.number;
    return is_in_milliseconds(watch) ? number / 1000 : number;
}

const char *units_label(char out[static UNITS_LABEL_SIZE], const struct watch *watch,
                        enum value_kind kind)
{
    const bool per_second = kind == AS_RATE && watch_is_count(watch);
    const char *unit = is_in_milliseconds(watch) ? "s" : watch->unit;
    if (units_are_percent(watch))
        snprintf(out, UNITS_LABEL_SIZE, "%%");
    else if (per_second && text_equal(unit, "Joules"))
        snprintf(out, UNITS_LABEL_SIZE, " W");
    else
        snprintf(out, UNITS_LABEL_SIZE, "%s%.40s%s", text_is_empty(unit) ? "" : " ",
                 unit ? unit : "", per_second ? "/s" : "");
    return out;
}
