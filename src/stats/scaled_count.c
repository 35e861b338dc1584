#include "stats/scaled_count.h"

static double share_counted(const struct reading *reading)
{
    if (reading->state != STATE_PARTIAL)
        return 1;
    return reading->counted_share > 0 && reading->counted_share < 1 ? reading->counted_share : NAN;
}

struct scaled_count scale_reading(const struct reading *reading)
{
    if (!state_has_value(reading->state))
        return (struct scaled_count){.state = reading->state};
    /* A level, which has no times, is -1 while its sensor has no reading. Recordings may hold that.
     */
    if (reading->count == UINT64_MAX && !reading->enabled_ns)
        return (struct scaled_count){.state = STATE_NOT_COUNTED};
    if (reading->running_ns >= reading->enabled_ns)
        return (struct scaled_count){(double)reading->count, (float)share_counted(reading),
                                     reading->state};
    if (!reading->running_ns)
        return (struct scaled_count){.state = STATE_NOT_COUNTED};

    const double running = (double)reading->running_ns / (double)reading->enabled_ns;
    return (struct scaled_count){
        .value = __builtin_round((double)reading->count / (reading->is_scaled ? 1 : running)),
        .coverage = (float)(running * share_counted(reading)),
        .state = state_weakest(reading->state, STATE_ESTIMATED),
    };
}

static void count_part(struct sum *sum, struct scaled_count scaled, int sign)
{
    if (state_has_value(scaled.state)) {
        sum->value += sign * scaled.value;
        if (isnan(scaled.coverage))
            sum->unmeasured += sign;
        else
            sum->coverage += sign * (double)scaled.coverage;
        sum->known += sign;
        sum->estimated += scaled.state == STATE_ESTIMATED ? sign : 0;
        sum->partial += scaled.state == STATE_PARTIAL ? sign : 0;
        sum->suspect += scaled.state == STATE_SUSPECT ? sign : 0;
    } else if (scaled.state == STATE_OFFLINE) {
        sum->offline += sign;
    } else if (scaled.state != STATE_ABSENT) {
        sum->missing += sign;
        sum->why_missing = state_weakest(sum->why_missing, scaled.state);
    }
}

void sum_add(struct sum *sum, struct scaled_count scaled)
{
    count_part(sum, scaled, 1);
}

void sum_remove(struct sum *sum, struct scaled_count scaled)
{
    count_part(sum, scaled, -1);
}

void sum_merge(struct sum *sum, const struct sum *other, int sign)
{
    sum->value += sign * other->value;
    sum->coverage += sign * other->coverage;
    sum->known += sign * other->known;
    sum->estimated += sign * other->estimated;
    sum->partial += sign * other->partial;
    sum->suspect += sign * other->suspect;
    sum->missing += sign * other->missing;
    sum->offline += sign * other->offline;
    sum->unmeasured += sign * other->unmeasured;
    sum->why_missing = state_weakest(sum->why_missing, other->why_missing);
}

static enum state state_of(const struct sum *sum)
{
    if (!sum->known && sum->missing)
        return sum->why_missing;
    if (!sum->known)
        return sum->offline ? STATE_OFFLINE : STATE_ABSENT;
    if (sum->suspect)
        return STATE_SUSPECT;
    if (sum->missing || sum->partial)
        return STATE_PARTIAL;
    return sum->estimated ? STATE_ESTIMATED : STATE_EXACT;
}

struct scaled_count sum_result(const struct sum *sum)
{
    if (!sum->known)
        return (struct scaled_count){.state = state_of(sum)};
    const double coverage = sum->coverage / (double)(sum->known + sum->missing);
    return (struct scaled_count){sum->value, sum->unmeasured ? NAN : (float)coverage,
                                 state_of(sum)};
}
