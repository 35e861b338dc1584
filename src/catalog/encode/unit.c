#include "catalog/encode/unit.h"

#include <fnmatch.h>

#include "base/text.h"
#include "catalog/load/cpu_id.h"
#include "event/event.h"

static const char *without_uncore(const char *name)
{
    return text_starts_with(name, "uncore_") ? name + strlen("uncore_") : name;
}

bool unit_name_covers(const char *unit, const char *name)
{
    unit = without_uncore(unit);
    name = without_uncore(name);

    size_t length = strcspn(unit, ",");

    if (strncmp(unit, name, length) != 0)
        return false;
    /* After a comma the next piece may come anywhere: hisi_sccl,l3c takes hisi_sccl3_l3c7. */
    while (unit[length] == ',') {
        unit += length + 1;
        name += length;
        length = strcspn(unit, ",");
        name = memmem(name, strlen(name), unit, length);
        if (!name)
            return false;
    }
    name += length;
    return *name == '\0' || pmu_is_instance_number(name + (*name == '_'));
}

const char *unit_usual_core_name(enum arch arch)
{
    return arch == ARCH_S390 ? "cpum_cf" : "cpu";
}

static bool is_compatible(const char *compat, const struct pmu *pmu)
{
    return !compat || (pmu->identifier && pattern_matches(compat, pmu->identifier));
}

static bool is_instance(const char *name, const struct pmu *pmu)
{
    if (pmu->class != PMU_UNCORE)
        return false;
    if (strpbrk(name, "*?"))
        return fnmatch(without_uncore(name), without_uncore(pmu->name), 0) == 0;
    return unit_name_covers(name, pmu->name);
}

static void find_instances(struct unit *unit, const struct machine *machine)
{
    const struct pmu *exact = machine_find_pmu(machine, unit->name);

    vec_each(pmu, &machine->pmus)
        if ((exact ? pmu == exact : is_instance(unit->name, pmu)) &&
            is_compatible(unit->compat, pmu))
            vec_push(&unit->instances, pmu);
}

static enum pmu_class usual_class(const char *name)
{
    if (text_equal(name, "software"))
        return PMU_SOFTWARE;
    if (text_equal(name, "tracepoint"))
        return PMU_TRACEPOINT;
    if (text_equal(name, "cpu") || text_starts_with(name, "cpu_") || text_equal(name, "cpum_cf") ||
        text_starts_with(name, "armv"))
        return PMU_CORE;
    if (text_equal(name, "msr") || text_starts_with(name, "cpum_") ||
        text_starts_with(name, "pai_"))
        return PMU_OTHER;
    return PMU_UNCORE;
}

uint32_t unit_usual_type(const struct unit *unit)
{
    if (unit->class == PMU_SOFTWARE)
        return PERF_TYPE_SOFTWARE;
    if (unit->class == PMU_TRACEPOINT)
        return PERF_TYPE_TRACEPOINT;
    if (text_equal(unit->name, "cpu") || text_equal(unit->name, "cpu_core"))
        return PERF_TYPE_RAW;
    return TYPE_UNKNOWN;
}

void unit_match(struct unit *unit, const struct machine *machine, const struct model *model)
{
    if (!unit->foreign)
        find_instances(unit, machine);
    if (unit->instances.count > 0) {
        const struct pmu *first = unit->instances.items[0];

        unit->class = first->class;
        unit->layout = (struct term_layout){first->formats.items, first->formats.count};
        if (unit->class == PMU_CORE && machine->core_pmu_count > 1)
            unit->core_type = unit->name;
    } else {
        bool of_model = unit->foreign || !model->foreign;

        unit->class = usual_class(unit->name);
        unit->layout = term_layout_usual(of_model ? model->arch : machine->arch,
                                         of_model ? model->id : machine->cpu_id, unit->name,
                                         unit->class == PMU_CORE);
        if (text_starts_with(unit->name, "cpu_"))
            unit->core_type = unit->name;
    }
}

void unit_free(struct unit *unit)
{
    vec_free(&unit->instances);
}
