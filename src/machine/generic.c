#include "machine/generic.h"

#include <errno.h>
#include <inttypes.h>

#include "base/number.h"
#include "base/strbuf.h"

enum generic_answer generic_try(const struct machine *machine, const struct encoding *encoding)
{
    const struct encoding plain = {
        .type = encoding->type,
        .config = encoding->config,
        .exclude_kernel = !machine->permission.kernel_mode,
        .exclude_hv = !machine->permission.kernel_mode,
    };
    const int error = kernel_try_open(machine->kernel, &plain, 0, -1, 0);

    if (error == ENOENT || (error == EINVAL && plain.type == PERF_TYPE_HW_CACHE))
        return GENERIC_LACKING;
    /* Any other failure says nothing of the event, and is explained when it is counted. */
    return error == ENXIO && machine->arch == ARCH_X86 ? GENERIC_HIDDEN : GENERIC_MAPPED;
}

static char *read_lacking(const struct machine *machine, const struct pmu *pmu)
{
    const char *path = PATH_OF(GENERIC_LACKING_FILE, pmu->name);
    return reader_is_live(machine->reader) ? NULL : reader_text(machine->reader, path);
}

char *generic_list_lacking(const struct machine *machine, const struct pmu *pmu)
{
    if (!machine->kernel || !machine->permission.own_tasks)
        return read_lacking(machine, pmu);
    const uint64_t pmu_bits = machine->core_pmu_count > 1 ? pmu_extended_type(pmu) : 0;
    struct strbuf list = {0};
    for (uint32_t cache = 0; cache < PERF_COUNT_HW_CACHE_MAX; cache++)
        for (uint32_t operation = 0; operation < PERF_COUNT_HW_CACHE_OP_MAX; operation++)
            for (uint32_t result = 0; result < PERF_COUNT_HW_CACHE_RESULT_MAX; result++) {
                const uint32_t config = cache | operation << 8 | result << 16;
                const struct encoding encoding = {.type = PERF_TYPE_HW_CACHE,
                                                  .config = pmu_bits | config};
                if (generic_try(machine, &encoding) != GENERIC_MAPPED)
                    strbuf_addf(&list, "%s0x%" PRIx32, list.length ? " " : "", config);
            }
    return strbuf_take(&list);
}

static bool lacks_cache_event(const struct machine *machine, const struct pmu *pmu, uint32_t config)
{
    char *text = read_lacking(machine, pmu);
    AUTO_FREE(strlist) words = {0};
    bool found = false;
    uint64_t listed = 0;
    strlist_split(&words, text, " ");
    vec_each(word, &words)
        found = found || (number_parse(*word, &listed) && listed == config);
    free(text);
    return found;
}

static bool lists_event(const struct machine *machine, const struct pmu *pmu, const char *name)
{
    return reader_exists(machine->reader, PATH_OF(PMU_FOLDER "/%s/events/%s", pmu->name, name));
}

bool generic_files_show_lacking(const struct machine *machine, const struct pmu *pmu, uint32_t type,
                                uint32_t config)
{
    static const char *const names[PERF_COUNT_HW_MAX] = {
        [PERF_COUNT_HW_CPU_CYCLES] = "cpu-cycles",
        [PERF_COUNT_HW_INSTRUCTIONS] = "instructions",
        [PERF_COUNT_HW_CACHE_REFERENCES] = "cache-references",
        [PERF_COUNT_HW_CACHE_MISSES] = "cache-misses",
        [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "branch-instructions",
        [PERF_COUNT_HW_BRANCH_MISSES] = "branch-misses",
        [PERF_COUNT_HW_BUS_CYCLES] = "bus-cycles",
        [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "stalled-cycles-frontend",
        [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "stalled-cycles-backend",
        [PERF_COUNT_HW_REF_CPU_CYCLES] = "ref-cycles",
    };
    if (type == PERF_TYPE_HW_CACHE)
        return lacks_cache_event(machine, pmu, config);
    /* The drivers of x86 and POWER list each hardware event that they map. A description that was
     * written by hand may list none. */
    return (machine->arch == ARCH_X86 || machine->arch == ARCH_POWERPC) &&
           config < COUNT_OF(names) && lists_event(machine, pmu, "instructions") &&
           !lists_event(machine, pmu, names[config]);
}
