/* Where a loader puts what it reads: each definition once, and each fault with its place. */
#ifndef PMTOP_CATALOG_LOAD_SINK_H
#define PMTOP_CATALOG_LOAD_SINK_H

#include "base/containers/arena.h"
#include "base/containers/strmap.h"
#include "base/files/file.h"
#include "catalog/definition.h"
#include "catalog/model.h"

enum {
    CATALOG_FILE_LIMIT = 16 * MIB,
    CATALOG_NAME_LIMIT = 255,
    CATALOG_ENTRY_LIMIT = 200000, /* in one load */
    CATALOG_WARNING_LIMIT = 200,  /* likewise */
};

struct table_load {
    const struct machine *machine;
    const struct model *model;

    /* Called once for each definition, whose strings last only for the call. Within one load a
     * name and PMU come once. Where Arm clusters differ, `pmu` names the cluster's PMU. */
    void (*add)(void *context, const struct definition *definition);
    void *context;

    /* For `catalog check`; may be NULL. Sees repeated names too. A failure becomes a warning. */
    bool (*inspect)(void *context, const struct definition *definition, bool repeated,
                    struct error *err);

    struct strlist *warnings; /* each skipped file or entry, with its place */
    struct strlist *used;     /* gains a line for each catalog that gave something */
};

struct place {
    const char *file;
    size_t line;
};

/* Sees each definition first, and may change it. False leaves it out. */
struct sink_filter {
    bool (*passes)(const void *context, struct definition *definition);
    const void *context;
};

struct sink {
    const struct table_load *load;
    struct sink_filter filter; /* zeroed for none */
    bool other_cpu;            /* marks what is added while it is set */
    bool imported;             /* which may be only a part of a tree */
    size_t count;              /* of the definitions added */
    size_t warning_count;
    size_t lost_file_count; /* missing, unreadable or cut short */
    bool failed;            /* by sink_fail() */
    struct error failure;
    struct strmap seen;
    struct arena keys;
    struct strbuf key;
    struct arena scratch;
};

void sink_open(struct sink *sink, const struct table_load *load);
void sink_close(struct sink *sink);

/* Room for the strings of one entry, which last until the next call. */
struct arena *sink_scratch(struct sink *sink);

/* The first definition of a name and PMU wins. */
void sink_add(struct sink *sink, struct definition *definition, struct place place);

/* Keeps later definitions from taking this one's name or aliases, without adding it. */
void sink_reserve(struct sink *sink, const struct definition *definition);

/* "FILE:LINE: ...", or "FILE: ..." for line 0, or the text alone without a file. This and the next
 * two, and sink_read(), say nothing to a NULL sink. */
void sink_warn(struct sink *sink, struct place place, const char *format, ...) PRINTF_LIKE(3, 4);

/* The warning for one entry. `name` may be NULL. */
void sink_skip(struct sink *sink, struct place place, const char *name, const char *cause);

/* The warning for a whole file or folder. */
void sink_lose(struct sink *sink, struct place place, const char *cause);

/* A fault that spoils the whole load. The first is kept, for the sink's owner to report. */
void sink_fail(struct sink *sink, struct place place, const char *format, ...) PRINTF_LIKE(3, 4);

/* Turns such a fault, if there is one, into a warning. */
void sink_forgive(struct sink *sink);

/* The text of a catalog's file, for the caller to free. NULL after a warning. */
char *sink_read(struct sink *sink, const char *path);

#endif
