/* The catalog as a folding tree: questions to start from, then sections, their topics or groups of
 * metrics, and the entries in those. */
#ifndef PMTOP_TERM_WIDGETS_CATALOG_OUTLINE_H
#define PMTOP_TERM_WIDGETS_CATALOG_OUTLINE_H

#include "catalog/metrics/metric_group.h"
#include "catalog/search/questions.h"

enum row_kind {
    ROW_ENTRY,
    ROW_SECTION,
    ROW_TOPIC,
    ROW_QUESTION
};

struct outline_row {
    enum row_kind kind;
    int depth;
    const struct entry *entry;       /* of ROW_ENTRY */
    const struct question *question; /* of ROW_QUESTION */

    /* Of a heading: */
    const char *section, *title;
    size_t count;
    bool open;
};

/* A zeroed one has its sections open and all else folded. */
struct outline {
    VEC(struct outline_row) rows;
    struct strlist flipped; /* the headings that the user opened or folded */
    struct metric_groups groups;
};

/* `entries` are in the catalog's order. The questions must outlive the rows, and may be NULL. */
void outline_build(struct outline *outline, const struct catalog *catalog,
                   const struct questions *questions, const struct entry_list *entries);

/* Opens or folds a heading; build again afterwards. */
void outline_flip(struct outline *outline, const struct outline_row *heading);

/* The heading that the row stands under; the row itself for a section. */
int outline_parent(const struct outline *outline, int row);

void outline_free(struct outline *outline);

#endif
