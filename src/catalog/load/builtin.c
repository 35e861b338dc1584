#include "catalog/load/builtin.h"

#include <ctype.h>

#include "base/files/embedded.h"
#include "base/text.h"
#include "catalog/load/linux/pmu_events.h"

void builtin_read_map(struct mapfile *map, enum arch arch)
{
    const char *path = arena_printf(&map->arena, "events/%s/mapfile.csv", arch_name(arch));
    const char *text = embedded_text(path);
    size_t first = map->count;
    if (text)
        mapfile_parse(map, arch, text, path, NULL);
    for (size_t i = first; i < map->count; i++) {
        struct map_row *row = &map->items[i];
        char *example = arena_strdup(&map->arena, row->columns[BUILTIN_EXAMPLE_COLUMN]);
        for (char *mark = example; (mark = strchr(mark, ';'));)
            *mark = ',';
        row->columns[BUILTIN_EXAMPLE_COLUMN] = example;
        row->name = row->columns[BUILTIN_NAME_COLUMN];
        row->alias = "";
    }
}

void builtin_read_maps(struct mapfile *map)
{
    for (enum arch arch = ARCH_X86; arch <= ARCH_ALPHA; arch++)
        builtin_read_map(map, arch);
}

struct s390_versions {
    unsigned long first, second;
};

/* From an id such as "IBM,2964,702,N96,3.4,002f". */
static bool versions_of_id(const char *id, struct s390_versions *versions)
{
    const char *dot = id ? strrchr(id, '.') : NULL;
    if (!dot || dot == id || !isdigit((unsigned char)dot[-1]))
        return false;
    versions->first = (unsigned long)(dot[-1] - '0');
    versions->second = strtoul(dot + 1, NULL, 10);
    return true;
}

static void add_s390_tables(const struct table_load *load, const struct map_row *row,
                            struct strlist *chain)
{
    const struct s390_cpumf *cpumf = &load->machine->s390;
    struct s390_versions versions = {3, 6};
    if (!load->model->foreign && cpumf->has_counters)
        versions = (struct s390_versions){cpumf->first_version, cpumf->second_version};
    else if (!versions_of_id(load->model->id, &versions) && row)
        versions_of_id(row->columns[BUILTIN_EXAMPLE_COLUMN], &versions);

    strlist_add(chain, versions.first == 1 ? "first-version-1" : "first-version-3");
    strlist_add(chain, "crypto");
    if (versions.second >= 6)
        strlist_add(chain, "crypto-ecc");
    if (versions.second > 3)
        strlist_add(chain, "mt-diagnostic");
    strlist_add(chain, "sampling");
    strlist_add(chain, "metrics");
}

/* From the last table to the first, because the sink keeps the first definition of a name. */
static void load_chain(struct pmu_events_loader *tables, struct map_choice choice)
{
    const struct table_load *load = tables->sink->load;
    AUTO_FREE(strlist) chain = {0};
    if (load->model->arch == ARCH_S390)
        add_s390_tables(load, choice.row, &chain);
    if (choice.row)
        strlist_split(&chain, choice.row->target, "+");
    for (size_t i = chain.count; i-- > 0;) {
        char *unit = strchr(chain.items[i], '@');
        if (unit)
            *unit++ = '\0';
        pmu_events_load_folder(tables, PATH_OF("%s/%s", tables->root, chain.items[i]),
                               unit ? unit : choice.pmu);
    }
}

/* An event that a core lacks would open, and read 0. */
static bool mark_unlisted(const void *context, struct definition *definition)
{
    const struct strlist *listed = context;
    if (definition->kind == KIND_EVENT && listed->count &&
        !strlist_has_any_case(listed, definition->name))
        definition->event.unusable = "this core does not implement it";
    return true;
}

/* An Arm core that no row names has the events that the kernel lists for it. */
static void load_for_unnamed_core(struct pmu_events_loader *tables, struct map_choice choice,
                                  const struct pmu *pmu)
{
    /* Apple's counters are not the architecture's, and take other codes. */
    if (text_starts_with(pmu->name, "apple_"))
        return;
    struct sink *sink = tables->sink;
    AUTO_FREE(strlist) listed = {0};
    reader_list(sink->load->machine->reader, PATH_OF(PMU_FOLDER "/%s/events", pmu->name), &listed);
    sink->filter = (struct sink_filter){mark_unlisted, &listed};
    load_chain(tables, choice);
    sink->filter = (struct sink_filter){0};
}

static void load_choice(struct pmu_events_loader *tables, struct map_choice choice)
{
    const struct table_load *load = tables->sink->load;
    const struct machine *machine = load->machine;
    if (load->model->arch == ARCH_ARM64 && !load->model->foreign && machine->core_pmu_count &&
        choice.row && text_equal(choice.row->pattern, "*"))
        load_for_unnamed_core(tables, choice,
                              choice.pmu ? machine_find_pmu(machine, choice.pmu)
                                         : machine_core_pmu(machine, 0));
    else
        load_chain(tables, choice);
}

/* A detected model has its name from this map, and compiling the other patterns again would add a
 * tenth to pmtop's start. The clusters of an Arm CPU may each need another row. */
static void keep_rows_of(struct mapfile *map, const struct model *model)
{
    if (model->chosen || !model->name || model->arch == ARCH_ARM64)
        return;
    for (size_t i = map->count; i-- > 0;) {
        if (!text_equal(map->items[i].name, model->name))
            vec_remove(map, i);
    }
}

void builtin_load(const struct table_load *load)
{
    AUTO_FREE(mapfile) map = {0};
    struct map_choices choices = {0};
    builtin_read_map(&map, load->model->arch);
    keep_rows_of(&map, load->model);
    mapfile_choose(&map, load, &choices);
    if (choices.count == 0)
        vec_add(&choices);

    struct sink sink;
    sink_open(&sink, load);
    struct pmu_events_loader tables = {
        .sink = &sink,
        .source = SOURCE_BUILTIN,
        .root = arena_printf(&map.arena, "events/%s", arch_name(load->model->arch)),
    };
    vec_each(choice, &choices)
        load_choice(&tables, *choice);
    if (sink.count && load->used) {
        const struct map_row *row = choices.items[0].row;
        const char *title = row ? row->columns[BUILTIN_TITLE_COLUMN] : "";
        strlist_addf(load->used, "built-in tables for %s",
                     *title ? title : arch_name(load->model->arch));
    }
    /* A sink drops a name that it has seen, and the merge wants the common metrics' thresholds. */
    sink_close(&sink);
    sink_open(&sink, load);
    pmu_events_load_folder(&tables, PMU_EVENTS_COMMON, NULL);

    pmu_events_close(&tables);
    sink_close(&sink);
    vec_free(&choices);
}
