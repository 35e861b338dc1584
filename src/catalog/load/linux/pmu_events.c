#include "catalog/load/linux/pmu_events.h"

#include "base/files/embedded.h"
#include "base/text.h"
#include "catalog/load/json/define.h"
#include "catalog/load/tree.h"

static void list_files(const struct pmu_events_loader *tables, const char *folder,
                       struct strlist *paths)
{
    AUTO_FREE(strlist) names = {0};
    int failure = 0;
    if (tables->source == SOURCE_BUILTIN)
        embedded_list(folder, &names);
    else
        failure = file_list(folder, &names);
    if (failure)
        sink_lose(tables->sink, (struct place){folder, 0}, strerror(failure));
    vec_each(name, &names) {
        if (tree_is_table_name(*name))
            strlist_addf(paths, "%s/%s", folder, *name);
    }
}

static bool start_entries(const struct pmu_events_loader *tables, const char *path,
                          const char *text, struct entries *entries)
{
    const char *array = entries_find_array(text, NULL);
    if (array) {
        *entries = entries_start(tables->sink, path, text, array);
        return true;
    }
    sink_lose(tables->sink, (struct place){path, 1},
              "the file is not a JSON array of events and metrics");
    return false;
}

/* A CPU names few of the built-in entries, and parsing them all would slow every start. */
struct pooled {
    const struct fields *fields; /* of a built-in entry, NULL until it is named */
    const char *path, *text, *start;
};

static const struct fields *read_pooled(struct pmu_events_loader *tables,
                                        const struct entries *entries)
{
    struct fields *fields = arena_alloc(&tables->pool_arena, sizeof *fields);
    return fields_read(fields, entries->object, entries->place, tables->sink, &tables->pool_arena)
               ? fields
               : NULL;
}

static void index_file(struct pmu_events_loader *tables, const char *path)
{
    char *text = entries_read_file(tables->sink, path);
    struct entries entries;
    const bool is_array = text && start_entries(tables, path, text, &entries);
    while (is_array && entries_next(&entries)) {
        struct pooled *pooled = arena_alloc(&tables->pool_arena, sizeof *pooled);
        pooled->fields = read_pooled(tables, &entries);
        if (pooled->fields && fields_name(pooled->fields))
            strmap_put(&tables->pool, fields_name(pooled->fields), pooled);
    }
    free(text);
}

/* Built-in entries begin with their name, and no string can hold these bare quotes. */
static void index_builtin_file(struct pmu_events_loader *tables, const char *path)
{
    struct arena *arena = &tables->pool_arena;
    const char *text = embedded_text(path);
    path = arena_strdup(arena, path);
    for (const char *start = text; (start = strchr(start, '{')); start++) {
        if (!text_starts_with(start, "{\"EventName\": \"") &&
            !text_starts_with(start, "{\"MetricName\": \""))
            continue;
        const char *name = strchr(start, ' ') + 2;
        struct pooled *pooled = arena_alloc(arena, sizeof *pooled);
        *pooled = (struct pooled){.path = path, .text = text, .start = start};
        strmap_put(&tables->pool, arena_strndup(arena, name, strcspn(name, "\"")), pooled);
    }
}

static void index_pool(struct pmu_events_loader *tables)
{
    AUTO_FREE(strlist) paths = {0};
    tables->pool_indexed = true;
    tables->pool.any_case = true;
    if (tables->root)
        list_files(tables, tables->root, &paths);
    if (tables->source == SOURCE_BUILTIN)
        list_files(tables, PMU_EVENTS_COMMON, &paths);
    vec_each(path, &paths)
        (tables->source == SOURCE_BUILTIN ? index_builtin_file : index_file)(tables, *path);
}

static const struct fields *find_in_pool(struct pmu_events_loader *tables, const char *name)
{
    if (!tables->pool_indexed)
        index_pool(tables);
    struct pooled *pooled = strmap_get(&tables->pool, name);
    if (pooled && !pooled->fields) {
        /* The character before the entry stands for the array's bracket. */
        struct entries entry =
            entries_start(tables->sink, pooled->path, pooled->text, pooled->start - 1);
        if (entries_next(&entry))
            pooled->fields = read_pooled(tables, &entry);
        json_decref(entry.object);
    }
    return pooled ? pooled->fields : NULL;
}

static void inherit(struct fields *fields, const struct fields *standard, enum source source)
{
    bool coded = standard->text[FIELD_EVENT_CODE] || standard->text[FIELD_CONFIG_CODE];
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        bool imposed = coded && source != SOURCE_BUILTIN && field <= FIELD_LAST_OF_ENCODING;
        if (imposed || !fields->text[field])
            fields->text[field] = standard->text[field];
    }
}

/* False after a warning. */
static bool complete_from_pool(struct pmu_events_loader *tables, struct fields *fields,
                               struct place place)
{
    const char *name = fields->text[FIELD_ARCH_STD_EVENT];
    if (!name)
        return true;
    const struct fields *standard = find_in_pool(tables, name);
    if (!standard) {
        sink_skip(tables->sink, place, name,
                  "no file beside the mapfile defines this ArchStdEvent");
        return false;
    }
    inherit(fields, standard, tables->source);
    return true;
}

/* FreeBSD's files for AMD have no Unit; their names say which PMU counts. */
static const char *pmu_of_topic(const char *topic)
{
    if (text_equal(topic, "l3cache"))
        return "amd_l3";
    return text_equal(topic, "data fabric") ? "amd_df" : NULL;
}

static void load_entry(struct pmu_events_loader *tables, const struct entries *entry,
                       struct entry_origin origin)
{
    struct fields fields;
    origin.place = entry->place;
    if (fields_read(&fields, entry->object, entry->place, tables->sink,
                    sink_scratch(tables->sink)) &&
        complete_from_pool(tables, &fields, entry->place)) {
        if (!origin.pmu && fields.text[FIELD_EVENT_NAME])
            origin.pmu = pmu_of_topic(origin.topic);
        fields_define(&fields, &origin, tables->sink);
    }
}

static char *topic_of(const char *path)
{
    const char *name = file_base_name(path);
    if (text_ends_with(name, "metrics.json") || text_ends_with(name, "_perf.json"))
        return mem_strdup("metrics");
    char *topic = mem_strdup(name);
    if (tree_is_table_name(topic))
        *strrchr(topic, '.') = '\0';
    for (char *dash = topic; (dash = strchr(dash, '-'));)
        *dash = ' ';
    return topic;
}

void pmu_events_load_text(struct pmu_events_loader *tables, const char *path, const char *text,
                          const char *pmu)
{
    struct entries entries;
    if (!start_entries(tables, path, text, &entries))
        return;
    char *topic = topic_of(path);
    struct entry_origin origin = {.source = tables->source, .topic = topic, .pmu = pmu};
    while (entries_next(&entries))
        load_entry(tables, &entries, origin);
    free(topic);
}

void pmu_events_load_folder(struct pmu_events_loader *tables, const char *folder, const char *pmu)
{
    AUTO_FREE(strlist) paths = {0};
    list_files(tables, folder, &paths);
    vec_each(path, &paths) {
        const bool is_builtin = tables->source == SOURCE_BUILTIN;
        char *owned = is_builtin ? NULL : entries_read_file(tables->sink, *path);
        const char *text = is_builtin ? embedded_text(*path) : owned;
        if (text)
            pmu_events_load_text(tables, *path, text, pmu);
        free(owned);
    }
}

void pmu_events_close(struct pmu_events_loader *tables)
{
    strmap_free(&tables->pool);
    arena_free(&tables->pool_arena);
}
