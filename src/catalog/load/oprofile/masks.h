/* OProfile's unit_masks file. */
#ifndef PMTOP_CATALOG_LOAD_OPROFILE_MASKS_H
#define PMTOP_CATALOG_LOAD_OPROFILE_MASKS_H

#include "catalog/load/sink.h"

enum {
    MASK_ENTRY_LIMIT = 64
};

struct mask_entry {
    uint64_t value;
    const char *name;  /* NULL without one */
    const char *terms; /* of its flags, each after a comma */
    const char *description;
    bool precise;
    struct mask_entry *next;
};

struct unit_mask {
    bool mandatory;
    const char *default_text; /* a number in hex, or an entry's name */
    struct mask_entry *first, *last;
    size_t entry_count;
};

/* A zeroed one is empty. */
struct unit_masks {
    struct strmap by_name;
    struct arena arena;
    struct unit_mask *current; /* while reading */
};

void unit_masks_read(struct unit_masks *masks, const char *root, const char *path,
                     struct sink *sink);
void unit_masks_free(struct unit_masks *masks);

/* What applies when no entry is chosen. False when the default names no entry. */
bool unit_mask_default(const struct unit_mask *mask, struct mask_entry *entry);

#endif
