#include "catalog/encode/availability.h"

#include "base/text.h"
#include "catalog/encode/platform.h"
#include "catalog/load/host/tracepoints.h"
#include "event/cpu_account.h"

static enum state refuse_foreign(const struct catalog *catalog, const struct parsed_event *parsed,
                                 struct error *why)
{
    const struct model *model = &catalog->model;
    const char *title = model->title ? model->title : model->id;

    if (parsed->record->origin == ORIGIN_LIBPFM)
        return availability_refuse(why, STATE_OTHER_CPU,
                                   "libpfm4 did not detect that PMU on this CPU, where the code "
                                   "would count something else");
    if (parsed->record->entry.definition.other_cpu)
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

static enum state judge_permission(const struct permission *rights,
                                   const struct parsed_event *parsed, struct error *why)
{
    enum pmu_class class = parsed->unit->class;
    const char *need = NULL;

    if (rights->cpu_wide)
        return STATE_AVAILABLE;
    if (!rights->own_tasks)
        need = "this user may count nothing";
    else if (class == PMU_UNCORE)
        need = "it counts for a whole unit, and this user may count only their own processes";
    else if (!rights->kernel_mode &&
             (parsed_is_kernel_only(parsed) || class == PMU_OTHER || parsed->modifiers.kernel))
        need = "it needs kernel mode, and this user may count only user mode";
    if (!need)
        return STATE_AVAILABLE;
    return availability_refuse(why, STATE_NO_PERMISSION, "%s (%s); to allow it: %s", need,
                               rights->cause, rights->fix);
}

static bool is_clock(const struct encoding *encoding)
{
    return encoding->type == PERF_TYPE_SOFTWARE && (encoding->config == PERF_COUNT_SW_CPU_CLOCK ||
                                                    encoding->config == PERF_COUNT_SW_TASK_CLOCK);
}

static bool is_uprobe(const struct record *record)
{
    return record->origin == ORIGIN_TRACEFS && !record->kernel_only &&
           !tracepoint_is_syscall(record->entry.definition.name);
}

/* The kernel takes any modifier for most events, and then counts as if it were not there. NULL
 * where it heeds them all. */
static const char *unheeded_modifier(enum arch arch, const struct parsed_event *parsed,
                                     const struct encoding *encoding)
{
    const enum pmu_class class = parsed->unit->class;
    const bool is_core = class == PMU_CORE;
    const bool excludes_mode = encoding->exclude_user || encoding->exclude_kernel;

    if (encoding->exclude_idle && !(is_core && arch == ARCH_POWERPC))
        return "the kernel cannot leave idle time out of this count; leave out :I";
    if (encoding->exclude_host && (!is_core || arch == ARCH_S390 || arch == ARCH_POWERPC))
        return "the kernel cannot count this event for guests alone; leave out :G";
    if (encoding->exclude_guest &&
        (is_clock(encoding) || class == PMU_UNCORE || (is_core && arch == ARCH_S390)))
        return "the kernel cannot leave guests out of this count; leave out :H";
    if (excludes_mode && class == PMU_UNCORE)
        return "it counts for a whole unit, which cannot tell modes apart; leave out the modifier";
    if (encoding->exclude_user && encoding->exclude_kernel && (!is_core || arch == ARCH_X86))
        return "this event has no hypervisor mode; leave out :h";
    if (encoding->exclude_user && is_uprobe(parsed->record))
        return "a uprobe fires in user mode only; leave out :k";
    return NULL;
}

static enum state judge_tracefs(const struct permission *rights, struct error *why)
{
    if (rights->tracefs == TRACEFS_READABLE)
        return STATE_AVAILABLE;
    return availability_refuse(
        why, rights->tracefs == TRACEFS_FORBIDDEN ? STATE_NO_PERMISSION : STATE_UNSUPPORTED, "%s",
        rights->tracefs_reason);
}

static enum state judge_device(const struct catalog *catalog, const struct parsed_event *parsed,
                               const struct encoded *encoded, struct error *why)
{
    const struct unit *unit = parsed->unit;

    if (parsed->record->origin == ORIGIN_TRACEFS)
        return judge_tracefs(&catalog->machine->permission, why);
    if (unit->class == PMU_SOFTWARE || unit->class == PMU_TRACEPOINT)
        return STATE_AVAILABLE;
    if (unit->instances.count == 0)
        return refuse_absent(catalog->machine, unit, why);
    return platform_judge(catalog, parsed, encoded, why);
}

static enum state judge_account(const struct encoding *encoding, struct error *why)
{
    if (encoding->exclude_user || encoding->exclude_kernel || encoding->exclude_guest ||
        encoding->exclude_host || encoding->exclude_idle)
        return availability_refuse(why, STATE_UNSUPPORTED,
                                   "the kernel's accounts take no modifier; leave it out");
    return STATE_AVAILABLE;
}

enum state availability_judge(const struct catalog *catalog, const struct parsed_event *parsed,
                              const struct encoded *encoded, struct error *why)
{
    const char *unusable = parsed->record->entry.definition.event.unusable;

    if (parsed->unit->foreign)
        return refuse_foreign(catalog, parsed, why);
    if (cpu_account_named(parsed->record->entry.definition.name) != CPU_ACCOUNT_NONE)
        return judge_account(&encoded->encoding, why);

    enum state state = judge_device(catalog, parsed, encoded, why);

    if (state != STATE_AVAILABLE)
        return state;
    if (unusable)
        return availability_refuse(why, STATE_UNSUPPORTED, "%s", unusable);
    if (encoded->state != STATE_AVAILABLE)
        return encoded->state;

    const char *unheeded = unheeded_modifier(catalog->machine->arch, parsed, &encoded->encoding);

    if (unheeded)
        return availability_refuse(why, STATE_UNSUPPORTED, "%s", unheeded);
    return judge_permission(&catalog->machine->permission, parsed, why);
}
