#include "count/scope.h"

static bool refuse(const struct machine *machine, const char *what, struct error *err)
{
    const struct permission *permission = &machine->permission;
    if (!permission->cause || !permission->fix)
        return error_set(err, "you may not count %s; run pmtop as root", what);
    return error_set(err, "you may not count %s (%s); to allow it: %s", what, permission->cause,
                     permission->fix);
}

static bool choose_cpus(struct scope *scope, const struct target *target, struct error *err)
{
    const struct cpuset *present = &scope->machine->topology.present;
    struct cpuset absent = target->cpus;
    cpuset_subtract(&absent, present);
    if (cpuset_count(&absent) > 0) {
        AUTO_FREE(strbuf) wrong = {0};
        AUTO_FREE(strbuf) right = {0};
        cpuset_format(&absent, &wrong);
        cpuset_format(present, &right);
        error_usage(err, "there is no CPU %s; this machine has CPUs %s", strbuf_text(&wrong),
                    strbuf_text(&right));
        return false;
    }
    const bool chosen = cpuset_count(&target->cpus) > 0;
    scope->cpus = chosen ? target->cpus : *present;
    return true;
}

static bool init(struct scope *scope, const struct target *target, struct error *err)
{
    return choose_cpus(scope, target, err) &&
           (scope->machine->kernel ||
            error_usage(err, "a described machine cannot count; leave out --machine"));
}

void scope_list_cpu_ids(const struct scope *scope, struct aggr_ids *ids)
{
    vec_each(cpu, &scope->machine->topology.places) {
        if (cpuset_has(&scope->cpus, cpu->cpu))
            vec_push(ids,
                     (struct aggr_id){AGGR_CPU, cpu->cpu, cpu->socket, cpu->core, cpu->node, ""});
    }
}

bool scope_init_on_cpus(struct scope *scope, const struct target *target, const char *what,
                        struct error *err)
{
    if (!init(scope, target, err))
        return false;
    scope->by_cpu = true;
    scope_list_cpu_ids(scope, &scope->aggr_ids);
    return scope->machine->permission.cpu_wide || target->accounts_only ||
           refuse(scope->machine, what, err);
}

bool scope_init_on_threads(struct scope *scope, const struct target *target, bool by_cpu,
                           struct error *err)
{
    if (!init(scope, target, err))
        return false;
    scope->on_threads = true;
    scope->user_mode_only = !scope->machine->permission.kernel_mode;
    scope->split = by_cpu || cpuset_count(&target->cpus) > 0;
    scope->by_cpu = by_cpu;
    if (by_cpu)
        scope_list_cpu_ids(scope, &scope->aggr_ids);
    return scope->machine->permission.own_tasks || refuse(scope->machine, "any process", err);
}

void scope_add_aggr_ids(struct scope *scope, enum aggr_kind kind, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vec_push(&scope->aggr_ids,
                 (struct aggr_id){.kind = kind, .socket = -1, .core = -1, .node = -1});
}

static int compare_cpu_to_aggr(const void *cpu, const void *aggr)
{
    return *(const int *)cpu - ((const struct aggr_id *)aggr)->id;
}

bool scope_aggr_of_cpu(const struct scope *scope, int cpu, size_t *aggr)
{
    *aggr = 0;
    if (!scope->by_cpu)
        return cpuset_has(&scope->cpus, cpu);
    const struct aggr_id *found = bsearch(&cpu, scope->aggr_ids.items, scope->aggr_ids.count,
                                          sizeof *found, compare_cpu_to_aggr);
    if (found)
        *aggr = (size_t)(found - scope->aggr_ids.items);
    return found != NULL;
}

void scope_list_cpus(const struct scope *scope, struct cpu_threads *list)
{
    cpuset_each(cpu, &scope->cpus) {
        struct cpu_thread where = {.tid = -1, .cpu = cpu};
        if (!scope_aggr_of_cpu(scope, cpu, &where.aggr))
            continue;
        vec_push(list, where);
        for (where.aggr = 1; where.aggr < scope->cgroups.count; where.aggr++)
            vec_push(list, where);
    }
}

/* That of a counted CPU in the same socket, and with `per_core` in the same core. */
static bool aggr_near(const struct scope *scope, int cpu, bool per_core, size_t *aggr)
{
    const struct topology *topology = &scope->machine->topology;
    const struct cpu_place *unit = topology_find(topology, cpu);
    vec_each(other, &topology->places) {
        if (unit && other->socket == unit->socket && (!per_core || other->core == unit->core) &&
            scope_aggr_of_cpu(scope, other->cpu, aggr))
            return true;
    }
    return false;
}

void scope_list_units(const struct scope *scope, const struct pmu *pmu, struct cpu_threads *list)
{
    /* Where each core is a unit, the units of CPUs that were not chosen are not wanted. */
    const bool per_core = cpuset_count(&pmu->cpus) >= scope->machine->topology.core_count;
    cpuset_each(cpu, &pmu->cpus) {
        struct cpu_thread where = {.tid = -1, .cpu = cpu};
        if (scope_aggr_of_cpu(scope, cpu, &where.aggr) ||
            aggr_near(scope, cpu, per_core, &where.aggr))
            vec_push(list, where);
    }
}

void scope_list_threads(pid_t process, size_t aggr, struct cpu_threads *list)
{
    struct pids threads = {0};
    proc_threads(process, &threads);
    vec_each(tid, &threads)
        vec_push(list,
                 (struct cpu_thread){.tid = *tid, .cpu = -1, .process = process, .aggr = aggr});
    vec_free(&threads);
}
