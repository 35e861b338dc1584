/* What s390's counter facility accepts, as in Linux's arch/s390/kernel/perf_cpum_cf.c. */
#include <errno.h>

#include "fake/model.h"

enum {
    PROBLEM_STATE = 32,
    CRYPTO = 64,
    EXTENDED = 128,
    EXTENDED_END = 288,
    MT_DIAGNOSTIC = 448,
    MT_DIAGNOSTIC_END = 496,
};

struct facility {
    unsigned long first_version, second_version, authorization;
};

static struct facility read_facility(void)
{
    static const char label[] = "Counter facility: version=";
    struct facility facility = {0};
    char *text = reader_text(model.machine->reader, "/proc/service_levels");
    char *at = text ? strstr(text, label) : NULL;
    if (at) {
        facility.first_version = strtoul(at + strlen(label), &at, 10);
        facility.second_version = strtoul(at + strlen("."), &at, 10);
        facility.authorization = strtoul(at + strlen(" authorization="), NULL, 16);
    }
    free(text);
    return facility;
}

/* 0 for a number that lies in no set. */
static unsigned authorization_bit(uint64_t counter)
{
    if (counter < CRYPTO)
        return counter < PROBLEM_STATE ? 0x02 : 0x04;
    if (counter < EXTENDED_END)
        return counter < EXTENDED ? 0x08 : 0x01;
    return counter >= MT_DIAGNOSTIC && counter < MT_DIAGNOSTIC_END ? 0x20 : 0;
}

static bool is_in_version(struct facility facility, uint64_t counter)
{
    static const unsigned last_extended[] = {0, 159, 175, 255, 255, 255, 287};
    const unsigned long version = facility.second_version;
    if (counter < CRYPTO)
        return facility.first_version >= 1;
    if (counter < EXTENDED)
        return counter <= (version >= 6 ? 83 : 79);
    if (counter < EXTENDED_END)
        return counter <= last_extended[version < 6 ? version : 6];
    return version > 3;
}

/* Cycles and instructions have a second counter for user mode, by whichever type they are asked. */
int cpumf_admit(const struct fake_event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    uint64_t counter = event->config;
    const bool has_modes = (counter & ~(uint64_t)PROBLEM_STATE) <= PERF_COUNT_HW_INSTRUCTIONS;
    if (attr->sample_period || attr->type == PERF_TYPE_HW_CACHE)
        return ENOENT;
    if (attr->type == PERF_TYPE_HARDWARE || (attr->type != PERF_TYPE_RAW && has_modes)) {
        if (attr->exclude_user && !attr->exclude_kernel)
            return EOPNOTSUPP;
        if (!has_modes)
            return counter <= PERF_COUNT_HW_BUS_CYCLES ? ENOENT : EOPNOTSUPP;
        counter |= attr->exclude_kernel && !attr->exclude_user ? PROBLEM_STATE : 0;
    } else if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv) {
        return EOPNOTSUPP;
    }
    if (authorization_bit(counter) == 0)
        return counter > UINT16_MAX ? ENOENT : EINVAL;
    const struct facility facility = read_facility();
    if ((facility.authorization & authorization_bit(counter)) == 0)
        return ENOENT;
    return is_in_version(facility, counter) ? 0 : EOPNOTSUPP;
}
