#include "catalog/encode/parsed.h"

#include <stdio.h>

bool parsed_has_terms(const struct parsed_event *parsed)
{
    return parsed->terms && parsed->terms->count > 0;
}

bool parsed_is_generic(const struct parsed_event *parsed)
{
    return parsed->record->origin == ORIGIN_GENERIC && !parsed_has_terms(parsed);
}

bool parsed_is_kernel_only(const struct parsed_event *parsed)
{
    return parsed->record->origin == ORIGIN_RAW ? parsed->unit->class == PMU_TRACEPOINT
                                                : parsed->record->kernel_only;
}

enum state availability_refuse(struct error *why, enum state state, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
    return state;
}
