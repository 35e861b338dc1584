/* What the files of sets and of settings share. Only src/config uses it. */
#ifndef PMTOP_CONFIG_STORED_H
#define PMTOP_CONFIG_STORED_H

#include "base/files/file.h"
#include "base/files/save.h"
#include "base/json.h"

enum {
    STORED_VERSION = 1,
    STORED_SIZE_LIMIT = MIB,
};

/* Parses decoded text into an object of a version that this pmtop reads. */
json_t *stored_parse(const char *text, const char *name, struct error *err);

/* True only when it is certain that nothing is there, as opposed to something out of reach. */
bool stored_is_absent(const char *path);

/* Leaves `*interval_ms` alone when the key is absent. */
bool stored_get_interval(const json_t *root, uint32_t *interval_ms, struct error *err);

/* Sets the member that json_member() would find, and takes over `value`. NULL removes it. */
void stored_put(json_t *object, const char *key, json_t *value);

/* Makes the folder of `path`, and keeps other pmtops from saving there until stored_unlock(), so
 * that what was read before a save is still what the save replaces. `*lock` starts as -1,
 * and is unlocked after a failure too. */
bool stored_lock(const char *path, int *lock, struct error *err);
void stored_unlock(int lock);

/* The comments of the file that it replaces stay. */
bool stored_write(const char *path, const json_t *root, enum save_mode mode, struct error *err);

#endif
