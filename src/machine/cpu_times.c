#include "machine/cpu_times.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "base/text.h"

enum field {
    CPU,
    USER,
    NICE,
    SYSTEM,
    IDLE,
    IOWAIT,
    IRQ,
    SOFTIRQ,
    STEAL,
    FIELD_COUNT
};

/* `at` is after "cpu". The line for all CPUs has a blank there, and is refused. */
static bool parse_line(const char *at, struct cpu_times *times)
{
    uint64_t fields[FIELD_COUNT];
    for (enum field field = CPU; field < FIELD_COUNT; field++) {
        if (!isdigit((unsigned char)*at))
            return false;
        char *end = NULL;
        fields[field] = strtoull(at, &end, 10);
        at = end + (*end == ' ');
    }
    *times = (struct cpu_times){
        .cpu = (int)(fields[CPU] & INT_MAX),
        .user = fields[USER],
        .system = fields[SYSTEM],
        .busy = fields[USER] + fields[NICE] + fields[SYSTEM] + fields[IRQ] + fields[SOFTIRQ],
        .idle = fields[IDLE] + fields[IOWAIT],
        .steal = fields[STEAL],
    };
    return true;
}

bool cpu_times_next(const char **text, struct cpu_times *times)
{
    while (text_starts_with(*text, "cpu")) {
        const char *line = *text, *end = strchrnul(line, '\n');
        *text = end + (*end == '\n');
        if (parse_line(line + strlen("cpu"), times))
            return true;
    }
    return false;
}
