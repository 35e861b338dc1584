/* The quick catalog at once, and the full one only when it is needed. */
#ifndef PMTOP_SESSION_CATALOGS_H
#define PMTOP_SESSION_CATALOGS_H

#include "catalog/load.h"
#include "catalog/search/search.h"

struct catalogs;

/* The machine and the options must outlive the result. */
struct catalogs *catalogs_open(const struct machine *machine, const struct catalog_options *options,
                               struct error *err);
void catalogs_close(struct catalogs *catalogs);

/* The fullest one that is ready. Both last until the catalogs are closed. */
const struct catalog *catalogs_at_hand(struct catalogs *catalogs);

/* Loads it, or waits for it. */
const struct catalog *catalogs_full(struct catalogs *catalogs);

/* The search of the full one, which it loads or waits for. It lasts as long. */
struct search *catalogs_search(struct catalogs *catalogs);

/* Whether catalogs_search() need not wait. If it would, another thread now does the work. */
bool catalogs_prepare_search(struct catalogs *catalogs);

/* Readable once that thread has finished, until catalogs_search() is called; else -1. */
int catalogs_wake_fd(const struct catalogs *catalogs);

/* The loaders' warnings so far, each once. The caller may empty the list. */
struct strlist *catalogs_warnings(struct catalogs *catalogs);

#endif
