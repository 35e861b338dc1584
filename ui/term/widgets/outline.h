/* Catalog entries as a folding tree: sections, their topics, and the entries in those. */
#ifndef PMTOP_TERM_WIDGETS_OUTLINE_H
#define PMTOP_TERM_WIDGETS_OUTLINE_H

#include "catalog/catalog.h"

enum row_kind {
    ROW_SECTION,
    ROW_TOPIC,
    ROW_ENTRY
};

struct outline_row {
    const struct entry *entry; /* of a heading: its first */
    enum row_kind kind;
    int depth;
    size_t count; /* under a heading */
    bool open;
};

/* A zeroed one has its sections open and its topics folded. */
struct outline {
    VEC(struct outline_row) rows;
    struct strlist flipped; /* the headings that the user opened or folded */
};

/* `entries` are in the catalog's order. */
void outline_build(struct outline *outline, const struct entry_list *entries);

/* Opens or folds a heading; build again afterwards. */
void outline_flip(struct outline *outline, const struct outline_row *heading);

const char *outline_title(const struct outline_row *heading);

/* The heading that the row stands under; the row itself for a section. */
int outline_parent(const struct outline *outline, int row);

void outline_free(struct outline *outline);

#endif
