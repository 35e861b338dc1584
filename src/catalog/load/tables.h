/* Loading the tables that are made for a CPU model: built in, imported or named by the user. */
#ifndef PMTOP_CATALOG_LOAD_TABLES_H
#define PMTOP_CATALOG_LOAD_TABLES_H

#include "base/strlist.h"
#include "catalog/definition.h"
#include "machine/machine.h"

/* The CPU whose tables are wanted. */
struct model {
    enum arch arch;
    char *id;     /* perf's; may be NULL for a model known only by name */
    char *name;   /* "skylake"; NULL for a CPU that no table names */
    char *title;  /* "Intel Skylake"; NULL likewise */
    char *asked;  /* the name given to --model, when it is not this CPU's; else NULL */
    bool chosen;  /* by --model, not detected */
    bool foreign; /* not the machine's own CPU */
};

/* The machine's CPU, or with `id_or_name` that model, sought among the built-in tables, `paths`
 * and the imported catalogs. An unknown name is a usage error that offers the nearest. */
bool model_find(struct model *model, const struct machine *machine, const char *id_or_name,
                const struct strlist *paths, struct error *err);
void model_free(struct model *model);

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

void tables_load_builtin(const struct table_load *load);

/* In order of precedence. A broken catalog is a warning. */
void tables_load_imported(const struct table_load *load);
bool tables_any_imported(void);

/* A tree, a folder above or inside one, or a single file. Fails when it yields nothing. */
bool tables_load_path(const struct table_load *load, const char *path, struct error *err);

/* Whether a mapfile's pattern, or the argument of strcmp_cpuid_str(), covers that id. */
bool model_id_matches(enum arch arch, const char *pattern, const char *id);

#endif
