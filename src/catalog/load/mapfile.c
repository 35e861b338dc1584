#include "catalog/load/mapfile.h"

#include <ctype.h>

#include "base/text.h"
#include "catalog/load/cpu_id.h"

/* A spreadsheet may have put the cell in quotes. */
static char *next_cell(char **cursor, const char *separator)
{
    char *cell = *cursor + strspn(*cursor, " ");
    char *closing = *cell == '"' ? strchr(cell + 1, '"') : NULL;
    if (closing) {
        cell++;
        *closing = '\0';
    }
    char *end = closing ? closing + 1 : cell;
    end += strcspn(end, separator);
    *cursor = end + (*end != '\0');
    *end = '\0';
    return text_trim(cell);
}

/* A spreadsheet may also have saved with semicolons or tabs. */
static const char *separator_of(const char *line)
{
    if (strchr(line, ','))
        return ",";
    return strchr(line, ';') ? ";" : "\t";
}

static bool leaves_tree(const char *target)
{
    return text_equal(target, "..") || text_starts_with(target, "../") || strstr(target, "/../") ||
           text_ends_with(target, "/..");
}

static const char *parse_row(struct map_row *row, char *line)
{
    const char *separator = separator_of(line);

    for (size_t i = 0; i < MAP_COLUMN_COUNT; i++)
        row->columns[i] = next_cell(&line, separator);
    row->pattern = row->columns[0];
    row->target = row->columns[2] + strspn(row->columns[2], "/");
    row->name = row->target;
    row->alias = file_base_name(row->target);
    if (!*row->pattern || !*row->target)
        return "a row needs a pattern, a version, a folder and a type, in this order";
    return leaves_tree(row->target) ? "the path leads out of the catalog" : NULL;
}

static bool is_header(const struct map_row *row)
{
    for (size_t i = 0; i < MAP_COLUMN_COUNT; i++) {
        if (text_equal_any_case(row->columns[i], "Version") ||
            text_equal_any_case(row->columns[i], "Family-model"))
            return true;
    }
    return false;
}

static bool has_usual_order(const struct map_row *header)
{
    return text_equal_any_case(header->columns[1], "Version") &&
           strcasestr(header->columns[2], "name");
}

void mapfile_parse(struct mapfile *map, enum arch arch, const char *text, const char *path,
                   struct sink *sink)
{
    char *cursor = arena_strdup(&map->arena, text);
    size_t number = 0;
    for (char *line = NULL; (line = text_next_line(&cursor));) {
        struct map_row row = {.arch = arch, .line = ++number};
        line += strspn(line, " ");
        if (*line == '#' || !line[strspn(line, ",;\t\" ")] || text_starts_with(line, "sep="))
            continue;
        const char *fault = parse_row(&row, line);
        if (is_header(&row) && !has_usual_order(&row))
            sink_warn(sink, (struct place){path, number},
                      "the columns are read as Family-model, Version, Filename and EventType, in "
                      "this order");
        if (is_header(&row))
            continue;
        if (map->count >= MAP_ROW_LIMIT) {
            sink_warn(sink, (struct place){path, number}, "more than %d rows; the rest are skipped",
                      MAP_ROW_LIMIT);
            return;
        }
        if (!fault)
            vec_push(map, row);
        else if (number > 1)
            sink_warn(sink, (struct place){path, number}, "%s; the row is skipped", fault);
    }
}

void mapfile_free(struct mapfile *map)
{
    vec_free(map);
    arena_free(&map->arena);
}

const struct map_row *mapfile_by_id(const struct mapfile *map, enum arch arch, const char *id)
{
    return vec_find(row, map, row->arch == arch && model_id_matches(arch, row->pattern, id));
}

/* "alpha-ev5" is "alpha/ev5" too. */
static bool same_name(const char *a, const char *b)
{
    for (; *a && *b; a++, b++) {
        bool both_join = strchr("-/", *a) && strchr("-/", *b);
        if (!both_join && tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
    }
    return *a == *b;
}

const struct map_row *mapfile_by_name(const struct mapfile *map, const char *name)
{
    return vec_find(row, map, *name && (same_name(row->name, name) || same_name(row->alias, name)));
}

const struct map_row *mapfile_by_model(const struct mapfile *map, const struct model *model)
{
    const struct map_row *row = model->asked ? mapfile_by_name(map, model->asked) : NULL;
    if (row && row->arch == model->arch)
        return row;
    return mapfile_by_id(map, model->arch, model->id);
}

/* False, with nothing added, when all clusters take the same tables. */
static bool choose_by_cluster(const struct mapfile *map, const struct machine *machine,
                              struct map_choices *choices)
{
    bool alike = true;
    for (size_t i = 0; i < machine->core_pmu_count; i++) {
        const struct pmu *pmu = machine_core_pmu(machine, i);
        const struct map_row *row = mapfile_by_id(map, ARCH_ARM64, pmu->cpu_id);
        if (row)
            vec_push(choices, (struct map_choice){row, pmu->name});
        alike = alike && row && text_equal(row->target, choices->items[0].row->target);
        /* Cores that no row names may each lack other events. */
        alike = alike && (i == 0 || !text_equal(row->pattern, "*"));
    }
    if (alike)
        choices->count = 0;
    return choices->count > 0;
}

void mapfile_choose(const struct mapfile *map, const struct table_load *load,
                    struct map_choices *choices)
{
    if (load->model->arch == ARCH_ARM64 && !load->model->foreign &&
        choose_by_cluster(map, load->machine, choices))
        return;
    const struct map_row *row = mapfile_by_model(map, load->model);
    if (row)
        vec_push(choices, (struct map_choice){row, NULL});
}
