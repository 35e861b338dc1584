#include "catalog/load/host/tracepoints.h"

#include <ctype.h>
#include <stdio.h>

#include "base/files/file.h"
#include "base/text.h"
#include "catalog/load/host/kernel.h"
#include "catalog/load/host/tracepoint_fields.h"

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

/* Of a file in the tracepoint's folder, for the caller to free; NULL when that is out of reach. */
static char *path_of(const struct machine *machine, const char *name, const char *file)
{
    if (machine->permission.tracefs != TRACEFS_READABLE || !tracepoint_is_name(name, false))
        return NULL;

    int length = (int)strcspn(name, ":");

    return mem_printf("%s/events/%.*s/%s/%s", machine->permission.tracefs_path, length, name,
                      name + length + 1, file);
}

bool tracepoint_id(const struct machine *machine, const char *name, uint64_t *id)
{
    char *path = path_of(machine, name, "id");
    bool found = path && reader_number(machine->reader, path, id);

    free(path);
    return found;
}

void tracepoint_fields(const struct machine *machine, const char *name, struct strlist *fields)
{
    char *path = path_of(machine, name, "format");
    char *format = path ? reader_text(machine->reader, path) : NULL;

    tracepoint_fields_parse(format, fields);
    free(format);
    free(path);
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
    struct strlist events = {0};

    (void)reader_list(reader, PATH_OF("%s/events/%s", root, subsystem), &events);
    vec_each(event, &events)
        if (!text_equal(*event, "enable") && !text_equal(*event, "filter"))
            strlist_addf(names, "%s:%s", subsystem, *event);
    strlist_free(&events);
}

/* The slow way, for a description that was written without the kernel's own list. */
static void list_folders(const struct reader *reader, const char *root, struct strlist *names)
{
    struct strlist subsystems = {0};

    (void)reader_list(reader, PATH_OF("%s/events", root), &subsystems);
    vec_each(subsystem, &subsystems)
        list_subsystem(reader, root, *subsystem, names);
    strlist_free(&subsystems);
}

void tracepoints_list(const struct catalog *catalog, struct strlist *names)
{
    const struct machine *machine = catalog->machine;

    if (machine->permission.tracefs != TRACEFS_READABLE) {
        list_well_known(catalog, names);
        return;
    }

    const char *root = machine->permission.tracefs_path;
    char *text = reader_text(machine->reader, PATH_OF("%s/available_events", root));

    if (text)
        strlist_split(names, text, "\n");
    else
        list_folders(machine->reader, root, names);
    free(text);
}

void tracepoints_list_uprobes(const struct machine *machine, struct strlist *names)
{
    if (machine->permission.tracefs != TRACEFS_READABLE)
        return;

    const char *path = PATH_OF("%s/uprobe_events", machine->permission.tracefs_path);
    char *text = reader_text(machine->reader, path);
    struct strlist lines = {0};

    strlist_split(&lines, text, "\n");
    /* "p:GROUP/EVENT FILE:OFFSET" */
    vec_each(line, &lines) {
        char *rest = *line;

        (void)strsep(&rest, ":");

        const char *group = strsep(&rest, "/");

        if (rest)
            strlist_addf(names, "%s:%s", group, strsep(&rest, " "));
    }
    strlist_free(&lines);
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
    char subsystem[NAME_SIZE + sizeof ":*"];

    if (!description) {
        (void)snprintf(subsystem, sizeof subsystem, "%.*s:*", (int)strcspn(name, ":"), name);
        description = kernel_description(catalog, subsystem);
    }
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
    struct strlist names = {0};
    struct strlist uprobes = {0};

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
    strlist_free(&uprobes);
    strlist_free(&names);
}
