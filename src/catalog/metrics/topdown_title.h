/* Titles for the nodes of the top-down tree. */
#ifndef PMTOP_CATALOG_METRICS_TOPDOWN_TITLE_H
#define PMTOP_CATALOG_METRICS_TOPDOWN_TITLE_H

/* "DRAM bound" for tma_dram_bound. A start that only repeats the name of `parent`, which may be
 * NULL, is left out. The caller frees the result. */
char *topdown_title(const char *name, const char *parent);

#endif
