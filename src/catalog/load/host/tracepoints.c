#include "catalog/load/host/tracepoints.h"

#include <ctype.h>

#include "base/files/file.h"
#include "base/number.h"
#include "base/text.h"
#include "catalog/load/host/kernel.h"

enum {
    NAME_SIZE = 256
};

bool tracepoint_is_name(const char *name, bool wildcards)
{
    const char *colon = strchr(name, ':');

    if (!colon || colon == name || colon[1] == '\0' || strlen(name) >= NAME_SIZE)
        return false;
    for (const char *at = name; *at; at++)
        if (at != colon && !isalnum((unsigned char)*at) && !strchr("_-", *at) &&
            !(wildcards && strchr("*?[]!", *at)))
            return false;
    return true;
}

/* These give a file's text, for the caller to free; NULL when it is out of reach. */
static char *read_tracefs(const struct machine *machine, const char *file)
{
    if (machine->permission.tracefs != TRACEFS_READABLE)
        return NULL;
    return reader_text(machine->reader, PATH_OF("%s/%s", machine->permission.tracefs_path, file));
}

static char *read_own_file(const struct machine *machine, const char *name, const char *file)
{
    const int length = (int)strcspn(name, ":");

    if (!tracepoint_is_name(name, false))
        return NULL;
    return read_tracefs(machine,
                        PATH_OF("events/%.*s/%s/%s", length, name, name + length + 1, file));
}

bool tracepoint_id(const struct machine *machine, const char *name, uint64_t *id)
{
    char *text = read_own_file(machine, name, "id");
    const bool found = text && number_parse(text, id);

    free(text);
    return found;
}

/* "\tfield:pid_t prev_pid;\toffset:24;\tsize:4;\tsigned:1;" */
void tracepoint_fields_parse(char *format, struct strlist *fields)
{
    /* The last two say only where in the record a string lies. */
    static const char *const prefixes[] = {"field:", "__data_loc ", "__rel_loc "};

    for (char *line; format && (line = text_next_line(&format)) != NULL;) {
        line = text_trim(line);
        if (!text_starts_with(line, prefixes[0]) || strstr(line, " common_"))
            continue;
        for (size_t i = 0; i < COUNT_OF(prefixes); i++)
            if (text_starts_with(line, prefixes[i]))
                line += strlen(prefixes[i]);
        line[strcspn(line, ";")] = '\0';
        strlist_add(fields, line);
    }
}

void tracepoint_fields(const struct machine *machine, const char *name, struct strlist *fields)
{
    char *format = read_own_file(machine, name, "format");

    tracepoint_fields_parse(format, fields);
    free(format);
}

static void list_well_known(const struct catalog *catalog, struct strlist *names)
{
    vec_each(key, &catalog->described)
        if (tracepoint_is_name(*key, false))
            strlist_add(names, *key);
}

static void list_subsystem(const struct reader *reader, const char *root, const char *subsystem,
                           struct strlist *names)
{
    AUTO_FREE(strlist) events = {0};

    (void)reader_list(reader, PATH_OF("%s/events/%s", root, subsystem), &events);
    vec_each(event, &events)
        if (!text_equal(*event, "enable") && !text_equal(*event, "filter"))
            strlist_addf(names, "%s:%s", subsystem, *event);
}

/* The slow way, for a description that was written without the kernel's own list. */
static void list_folders(const struct reader *reader, const char *root, struct strlist *names)
{
    AUTO_FREE(strlist) subsystems = {0};

    (void)reader_list(reader, PATH_OF("%s/events", root), &subsystems);
    vec_each(subsystem, &subsystems)
        list_subsystem(reader, root, *subsystem, names);
}

void tracepoints_list(const struct catalog *catalog, struct strlist *names)
{
    const struct machine *machine = catalog->machine;
    char *text = read_tracefs(machine, "available_events");

    if (text)
        strlist_split(names, text, "\n");
    else if (machine->permission.tracefs == TRACEFS_READABLE)
        list_folders(machine->reader, machine->permission.tracefs_path, names);
    else
        list_well_known(catalog, names);
    free(text);
}

void tracepoints_list_uprobes(const struct machine *machine, struct strlist *names)
{
    char *text = read_tracefs(machine, "uprobe_events");
    AUTO_FREE(strlist) lines = {0};

    strlist_split(&lines, text, "\n");
    /* "p:GROUP/EVENT FILE:OFFSET" */
    vec_each(line, &lines) {
        char *rest = *line;

        (void)strsep(&rest, ":");

        const char *group = strsep(&rest, "/");

        if (rest)
            strlist_addf(names, "%s:%s", group, strsep(&rest, " "));
    }
    free(text);
}

bool tracepoint_is_syscall(const char *name)
{
    return text_starts_with(name, "syscalls:");
}

bool tracepoint_is_kernel_only(const char *name, const struct strlist *uprobes)
{
    return !tracepoint_is_syscall(name) && !strlist_has(uprobes, name);
}

struct definition tracepoint_define(const struct catalog *catalog, const char *name)
{
    const char *description = kernel_description(catalog, name);

    if (!description)
        description = kernel_description(catalog, PATH_OF("%.*s:*", (int)strcspn(name, ":"), name));
    return (struct definition){
        .source = SOURCE_KERNEL,
        .name = name,
        .pmu = "tracepoint",
        .description = description,
    };
}

void tracepoints_load(struct catalog *catalog)
{
    const struct permission *rights = &catalog->machine->permission;
    AUTO_FREE(strlist) names = {0};
    AUTO_FREE(strlist) uprobes = {0};

    tracepoints_list(catalog, &names);
    tracepoints_list_uprobes(catalog->machine, &uprobes);
    vec_each(name, &names) {
        struct definition definition = tracepoint_define(catalog, *name);
        char topic[NAME_SIZE];

        text_copy(topic, sizeof topic, *name);
        topic[strcspn(topic, ":")] = '\0';
        definition.topic = topic;
        if (tracepoint_is_name(*name, false))
            catalog_add(catalog, &definition, ORIGIN_TRACEFS)->kernel_only =
                tracepoint_is_kernel_only(*name, &uprobes);
    }
    if (rights->tracefs == TRACEFS_READABLE)
        strlist_addf(&catalog->sources, "%zu tracepoints from %s", names.count,
                     rights->tracefs_path);
}
