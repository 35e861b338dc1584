#include "catalog/load/models.h"

#include "base/text.h"
#include "catalog/import/store.h"
#include "catalog/load/builtin.h"
#include "catalog/load/cpu_id.h"
#include "catalog/load/formats.h"

enum {
    X86_MODEL_COUNT = 256,
    SUGGESTION_COUNT = 5,
    SUGGESTION_DISTANCE = 3,
};

static char *copy_unless_empty(const char *text)
{
    return text_is_empty(text) ? NULL : mem_strdup(text);
}

static void take_names(struct model *model, const struct map_row *row)
{
    if (row) {
        model->name = copy_unless_empty(row->name);
        model->title = copy_unless_empty(row->columns[BUILTIN_TITLE_COLUMN]);
    }
}

static bool leads_to(const struct mapfile *map, const char *id, const struct map_row *row)
{
    if (!model_id_matches(row->arch, row->pattern, id))
        return false;
    const struct map_row *first = mapfile_by_id(map, row->arch, id);
    return first && text_equal(first->name, row->name);
}

/* AMD's rows overlap, so the pattern's simplest id may belong to an earlier one. */
static char *search_x86_id(const struct mapfile *map, const struct map_row *row, const char *sample)
{
    struct x86_id parts;
    if (!cpu_id_parse_x86(sample, &parts))
        return NULL;
    for (unsigned step = 0; step < X86_MODEL_COUNT; step++) {
        char *id = mem_printf("%s-%u-%X-%X", parts.vendor, parts.family,
                              (parts.model + step) % X86_MODEL_COUNT, parts.stepping);
        if (leads_to(map, id, row))
            return id;
        free(id);
    }
    return NULL;
}

static char *make_up_id(const struct mapfile *map, const struct map_row *row)
{
    char *sample = pattern_sample(row->pattern);
    char *id = NULL;
    if (row->arch == ARCH_X86)
        id = search_x86_id(map, row, sample);
    else if (leads_to(map, sample, row))
        id = mem_strdup(sample);
    free(sample);
    return id;
}

static struct model model_of_builtin(const struct map_row *row)
{
    struct model model = {.arch = row->arch,
                          .id = copy_unless_empty(row->columns[BUILTIN_EXAMPLE_COLUMN])};
    take_names(&model, row);
    return model;
}

/* It is given an id, so that it finds its built-in tables and its part of the other catalogs. */
static struct model model_of_vendor(const struct mapfile *builtin, const struct mapfile *map,
                                    const struct map_row *row)
{
    struct model model = {.arch = row->arch, .name = mem_strdup(row->name)};
    vec_each(known, builtin) {
        const char *example = known->columns[BUILTIN_EXAMPLE_COLUMN];
        if (known->arch == row->arch && *example && leads_to(map, example, row)) {
            model.id = mem_strdup(example);
            break;
        }
    }
    if (!model.id)
        model.id = make_up_id(map, row);
    model.title = mem_strdup(row->name);
    return model;
}

static void find_vendor_trees(struct trees *trees, const struct strlist *paths)
{
    AUTO_FREE(strlist) imported = {0};
    store_list(&imported);
    for (size_t i = 0; paths && i < paths->count; i++)
        trees_find(trees, paths->items[i]);
    vec_each(path, &imported)
        trees_find(trees, *path);
    vec_each(tree, trees)
        tree_read_map(tree, NULL);
}

static bool is_listed(const struct known_models *models, const char *name)
{
    return vec_any(known, models, text_equal_any_case(known->model.name, name));
}

void models_list(struct known_models *models, const struct strlist *paths)
{
    AUTO_FREE(mapfile) builtin = {0};
    builtin_read_maps(&builtin);
    vec_each(row, &builtin) {
        if (*row->name && !is_listed(models, row->name))
            vec_push(models, (struct known_model){model_of_builtin(row), SOURCE_BUILTIN});
    }
    AUTO_FREE(trees) trees = {0};
    find_vendor_trees(&trees, paths);
    vec_each(tree, &trees) {
        vec_each(row, &tree->map) {
            if (*row->name && tree_holds(tree, row) && !is_listed(models, row->name))
                vec_push(models, (struct known_model){model_of_vendor(&builtin, &tree->map, row),
                                                      tree->format});
        }
    }
}

void models_free(struct known_models *models)
{
    vec_each(known, models)
        model_free(&known->model);
    vec_free(models);
}

static bool unknown_model(const char *name, const struct strlist *paths, struct error *err)
{
    struct known_models models = {0};
    AUTO_FREE(strlist) nearest = {0};
    models_list(&models, paths);
    /* A name of which more than half must change is another name, not a slip. */
    size_t farthest = (strlen(name) + 1) / 2;
    if (farthest > SUGGESTION_DISTANCE)
        farthest = SUGGESTION_DISTANCE;
    for (size_t distance = 1; distance <= farthest && !nearest.count; distance++) {
        vec_each(known, &models) {
            const char *other = known->model.name;
            if (nearest.count < SUGGESTION_COUNT &&
                (text_distance(name, file_base_name(other), distance) <= distance ||
                 strcasestr(other, name)))
                strlist_add(&nearest, other);
        }
    }
    char *list = strlist_join(&nearest, ", ");
    error_usage(err,
                "unknown model \"%.100s\"%s%s; give a CPU id such as GenuineIntel-6-5E-3, or "
                "a name from: pmtop catalog models%s",
                name, *list ? "; nearest: " : "", list,
                *list ? "" : " (an imported catalog adds its models)");
    free(list);
    models_free(&models);
    return false;
}

static void find_by_id(struct model *model, enum arch arch, const char *id)
{
    AUTO_FREE(mapfile) map = {0};
    *model = (struct model){.arch = arch, .id = copy_unless_empty(id)};
    builtin_read_map(&map, arch);
    take_names(model, mapfile_by_id(&map, arch, id));
}

/* A name that covers the machine's own CPU means that CPU, with its exact id. */
static void note_whose_cpu(struct model *model, const struct machine *machine, const char *name,
                           const struct mapfile *map, const struct map_row *row)
{
    const struct map_row *own = mapfile_by_id(map, machine->arch, machine->cpu_id);
    model->foreign = !own || own->arch != row->arch || !text_equal(own->name, row->name);
    if (model->foreign) {
        model->asked = mem_strdup(name);
    } else {
        free(model->id);
        model->id = copy_unless_empty(machine->cpu_id);
    }
}

static bool find_by_name(struct model *model, const struct machine *machine, const char *name,
                         const struct strlist *paths)
{
    AUTO_FREE(mapfile) builtin = {0};
    AUTO_FREE(trees) trees = {0};
    builtin_read_maps(&builtin);
    const struct mapfile *map = &builtin;
    const struct map_row *row = mapfile_by_name(map, name);
    if (!row)
        find_vendor_trees(&trees, paths);
    for (size_t i = 0; i < trees.count && !row; i++) {
        map = &trees.items[i].map;
        row = mapfile_by_name(map, name);
    }
    if (row) {
        *model = map == &builtin ? model_of_builtin(row) : model_of_vendor(&builtin, map, row);
        note_whose_cpu(model, machine, name, map, row);
    }
    return row != NULL;
}

static bool is_own_id(const struct machine *machine, enum arch arch, const char *id)
{
    if (arch != machine->arch)
        return false;
    for (size_t i = 0; arch == ARCH_ARM64 && i < machine->core_pmu_count; i++) {
        if (model_id_matches(arch, id, machine_core_pmu(machine, i)->cpu_id))
            return true;
    }
    return text_equal(id, machine->cpu_id) || model_id_matches(arch, id, machine->cpu_id);
}

bool model_find(struct model *model, const struct machine *machine, const char *id_or_name,
                const struct strlist *paths, struct error *err)
{
    *model = (struct model){0};
    if (!id_or_name) {
        find_by_id(model, machine->arch, machine->cpu_id);
        return true;
    }
    char *id = cpu_id_normalize(id_or_name);
    if (id) {
        enum arch arch = cpu_id_arch(id);
        bool own = is_own_id(machine, arch, id);
        find_by_id(model, arch, own ? machine->cpu_id : id);
        model->foreign = !own;
        free(id);
    } else if (!find_by_name(model, machine, id_or_name, paths)) {
        return unknown_model(id_or_name, paths, err);
    }
    model->chosen = true;
    return true;
}
