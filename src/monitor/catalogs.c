#include "monitor/catalogs.h"

#include <pthread.h>

struct catalogs {
    const struct machine *machine;
    const struct catalog_options *options;
    struct catalog *quick;
    struct strlist warnings, quick_warnings;
    bool loading, settled;
    pthread_t loader;

    /* The loader's until it is joined. */
    struct catalog *full;
    struct strlist full_warnings;
};

static void *load_full(void *context)
{
    struct catalogs *catalogs = context;
    struct error err;
    catalogs->full = catalog_load(catalogs->machine, catalogs->options, CATALOG_FULL,
                                  &catalogs->full_warnings, &err);
    if (!catalogs->full)
        strlist_add(&catalogs->full_warnings, err.text);
    return NULL;
}

struct catalogs *catalogs_open(const struct machine *machine, const struct catalog_options *options,
                               struct error *err)
{
    struct catalogs *catalogs = mem_alloc(sizeof(*catalogs));
    catalogs->machine = machine;
    catalogs->options = options;

    /* What --catalog names is read at either depth, and may be a pipe, so it is read once. */
    catalogs->settled = options->paths.count > 0;
    struct catalog *first =
        catalog_load(machine, options, catalogs->settled ? CATALOG_FULL : CATALOG_QUICK,
                     &catalogs->quick_warnings, err);
    if (!first) {
        catalogs_close(catalogs);
        return NULL;
    }
    *(catalogs->settled ? &catalogs->full : &catalogs->quick) = first;
    vec_each(warning, &catalogs->quick_warnings)
        strlist_add(&catalogs->warnings, *warning);
    return catalogs;
}

static void settle(struct catalogs *catalogs)
{
    catalogs->loading = false;
    catalogs->settled = true;
    vec_each(warning, &catalogs->full_warnings) {
        if (!strlist_has(&catalogs->quick_warnings, *warning))
            strlist_add(&catalogs->warnings, *warning);
    }
}

void catalogs_close(struct catalogs *catalogs)
{
    if (!catalogs)
        return;
    if (catalogs->loading)
        pthread_join(catalogs->loader, NULL);
    if (catalogs->full)
        catalog_free(catalogs->full);
    if (catalogs->quick)
        catalog_free(catalogs->quick);
    strlist_free(&catalogs->warnings);
    strlist_free(&catalogs->quick_warnings);
    strlist_free(&catalogs->full_warnings);
    free(catalogs);
}

const struct catalog *catalogs_at_hand(struct catalogs *catalogs)
{
    if (catalogs->loading && pthread_tryjoin_np(catalogs->loader, NULL) == 0)
        settle(catalogs);
    return catalogs->settled && catalogs->full ? catalogs->full : catalogs->quick;
}

const struct catalog *catalogs_full(struct catalogs *catalogs)
{
    if (!catalogs->settled) {
        if (catalogs->loading)
            pthread_join(catalogs->loader, NULL);
        else
            load_full(catalogs);
        settle(catalogs);
    }
    return catalogs_at_hand(catalogs);
}

void catalogs_preload(struct catalogs *catalogs)
{
    if (!catalogs->settled && !catalogs->loading)
        catalogs->loading = pthread_create(&catalogs->loader, NULL, load_full, catalogs) == 0;
}

struct strlist *catalogs_warnings(struct catalogs *catalogs)
{
    return &catalogs->warnings;
}
