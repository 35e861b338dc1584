/* The inside of a catalog, for src/catalog alone: its records, their PMUs and the index of names.
 */
#ifndef PMTOP_CATALOG_CONTENTS_H
#define PMTOP_CATALOG_CONTENTS_H

#include <stdatomic.h>

#include "base/containers/arena.h"
#include "base/containers/strmap.h"
#include "catalog/encode/unit.h"
#include "catalog/entry.h"

/* Where a definition came from, in the order of precedence for events. */
enum origin {
    ORIGIN_PATH,
    ORIGIN_GENERIC,
    ORIGIN_IMPORTED,
    ORIGIN_BUILTIN,
    ORIGIN_SYSFS,
    ORIGIN_LIBPFM,
    ORIGIN_TRACEFS,
    ORIGIN_RAW, /* no definition: the user's own code or terms */
};

/* What came of trying to read an event's name in one way. */
enum resolution {
    RESOLVE_DONE,
    RESOLVE_UNKNOWN, /* not this kind of spelling, or no such name */
    RESOLVE_FAILED,  /* the error is set */
};

/* An entry, with what it takes to encode it. */
struct record {
    struct entry entry;
    const struct unit *unit; /* NULL until merged */
    enum origin origin;
    uint32_t position;     /* in catalog_entries() */
    uint32_t type, config; /* with ORIGIN_GENERIC */
    bool is_level, kernel_only;
};

struct record_list {
    VEC_OF(struct record *);
};

struct unit_list {
    VEC_OF(struct unit *);
};

enum {
    PROBE_SLOTS = 256
};

/* What opening each generic event on one PMU has shown. */
struct probes {
    atomic_uchar slots[PROBE_SLOTS];
};

struct catalog {
    const struct machine *machine;
    struct model model;
    enum catalog_depth depth;
    bool loading;
    bool any_imported; /* of the quick catalog alone: the full one may differ from it */

    struct arena arena;
    struct strmap strings;      /* while loading: one copy of each text that may repeat */
    struct record_list pending; /* while loading: not yet merged */
    struct record_list records; /* while loading: merged */
    struct unit_list units;
    struct strmap names;         /* in any case, to a chain of struct name_link */
    struct strmap descriptions;  /* of sysfs events and tracepoints */
    VEC(const char *) described; /* its keys */

    /* The core PMUs that an event without a unit belongs to; never empty. */
    struct unit_list machine_cores, table_cores;

    struct entry_list entries, shadowed;
    struct strlist sources;
    const char *hint;

    struct probes *probes; /* for each of the machine's PMUs */
};

static inline const struct record *record_of(const struct entry *entry)
{
    return (const struct record *)entry;
}

/* One copy of the text, which lasts as long as the catalog. NULL for NULL or "". */
const char *catalog_share(struct catalog *catalog, const char *text);

/* The one unit of that name, compat and kind. */
struct unit *catalog_unit(struct catalog *catalog, const char *name, const char *compat,
                          bool foreign);

/* Whether a hybrid model came with performance cores alone: its "cpu_core" is the one core PMU. */
bool catalog_has_one_core_type(const struct catalog *catalog);

/* Copies a definition into the pending records. Add in the order of precedence. */
struct record *catalog_add(struct catalog *catalog, const struct definition *definition,
                           enum origin origin);

struct name_link {
    const char *spelling;
    struct record *record;
    struct name_link *next; /* in the order added */
};

/* Everything that has this name or alias in any case. */
const struct name_link *names_find(const struct catalog *catalog, const char *name);
void names_add(struct catalog *catalog, const char *spelling, struct record *record);

#endif
