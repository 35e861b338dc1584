#include "count/failure.h"

#include <errno.h>

#include "base/text.h"
#include "count/event_class.h"

const struct failure *failures_keep(struct failures *failures, enum state state, const char *reason)
{
    vec_each(known, failures) {
        if ((*known)->state == state && text_equal((*known)->reason, reason))
            return *known;
    }
    const size_t size = strlen(reason) + 1;
    struct failure *failure = mem_alloc(sizeof *failure + size);
    failure->state = state;
    failure->reason = memcpy(failure + 1, reason, size);
    vec_push(failures, failure);
    return failure;
}

void failures_free(struct failures *failures)
{
    vec_each(failure, failures)
        free(*failure);
    vec_free(failures);
}

static enum state say(struct error *reason, enum state state, const char *text)
{
    error_set(reason, "%s", text);
    return state;
}

static enum state need_rights(const struct scope *scope, const char *what, struct error *reason)
{
    const struct permission *permission = &scope->machine->permission;
    if (permission->cause && permission->fix)
        error_set(reason, "%s (%s); to allow it: %s", what, permission->cause, permission->fix);
    else
        error_set(reason, "%s; run pmtop as root", what);
    return STATE_NO_PERMISSION;
}

static bool cannot_leave_out_kernel(const struct scope *scope, const struct event *event)
{
    if (event->class == PMU_CORE)
        return scope->machine->arch == ARCH_S390 &&
               !codes_is_generic(&event->parts.items[0].encoding);
    return event->class == PMU_OTHER;
}

enum state failure_foresee(const struct scope *scope, const struct event *event,
                           struct error *reason)
{
    if (event->parts.count == 0)
        return say(reason, STATE_UNSUPPORTED, "it has no encoding for this machine");
    if (event_tool(event) == TOOL_DURATION_TIME)
        return STATE_AVAILABLE;
    if (event_tool(event) && !scope->whole_cpus &&
        (scope->by_cpu || scope->split || scope->only_named_threads ||
         scope->aggr_ids.items[0].kind != AGGR_ANYWHERE))
        return say(reason, STATE_UNSUPPORTED,
                   "it is known only for whole CPUs, and for a COMMAND or -p that is not split by "
                   "CPU; use task-clock");
    if (event->class == PMU_UNCORE && !scope->whole_cpus) {
        if (!scope->machine->permission.cpu_wide)
            return need_rights(scope, "it counts for a whole unit, which you may not", reason);
        if (!scope->on_threads || !cpuset_equal(&scope->cpus, &scope->machine->topology.present))
            return say(reason, STATE_UNSUPPORTED,
                       "it counts for a whole unit, and cannot be limited to a cgroup, or to a "
                       "process on some CPUs; use -a");
    }
    if (scope->user_mode_only) {
        if (event->kernel_only || event->mode == MODE_KERNEL)
            return need_rights(scope, "it happens in kernel mode, which you may not count", reason);
        if (cannot_leave_out_kernel(scope, event))
            return need_rights(scope, "it cannot leave out kernel mode, which you may not count",
                               reason);
    }
    if (event->kernel_only && event->mode == MODE_USER)
        return say(reason, STATE_UNSUPPORTED,
                   "it happens in kernel mode only, so it would always read 0; leave out :u or "
                   "--all-user");
    return STATE_AVAILABLE;
}

static enum state explain_refusal(const struct scope *scope, const struct refused_open *open,
                                  struct error *reason)
{
    if (open->error == EPERM)
        return say(reason, STATE_NO_PERMISSION,
                   "the kernel does not permit this event (EPERM): it needs CAP_SYS_ADMIN, or a "
                   "seccomp filter blocks it; run pmtop as root, outside any container");
    if (!scope->machine->permission.cpu_wide)
        return need_rights(scope, "the kernel refused access to this event or process", reason);
    return say(reason, STATE_NO_PERMISSION,
               "the kernel refused access (EACCES): the event needs CAP_SYS_ADMIN, or a security "
               "module such as SELinux forbids it; run pmtop as root, or see the audit log");
}

static enum state explain_absence(const struct scope *scope, const struct refused_open *open,
                                  struct error *reason)
{
    const struct machine *machine = scope->machine;
    if (open->event->class != PMU_CORE)
        return say(reason, STATE_UNSUPPORTED,
                   "this kernel does not know the event (ENOENT); a newer one may");
    if (machine->core_pmu_count == 0)
        return say(reason, STATE_NO_PMU,
                   machine->no_pmu_reason ? machine->no_pmu_reason : "there is no hardware PMU");
    if (machine->arch == ARCH_S390 && (!codes_is_generic(open->encoding) ||
                                       (open->encoding->type == PERF_TYPE_HARDWARE &&
                                        open->encoding->config <= PERF_COUNT_HW_INSTRUCTIONS)))
        return say(reason, STATE_NOT_AUTHORIZED,
                   "this partition is not authorized for the event's counter set; enable the set "
                   "in the partition's activation profile on the HMC");
    return say(reason, STATE_UNSUPPORTED,
               "the kernel has no such event for this CPU model (ENOENT); look for the model's own "
               "event with pmtop list");
}

static enum state explain_rejection(const struct scope *scope, const struct refused_open *open,
                                    struct error *reason)
{
    const char *name = open->error == EINVAL ? "EINVAL" : "EOPNOTSUPP";
    const struct machine *machine = scope->machine;
    if (machine->under_hypervisor && event_is_slots_or_topdown(machine, open->event))
        error_set(reason,
                  "the hypervisor does not pass on the slots counter that top-down events need "
                  "(%s); count them on the host",
                  name);
    else if (open->event->mode != MODE_ALL)
        error_set(reason,
                  "the PMU rejects the event (%s), perhaps because it cannot tell user mode from "
                  "kernel mode; try it without :u or :k",
                  name);
    else if (open->error == EOPNOTSUPP && scope->machine->arch == ARCH_S390)
        error_set(reason,
                  "this machine's counter facility lacks the counter (%s): it is too new, "
                  "or needs multithreading; see pmtop cpumf",
                  name);
    else if (open->event->class == PMU_TRACEPOINT)
        error_set(reason, "the kernel has no such tracepoint (%s); load its module again", name);
    else
        error_set(reason, "the PMU rejects the event's encoding (%s); check it with pmtop describe",
                  name);
    return STATE_UNSUPPORTED;
}

static enum state explain_limit(const struct descriptors *descriptors, struct error *reason)
{
    size_t needed = descriptors->wanted + descriptors->spare;
    if (needed <= descriptors->limit)
        needed += descriptors->limit;
    error_set(reason,
              "%zu file descriptors are needed and the hard limit is %zu; raise it (as root: "
              "ulimit -n %zu), or count fewer events, CPUs or threads",
              needed, descriptors->limit, needed);
    return STATE_NOT_COUNTED;
}

static const struct {
    int error;
    struct failure failure;
} plain_causes[] = {
    {ENODEV,
     {STATE_UNSUPPORTED, "the PMU has gone or lacks this feature (ENODEV); check that its "
                         "kernel module is loaded"}},
    {ESRCH, {STATE_NOT_COUNTED, "the process ended before the counter could be opened"}},
    {E2BIG,
     {STATE_UNSUPPORTED, "the event sets a field that this kernel does not know (E2BIG); "
                         "it needs a newer kernel"}},
    {EBADF,
     {STATE_NOT_COUNTED, "the cgroup has been removed, or the event's group has (EBADF); "
                         "start pmtop again"}},
    {ENFILE, {STATE_NOT_COUNTED, "the system has run out of open files; raise fs.file-max"}},
    {EBUSY,
     {STATE_NOT_COUNTED, "another program or the firmware has reserved the counters "
                         "(EBUSY); stop the other profiler"}},
    {ENOSPC,
     {STATE_NOT_COUNTED, "no register is free for it (ENOSPC); watch fewer events of this "
                         "kind, or stop the debugger that holds them"}},
    {ENODATA,
     {STATE_UNSUPPORTED, "it works only when sampled beside a companion event (ENODATA); "
                         "use perf mem"}},
    {ENOMEM, {STATE_NOT_COUNTED, "the kernel is out of memory (ENOMEM); count fewer events"}},
    {ENOSYS,
     {STATE_NO_PERMISSION, "perf_event_open is missing (ENOSYS): a seccomp filter blocks "
                           "it, or the kernel was built without CONFIG_PERF_EVENTS"}},
};

enum state failure_explain(const struct scope *scope, const struct refused_open *open,
                           struct error *reason)
{
    if (open->error == EBADMSG && open->event->filter) {
        error_set(reason,
                  "the kernel refuses the filter '%.200s'; write it as FIELD == VALUE, with the "
                  "fields that 'pmtop describe %.200s' lists",
                  open->event->filter, open->event->name);
        return STATE_UNSUPPORTED;
    }
    if (open->encoding->type == PERF_TYPE_BREAKPOINT && open->error == ENOSPC)
        return say(reason, STATE_NOT_COUNTED,
                   "the CPU has no debug register left; watch fewer addresses");
    if (open->encoding->type == PERF_TYPE_BREAKPOINT && open->error != EACCES &&
        open->error != EPERM && open->error != EMFILE)
        return say(reason, STATE_UNSUPPORTED,
                   "the CPU has no such breakpoint; the address must be a multiple of the length, "
                   "and x86 cannot watch reads alone, so use :rw");
    if (open->error == EACCES || open->error == EPERM)
        return explain_refusal(scope, open, reason);
    if (open->error == ENOENT)
        return explain_absence(scope, open, reason);
    if (open->error == EINVAL || open->error == EOPNOTSUPP)
        return explain_rejection(scope, open, reason);
    if (open->error == ENXIO && scope->machine->arch == ARCH_X86 && open->event->class == PMU_CORE)
        return say(reason, STATE_UNSUPPORTED,
                   "the hypervisor hides the offcore response or front-end register that the "
                   "event needs (ENXIO); count it on the host");
    if (open->error == EMFILE)
        return explain_limit(open->descriptors, reason);
    for (size_t i = 0; i < COUNT_OF(plain_causes); i++) {
        if (plain_causes[i].error == open->error)
            return say(reason, plain_causes[i].failure.state, plain_causes[i].failure.reason);
    }
    error_set(reason, "perf_event_open failed: %s; see dmesg", strerror(open->error));
    return STATE_NOT_COUNTED;
}
