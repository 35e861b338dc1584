#include "catalog/load/host/sysfs.h"

#include "base/files/file.h"
#include "base/text.h"
#include "catalog/encode/terms.h"
#include "catalog/load/host/kernel.h"

/* The ranges that the PMU's identification registers cover, and so the kernel's list. */
enum {
    ARM_RANGE_SIZE = 64,
    ARM_SECOND_RANGE = 0x4000
};

static bool in_arm_range(uint64_t code)
{
    return (code & ~(uint64_t)ARM_SECOND_RANGE) < ARM_RANGE_SIZE;
}

static void note_arm_event(struct unit *unit, const char *text)
{
    struct terms terms = {0};
    struct error ignored;
    const struct term *event =
        terms_parse(&terms, text, &ignored) ? terms_find(&terms, "event") : NULL;

    if (event && in_arm_range(event->value))
        unit->listed[event->value >= ARM_SECOND_RANGE] |= UINT64_C(1)
                                                          << event->value % ARM_RANGE_SIZE;
}

bool sysfs_lacks_arm_event(const struct unit *unit, uint64_t code)
{
    return unit->listed[0] != 0 && in_arm_range(code) &&
           !(unit->listed[code >= ARM_SECOND_RANGE] >> code % ARM_RANGE_SIZE & 1);
}

static void add_event(struct catalog *catalog, const struct pmu *pmu, const struct pmu_alias *alias)
{
    const char *stem = pmu->stem;
    bool is_core = pmu->class == PMU_CORE;
    char *name = is_core ? mem_strdup(alias->name) : mem_printf("%s/%s/", stem, alias->name);
    char *scale = mem_printf("%.17g %s", alias->scale, alias->unit ? alias->unit : "");
    const struct definition definition = {
        .source = SOURCE_KERNEL,
        .name = name,
        .aliases = is_core ? NULL : alias->name,
        .pmu = stem,
        .topic = is_core ? "kernel" : stem,
        .description =
            kernel_description(catalog, PATH_OF("%s/%s", is_core ? "cpu" : stem, alias->name)),
        .scale_unit = text_equal(scale, "1 ") ? NULL : scale,
        .event = {.terms = alias->terms, .per_package = alias->per_package},
    };

    catalog_add(catalog, &definition, ORIGIN_SYSFS)->is_level = alias->snapshot;
    free(name);
    free(scale);
}

static void load_pmu(struct catalog *catalog, const struct pmu *pmu)
{
    /* Apple's cores have numbers of their own. */
    bool lists_common_events = pmu->class == PMU_CORE && text_starts_with(pmu->name, "armv");
    AUTO_FREE(pmu_aliases) aliases = {0};

    pmu_read_aliases(catalog->machine->reader, pmu, &aliases);
    vec_each(alias, &aliases) {
        if (lists_common_events)
            note_arm_event(catalog_unit(catalog, pmu->stem, NULL, false), alias->terms);
        if (pmu->class != PMU_CORE || !catalog->model.foreign)
            add_event(catalog, pmu, alias);
    }
}

/* A server has hundreds of instances, and the first of each unit speaks for the others. */
void sysfs_events_load(struct catalog *catalog)
{
    AUTO_FREE(strlist) seen = {0};

    vec_each(pmu, &catalog->machine->pmus) {
        if (pmu->class != PMU_SOFTWARE && pmu->class != PMU_TRACEPOINT &&
            !strlist_has(&seen, pmu->stem)) {
            strlist_add(&seen, pmu->stem);
            load_pmu(catalog, pmu);
        }
    }
}

bool sysfs_has_event(const struct machine *machine, const struct pmu *pmu, const char *name)
{
    const char *slash = strchr(name, '/');
    const char *alias = slash ? slash + 1 : name;
    return reader_exists(machine->reader, PATH_OF(PMU_FOLDER "/%s/events/%.*s", pmu->name,
                                                  (int)strcspn(alias, "/"), alias));
}
