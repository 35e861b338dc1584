/* What perf_event_open accepts. */
#include <errno.h>

#include "base/text.h"
#include "fake/model.h"

enum {
    READ_LIMIT_MEMBERS = 1022,
};

static bool is_generic(const struct fake_event *event)
{
    return event->attr.type == PERF_TYPE_HARDWARE || event->attr.type == PERF_TYPE_HW_CACHE;
}

static bool is_intel_core(const struct fake_event *event)
{
    return event->pmu && event->pmu->class == PMU_CORE && model.machine->arch == ARCH_X86 &&
           model.machine->x86.vendor == X86_INTEL && !is_generic(event);
}

static bool is_slots(const struct fake_event *event)
{
    return is_intel_core(event) && event->config == SLOTS_CONFIG;
}

static bool is_topdown(const struct fake_event *event)
{
    return is_intel_core(event) && (event->config & ~UINT64_C(0x700)) == 0x8000;
}

const struct pmu *rules_group_pmu(const struct fake_event *leader)
{
    vec_each(member, &leader->members) {
        if (counters_are_needed((*member)->pmu))
            return (*member)->pmu;
    }
    return NULL;
}

static const struct pmu *pmu_of_type(uint64_t type)
{
    vec_each(pmu, &model.machine->pmus) {
        if (pmu->type == type)
            return pmu;
    }
    return NULL;
}

/* Without a type of its own, a core event goes to the raw type's owner on x86, and on Arm to the
 * first PMU that takes its CPU. */
static const struct pmu *default_core_pmu(int cpu)
{
    const struct pmu *raw = model.machine->arch == ARCH_X86 ? pmu_of_type(PERF_TYPE_RAW) : NULL;
    if (raw)
        return raw;
    const struct pmu *own = cpu < 0 ? NULL : machine_core_pmu_of_cpu(model.machine, cpu);
    return own ? own : machine_core_pmu(model.machine, 0);
}

static int find_pmu(struct fake_event *event)
{
    const uint32_t type = event->attr.type;
    event->config = event->attr.config;
    if (type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT)
        return type == PERF_TYPE_SOFTWARE && event->config >= PERF_COUNT_SW_MAX ? ENOENT : 0;
    if (is_generic(event) && event->config > UINT32_MAX) {
        event->pmu = fake.old_kernel ? NULL : pmu_of_type(event->config >> 32);
        event->config &= UINT32_MAX;
    } else if (is_generic(event) || type == PERF_TYPE_RAW) {
        event->pmu = default_core_pmu(event->cpu);
    } else {
        event->pmu = pmu_of_type(type);
    }
    return event->pmu ? 0 : ENOENT;
}

static void find_rule(struct fake_event *event)
{
    event->rule = (struct fake_rule){.rate = rates_default(event)};
    vec_each(rule, &fake.rules) {
        const bool same_type =
            rule->type == FAKE_ANY || rule->type == event->attr.type ||
            (event->attr.type == PERF_TYPE_RAW && event->pmu && rule->type == event->pmu->type);
        if (same_type && (rule->config == FAKE_ANY || (uint64_t)rule->config == event->config) &&
            (rule->cpu == FAKE_ANY || rule->cpu == event->cpu))
            event->rule = *rule;
    }
}

static int check_rights(const struct fake_event *event)
{
    const bool refused = fake.rights == FAKE_ALLOW_NOTHING ||
                         (fake.rights >= FAKE_ALLOW_TASKS && event->pid < 0) ||
                         (fake.rights == FAKE_ALLOW_USER_MODE && !event->attr.exclude_kernel);
    return refused ? fake.refusal : 0;
}

/* AMD has no precise counters. Where there is IBS, that takes cycles. */
static int check_precise(struct fake_event *event)
{
    event->is_ibs = text_starts_with(event->pmu->name, "ibs_");
    if (!event->attr.precise_ip || event->pmu->class != PMU_CORE || model.machine->arch != ARCH_X86)
        return 0;
    if (model.machine->x86.vendor == X86_INTEL)
        return event->attr.sample_period ? 0 : EINVAL;
    if (event->attr.precise_ip > 2 || !machine_find_pmu(model.machine, "ibs_op"))
        return EOPNOTSUPP;
    event->is_ibs = event->attr.type == PERF_TYPE_HARDWARE && event->config == 0;
    return event->is_ibs ? 0 : ENOENT;
}

static int check_pmu(const struct fake_event *event, unsigned long flags)
{
    const struct perf_event_attr *attr = &event->attr;
    if (event->pmu->class != PMU_CORE || event->is_ibs) {
        const bool excludes = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
                              attr->exclude_guest || attr->exclude_host || attr->exclude_idle;
        const bool follows = event->pid >= 0 || (flags & PERF_FLAG_PID_CGROUP);
        return excludes || (event->pmu->class == PMU_UNCORE && follows) ? EINVAL : 0;
    }
    if (model.machine->arch == ARCH_S390)
        return cpumf_admit(event);
    if (model.machine->core_pmu_count > 1 && event->cpu >= 0 &&
        !cpuset_has(&event->pmu->cpus, event->cpu))
        return ENOENT;
    if (attr->exclude_guest ? fake.refuses_exclude_guest : fake.needs_exclude_guest)
        return attr->exclude_guest ? EINVAL : EOPNOTSUPP;
    return 0;
}

/* What others have pinned is not looked at. Arm's driver also overlooks a disabled leader. */
static bool fits_empty_pmu(const struct fake_event *event, const struct fake_event *leader)
{
    struct fake_claims claims = {0};
    vec_each(entry, &leader->members) {
        const struct fake_event *member = *entry;
        if (counters_are_needed(member->pmu) &&
            (member->enabled || (member == leader && model.machine->arch != ARCH_ARM64)))
            counters_add(&claims, member->claim);
    }
    counters_add(&claims, event->claim);
    return counters_fit(&claims);
}

static int check_group(const struct fake_event *event, const struct fake_event *leader)
{
    if (leader->leader != leader || leader->cpu != event->cpu || leader->pid != event->pid ||
        leader->attr.inherit != event->attr.inherit || event->attr.pinned ||
        leader->attr.use_clockid != event->attr.use_clockid || event->rule.only_alone)
        return EINVAL;
    if (leader->members.count == READ_LIMIT_MEMBERS)
        return E2BIG;
    const struct pmu *pmu = rules_group_pmu(leader);
    if (!counters_are_needed(event->pmu))
        return 0;
    if (pmu && pmu != event->pmu)
        return EINVAL;
    return fits_empty_pmu(event, leader) ? 0 : EINVAL;
}

int rules_admit(struct fake_event *event, const struct fake_event *leader, unsigned long flags)
{
    if (fake.old_kernel && (event->attr.sample_type & PERF_SAMPLE_CGROUP))
        return EINVAL;
    int error = check_rights(event);
    if (error)
        return error;
    if (event->cpu < 0 ? event->pid < 0 : !cpuset_has(&model.machine->topology.present, event->cpu))
        return EINVAL;
    error = find_pmu(event);
    if (!error && event->pmu)
        error = check_precise(event);
    if (!error && event->pmu)
        error = check_pmu(event, flags);
    if (error)
        return error;
    find_rule(event);
    if (event->rule.error)
        return event->rule.error;
    if (counters_are_needed(event->pmu)) {
        event->claim = counters_claim(event);
        if (event->claim.choice == 0)
            return EINVAL;
    }
    if (is_topdown(event) && (!leader || !is_slots(leader)))
        return EINVAL;
    if (event->pid < 0 && !cpuset_has(&model.online, event->cpu))
        return ENODEV;
    return leader ? check_group(event, leader) : 0;
}
