/* The quick catalog at once, and the full one only when it is needed. */
#ifndef PMTOP_MONITOR_CATALOGS_H
#define PMTOP_MONITOR_CATALOGS_H

#include "catalog/catalog.h"

struct catalogs;

/* The machine and the options must outlive the result. */
struct catalogs *catalogs_open(const struct machine *machine, const struct catalog_options *options,
                               struct error *err);
void catalogs_close(struct catalogs *catalogs);

/* The fullest one that is ready. Both last until the catalogs are closed. */
const struct catalog *catalogs_at_hand(struct catalogs *catalogs);

/* Loads it, or waits for it. */
const struct catalog *catalogs_full(struct catalogs *catalogs);

/* Starts loading the full one on another thread. */
void catalogs_preload(struct catalogs *catalogs);

/* The loaders' warnings so far, each once. The caller may empty the list. */
struct strlist *catalogs_warnings(struct catalogs *catalogs);

#endif
