#include "session/catalogs.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct catalogs {
    const struct machine *machine;
    const struct catalog_options *options;
    struct catalog *quick;
    struct strlist warnings, quick_warnings;
    bool settled;
    pthread_t loader;
    int wake_fd; /* -1 while there is no loader */

    /* The loader's until it is joined, but for a catalog that was settled before. */
    struct catalog *full;
    struct strlist full_warnings;
    struct search *search;
};

static void load_full(struct catalogs *catalogs)
{
    struct error err;
    catalogs->full = catalog_load(catalogs->machine, catalogs->options, CATALOG_FULL,
                                  &catalogs->full_warnings, &err);
    if (!catalogs->full)
        strlist_add(&catalogs->full_warnings, err.text);
}

static void *load_and_index(void *context)
{
    struct catalogs *catalogs = context;
    if (!catalogs->settled)
        load_full(catalogs);
    catalogs->search = search_create(catalogs->full ? catalogs->full : catalogs->quick);
    /* The first search faults its tables in, which is better done here than under a keystroke. */
    search_run(catalogs->search, "e", &(struct search_filter){0});
    eventfd_write(catalogs->wake_fd, 1);
    return NULL;
}

struct catalogs *catalogs_open(const struct machine *machine, const struct catalog_options *options,
                               struct error *err)
{
    struct catalogs *catalogs = mem_alloc(sizeof(*catalogs));
    catalogs->machine = machine;
    catalogs->options = options;
    catalogs->wake_fd = -1;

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
    catalogs->settled = true;
    vec_each(warning, &catalogs->full_warnings) {
        if (!strlist_has(&catalogs->quick_warnings, *warning))
            strlist_add(&catalogs->warnings, *warning);
    }
}

static void await_loader(struct catalogs *catalogs)
{
    if (catalogs->wake_fd < 0)
        return;
    pthread_join(catalogs->loader, NULL);
    close(catalogs->wake_fd);
    catalogs->wake_fd = -1;
    if (!catalogs->settled)
        settle(catalogs);
}

void catalogs_close(struct catalogs *catalogs)
{
    if (!catalogs)
        return;
    await_loader(catalogs);
    search_free(catalogs->search);
    catalog_free(catalogs->full);
    catalog_free(catalogs->quick);
    strlist_free(&catalogs->warnings);
    strlist_free(&catalogs->quick_warnings);
    strlist_free(&catalogs->full_warnings);
    free(catalogs);
}

const struct catalog *catalogs_at_hand(struct catalogs *catalogs)
{
    return catalogs->settled && catalogs->full ? catalogs->full : catalogs->quick;
}

const struct catalog *catalogs_full(struct catalogs *catalogs)
{
    await_loader(catalogs);
    if (!catalogs->settled) {
        load_full(catalogs);
        settle(catalogs);
    }
    return catalogs_at_hand(catalogs);
}

struct search *catalogs_search(struct catalogs *catalogs)
{
    const struct catalog *full = catalogs_full(catalogs);
    if (!catalogs->search)
        catalogs->search = search_create(full);
    return catalogs->search;
}

bool catalogs_prepare_search(struct catalogs *catalogs)
{
    if (catalogs->wake_fd >= 0 || catalogs->search)
        return catalogs->wake_fd < 0;
    catalogs->wake_fd = eventfd(0, EFD_CLOEXEC);
    if (catalogs->wake_fd >= 0 &&
        pthread_create(&catalogs->loader, NULL, load_and_index, catalogs) == 0)
        return false;
    if (catalogs->wake_fd >= 0)
        close(catalogs->wake_fd);
    catalogs->wake_fd = -1;
    catalogs_search(catalogs);
    return true;
}

int catalogs_wake_fd(const struct catalogs *catalogs)
{
    return catalogs->wake_fd;
}

struct strlist *catalogs_warnings(struct catalogs *catalogs)
{
    return &catalogs->warnings;
}
