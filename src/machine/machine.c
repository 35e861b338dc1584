#include "machine/machine.h"

#include "machine/identity.h"

static void read_pmus(struct machine *machine)
{
    struct strlist names = {0};
    reader_list(machine->reader, PMU_FOLDER, &names);
    vec_each(name, &names) {
        const struct pmu *previous =
            machine->pmus.count ? &machine->pmus.items[machine->pmus.count - 1] : NULL;
        struct pmu pmu;
        if (!pmu_read(&pmu, machine->reader, *name, &machine->topology.present, previous))
            continue;
        if (pmu.class == PMU_CORE && machine->x86.leaf_is_zero) {
            pmu_free(&pmu); /* only a description can disagree with its own CPUID */
            continue;
        }
        if (pmu.class == PMU_CORE) {
            identity_complete_pmu(machine, &pmu);
            machine->core_pmu_count++;
        }
        vec_push(&machine->pmus, pmu);
    }
    strlist_free(&names);
}

struct machine *machine_open(struct reader *reader, const struct kernel *kernel)
{
    struct machine *machine = mem_alloc(sizeof(*machine));
    machine->reader = reader;
    machine->kernel = kernel;
    machine->description = reader_description(reader);
    topology_read(&machine->topology, reader);
    identity_read(machine);
    read_pmus(machine);
    if (!machine->core_pmu_count)
        machine->no_pmu_reason = identity_no_pmu_reason(machine);
    uint64_t watchdog = 0;
    machine->nmi_watchdog = reader_number(reader, NMI_WATCHDOG_FILE, &watchdog) && watchdog;
    permission_probe(&machine->permission, reader, kernel);
    return machine;
}

void machine_close(struct machine *machine)
{
    if (!machine)
        return;
    vec_each(pmu, &machine->pmus)
        pmu_free(pmu);
    vec_free(&machine->pmus);
    permission_free(&machine->permission);
    topology_free(&machine->topology);
    reader_free(machine->reader);
    free(machine->cpu_id);
    free(machine->cpu_name);
    free(machine->no_pmu_reason);
    free(machine);
}

const struct pmu *machine_find_pmu(const struct machine *machine, const char *name)
{
    vec_each(pmu, &machine->pmus) {
        if (strcmp(pmu->name, name) == 0)
            return pmu;
    }
    return NULL;
}

const struct pmu *machine_core_pmu(const struct machine *machine, size_t index)
{
    vec_each(pmu, &machine->pmus) {
        if (pmu->class == PMU_CORE && index-- == 0)
            return pmu;
    }
    return NULL;
}

const struct pmu *machine_core_pmu_of_cpu(const struct machine *machine, int cpu)
{
    vec_each(pmu, &machine->pmus) {
        if (pmu->class == PMU_CORE && cpuset_has(&pmu->cpus, cpu))
            return pmu;
    }
    return NULL;
}
