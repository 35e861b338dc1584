#include "catalog/encode/parsed.h"

#include <stdio.h>

bool plan_has_terms(const struct plan *plan)
{
    return plan->terms && plan->terms->count > 0;
}

bool plan_is_generic(const struct plan *plan)
{
    return plan->record && plan->record->origin == ORIGIN_GENERIC && !plan_has_terms(plan);
}

bool plan_is_kernel_only(const struct plan *plan)
{
    return plan->record ? plan->record->kernel_only : plan->unit->class == PMU_TRACEPOINT;
}

enum state availability_refuse(struct error *why, enum state state, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
    return state;
}
