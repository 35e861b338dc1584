#include "catalog/definition.h"

const char *source_name(enum source source)
{
    static const char *const names[] = {
        [SOURCE_KERNEL] = "kernel",   [SOURCE_BUILTIN] = "builtin",
        [SOURCE_LIBPFM4] = "libpfm4", [SOURCE_PMU_EVENTS] = "pmu-events",
        [SOURCE_PERFMON] = "perfmon", [SOURCE_OPROFILE] = "oprofile",
        [SOURCE_USER] = "user",
    };

    return names[source];
}
