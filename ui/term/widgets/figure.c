#include "term/widgets/figure.h"

#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"

const char *figure_number(char out[static NUMBER_SHORT_SIZE], double number)
{
    number_short(out, number);
    if (number > 0 && strstr(out, "e-"))
        text_copy(out, NUMBER_SHORT_SIZE, "<0.001");
    return out;
}

/* A ratio keeps its decimals when it happens to be whole, so that its width stays. */
static const char *digits_of(char out[static NUMBER_SHORT_SIZE], const struct watch *watch,
                             double number)
{
    figure_number(out, number);
    if (watch->kind == KIND_METRIC && fabs(number) < 99.95 && !strpbrk(out, ".e"))
        snprintf(out, NUMBER_SHORT_SIZE, "%.*f", fabs(number) < 9.995 ? 2 : 1,
                 fabs(number) > 0 ? number : 0);
    return out;
}

const char *figure_plain(char out[static FIGURE_SIZE], const struct watch *watch, double number)
{
    char digits[NUMBER_SHORT_SIZE];
    snprintf(out, FIGURE_SIZE, "%s%s", digits_of(digits, watch, number),
             units_are_percent(watch) ? "%" : "");
    return out;
}

const char *figure_mark(const struct glyphs *glyphs, const struct watch *watch, enum state state)
{
    if (state == STATE_PARTIAL)
        return watch_is_count(watch) ? glyphs->at_least : "?";
    return state == STATE_ESTIMATED ? "~" : state == STATE_SUSPECT ? "!" : "";
}

const char *figure_marked(char out[static FIGURE_SIZE], const struct glyphs *glyphs,
                          const struct watch *watch, double number, enum state state)
{
    char plain[FIGURE_SIZE];
    snprintf(out, FIGURE_SIZE, "%s%.80s", figure_mark(glyphs, watch, state),
             figure_plain(plain, watch, number));
    return out;
}

static const char *write_figure(char out[static FIGURE_SIZE], const struct glyphs *glyphs,
                                const struct watch *watch, struct value value, enum value_kind kind,
                                const char *unit)
{
    char digits[NUMBER_SHORT_SIZE];
    if (state_has_value(value.state) && isnan(units_number(watch, value, kind)))
        text_copy(out, FIGURE_SIZE, "no rate"); /* a log does not tell the interval's length */
    else if (state_has_value(value.state))
        snprintf(out, FIGURE_SIZE, "%s%s%.50s", figure_mark(glyphs, watch, value.state),
                 digits_of(digits, watch, units_number(watch, value, kind)), unit);
    else
        text_copy(out, FIGURE_SIZE,
                  value.state == STATE_ABSENT ? glyphs->waiting : state_label(value.state));
    return out;
}

const char *figure_short(char out[static FIGURE_SIZE], const struct glyphs *glyphs,
                         const struct watch *watch, struct value value, enum value_kind kind)
{
    return write_figure(out, glyphs, watch, value, kind, units_are_percent(watch) ? "%" : "");
}

const char *figure_long(char out[static FIGURE_SIZE], const struct glyphs *glyphs,
                        const struct watch *watch, struct value value, enum value_kind kind)
{
    char unit[FIGURE_SIZE];
    return write_figure(out, glyphs, watch, value, kind, units_label(unit, watch, kind));
}

const char *figure_caveat(char out[static FIGURE_SIZE], struct value value, enum mode mode)
{
    int length = 0;
    out[0] = '\0';
    if (value.state == STATE_ESTIMATED || (value.state == STATE_PARTIAL && !isnan(value.coverage)))
        length = snprintf(out, FIGURE_SIZE, "%s%d%% counted",
                          value.state == STATE_PARTIAL ? "partial, " : "",
                          clamp_int((int)(100 * value.coverage + 0.5), 1, 99));
    else if (value.state == STATE_PARTIAL || value.state == STATE_SUSPECT)
        length = snprintf(out, FIGURE_SIZE, "%s", state_label(value.state));
    if (mode != MODE_ALL)
        snprintf(out + length, (size_t)(FIGURE_SIZE - length), "%s%s mode", length ? ", " : "",
                 mode_name(mode));
    return out;
}

enum style figure_style(struct value value)
{
    switch (value.state) {
    case STATE_EXACT:
    case STATE_ESTIMATED:
        return ROLE_PLAIN;
    case STATE_ABSENT:
    case STATE_OFFLINE:
    case STATE_UNDEFINED:
        return ROLE_MUTED;
    default:
        return ROLE_WARN;
    }
}

enum style figure_judged_style(struct value value, enum standing standing)
{
    if (standing == STANDING_ALARM)
        return ROLE_ALERT | BOLD;
    return standing == STANDING_IDLE && value.state != STATE_SUSPECT ? ROLE_MUTED
                                                                     : figure_style(value);
}

const char *figure_core_type(const char *pmu_name)
{
    static const char *const tags[][2] = {
        {"cpu_core", "P"}, {"cpu_atom", "E"}, {"cpu_lowpower", "LP"}};
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        if (text_equal(pmu_name, tags[i][0]))
            return tags[i][1];
    }
    const char *last_word = strrchr(pmu_name, '_');
    return last_word ? last_word + 1 : pmu_name;
}

const char *figure_title(char *out, size_t size, const struct watch *watch)
{
    if (watch->instance)
        snprintf(out, size, "%s (%s)", watch->name, watch->instance);
    else if (watch->core_type)
        snprintf(out, size, "%s (%s)", watch->name, figure_core_type(watch->core_type));
    else if (watch_filter(watch))
        snprintf(out, size, "%s if %s", watch->name, watch_filter(watch));
    else
        text_copy(out, size, watch->name);
    return out;
}

const char *figure_duration(char out[static FIGURE_SIZE], uint64_t ns)
{
    const uint64_t ms = (ns + NS_PER_MS / 2) / NS_PER_MS;
    const unsigned seconds = (unsigned)((ms + 500) / 1000);
    if (ms < 1000)
        snprintf(out, FIGURE_SIZE, "%u ms", (unsigned)ms);
    else if (ms < 9950)
        snprintf(out, FIGURE_SIZE, "%.1f s", (double)ms / 1000);
    else if (seconds < 120)
        snprintf(out, FIGURE_SIZE, "%u s", seconds);
    else if (seconds < 3600)
        snprintf(out, FIGURE_SIZE, "%u min %02u s", seconds / 60, seconds % 60);
    else
        snprintf(out, FIGURE_SIZE, "%u h %02u min", seconds / 3600, seconds / 60 % 60);
    return out;
}

enum time_style figure_time_style(uint64_t first_wall_ns, uint64_t last_wall_ns)
{
    return last_wall_ns > first_wall_ns + NS_PER_SECOND * 3600 * 24 ? TIME_DATED : TIME_CLOCK;
}
