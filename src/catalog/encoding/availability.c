/* Whether an event can count here, and if not, the cause and the fix. */
#include <stdio.h>

#include "base/text.h"
#include "catalog/encoding/plan.h"

enum state availability_refuse(struct error *why, enum state state, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
    return state;
}

static enum state refuse_foreign(const struct catalog *catalog, const struct plan *plan,
                                 struct error *why)
{
    const struct model *model = &catalog->model;
    const char *title = model->title ? model->title : model->id;

    if (plan->record && plan->record->origin == ORIGIN_LIBPFM)
        return availability_refuse(why, STATE_OTHER_CPU,
                                   "libpfm4 did not detect that PMU on this CPU, where the code "
                                   "would count something else");
    if (plan->record && plan->record->entry.definition.other_cpu)
        return availability_refuse(why, STATE_OTHER_CPU,
                                   "its file does not say which CPU it is for; name the CPU with "
                                   "--model");
    return availability_refuse(why, STATE_OTHER_CPU,
                               "it belongs to %s, not to this machine's CPU; leave out --model to "
                               "see this CPU's own events",
                               title ? title : "another CPU");
}

static const char *driver_of(const char *pmu)
{
    static const struct {
        const char *prefix, *module;
    } drivers[] = {
        {"amd_", "amd-uncore"},
        {"uncore_", "intel-uncore"},
        {"cstate_", "intel-cstate"},
        {"power", "rapl"},
    };

    for (size_t i = 0; i < COUNT_OF(drivers); i++)
        if (text_starts_with(pmu, drivers[i].prefix))
            return drivers[i].module;
    return NULL;
}

static enum state refuse_absent(const struct machine *machine, const struct unit *unit,
                                struct error *why)
{
    const char *driver = driver_of(unit->name);

    if (machine->no_pmu_reason && (unit->class == PMU_CORE || machine->under_hypervisor))
        return availability_refuse(why, STATE_NO_PMU, "%s", machine->no_pmu_reason);
    if (unit->class == PMU_UNCORE && machine->under_hypervisor)
        return availability_refuse(
            why, STATE_NO_PMU, "the hypervisor hides the %s PMU; count it on the host", unit->name);
    if (driver)
        return availability_refuse(why, STATE_NO_PMU,
                                   "the kernel shows no %s PMU; if this CPU has one, load its "
                                   "driver: sudo modprobe %s",
                                   unit->name, driver);
    return availability_refuse(why, STATE_NO_PMU, "the kernel shows no %s PMU on this machine",
                               unit->name);
}

static enum state judge_permission(const struct permission *rights, const struct plan *plan,
                                   struct error *why)
{
    enum pmu_class class = plan->unit->class;
    const char *need = NULL;

    if (rights->cpu_wide)
        return STATE_AVAILABLE;
    if (!rights->own_tasks)
        need = "this user may count nothing";
    else if (class == PMU_UNCORE)
        need = "it counts for a whole unit, and this user may count only their own processes";
    else if (!rights->kernel_mode &&
             (plan_is_kernel_only(plan) || class == PMU_OTHER || plan->modifiers.kernel))
        need = "it needs kernel mode, and this user may count only user mode";
    if (!need)
        return STATE_AVAILABLE;
    return availability_refuse(why, STATE_NO_PERMISSION, "%s (%s); to allow it: %s", need,
                               rights->cause, rights->fix);
}

static enum state judge_tracefs(const struct permission *rights, struct error *why)
{
    if (rights->tracefs == TRACEFS_READABLE)
        return STATE_AVAILABLE;
    return availability_refuse(
        why, rights->tracefs == TRACEFS_FORBIDDEN ? STATE_NO_PERMISSION : STATE_UNSUPPORTED, "%s",
        rights->tracefs_reason);
}

static enum state judge_device(const struct catalog *catalog, const struct plan *plan,
                               const struct encoded *encoded, struct error *why)
{
    const struct unit *unit = plan->unit;

    if (plan->record && plan->record->origin == ORIGIN_TRACEFS)
        return judge_tracefs(&catalog->machine->permission, why);
    if (unit->class == PMU_SOFTWARE || unit->class == PMU_TRACEPOINT)
        return STATE_AVAILABLE;
    if (unit->instances.count == 0)
        return refuse_absent(catalog->machine, unit, why);
    return platform_judge(catalog, plan, encoded, why);
}

enum state availability_judge(const struct catalog *catalog, const struct plan *plan,
                              const struct encoded *encoded, struct error *why)
{
    const char *unusable = plan->record ? plan->record->entry.definition.event.unusable : NULL;

    if (plan->unit->foreign)
        return refuse_foreign(catalog, plan, why);

    enum state state = judge_device(catalog, plan, encoded, why);

    if (state != STATE_AVAILABLE)
        return state;
    if (unusable)
        return availability_refuse(why, STATE_UNSUPPORTED, "%s", unusable);
    if (encoded->state != STATE_AVAILABLE)
        return encoded->state;
    return judge_permission(&catalog->machine->permission, plan, why);
}
