/* Sets of events and metrics: the presets, and those that the user saved. */
#ifndef PMTOP_CONFIG_SET_H
#define PMTOP_CONFIG_SET_H

#include "config/set_format.h"

#define SET_DEFAULT_PRESET "overview"

/* By the name of a saved set, then of a preset, or by path. An unknown name is a usage error that
 * offers the nearest; a broken file is named with its line and the cause. */
bool set_load(struct set *set, const char *name_or_path, struct error *err);

/* Whether the user has saved a set of this name, readable or not. */
bool set_is_saved(const char *name);

/* Saves under `set->name`. Without `replace` an existing set is an error. A file that cannot be
 * read, or has a newer version, is never replaced. Unknown keys are kept, both those of
 * `original` and those of the file replaced; so are its description and interval, where `set` has
 * none. */
bool set_save(const struct set *set, bool replace, struct error *err);

bool set_delete(const char *name, struct error *err);

/* Never replaces another set. */
bool set_rename(const char *name, const char *new_name, struct error *err);

struct set_listing {
    struct set set; /* only its name where there is a problem */
    char *problem;  /* why it cannot be read, or NULL */
};

struct set_listings {
    VEC_OF(struct set_listing);
};

/* The presets that no saved set hides, then the saved sets by name. */
void set_list(struct set_listings *listings);
void set_listings_free(struct set_listings *listings);

#endif
