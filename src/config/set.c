#include "config/set.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/embedded.h"
#include "base/files/places.h"
#include "base/text.h"
#include "config/stored.h"

#define PRESET_FOLDER "config/sets"
#define SUFFIX ".json"

enum {
    NAME_LENGTH_LIMIT = 200,
    NEAREST_DISTANCE = 3,
};

static bool stays_in_folder(const char *name)
{
    return !text_is_empty(name) && name[0] != '.' && !strchr(name, '/');
}

/* Stricter than what loads, since a file put there by hand should still be usable. */
static bool check_new_name(const char *name, struct error *err)
{
    if (!stays_in_folder(name))
        return error_usage(err,
                           "'%.200s' cannot name a set: a name is not empty, has no / and does "
                           "not start with a dot",
                           name ? name : "");
    if (strlen(name) > NAME_LENGTH_LIMIT)
        return error_usage(err, "a set's name may have at most %d bytes", NAME_LENGTH_LIMIT);
    if (text_ends_with(name, SUFFIX))
        return error_usage(err, "'%s' would be taken for a path; leave off " SUFFIX, name);
    struct strbuf printable = {0};
    text_add_printable(&printable, name);
    bool plain = text_equal(name, strbuf_text(&printable));
    strbuf_free(&printable);
    return plain || error_usage(err, "'%s' cannot name a set: use printable characters", name);
}

static char *saved_path(const char *name, struct error *err)
{
    return places_config(PATH_OF("sets/%s" SUFFIX, name), err);
}

/* The path of a set that exists, if only as a link that leads nowhere; else NULL. */
static char *find_saved(const char *name)
{
    struct error homeless;
    char *path = stays_in_folder(name) ? saved_path(name, &homeless) : NULL;
    struct stat status;
    if (path && (file_exists(path) || lstat(path, &status) == 0))
        return path;
    free(path);
    return NULL;
}

bool set_is_saved(const char *name)
{
    char *path = find_saved(name);
    bool saved = path != NULL;
    free(path);
    return saved;
}

static const char *preset_text(const char *name)
{
    char *path = PATH_OF(PRESET_FOLDER "/%s" SUFFIX, name);
    text_lower(path);
    return embedded_text(path);
}

static char *name_of_file(const char *path)
{
    const char *base = file_base_name(path);
    return mem_strndup(base, strlen(base) - (text_ends_with(base, SUFFIX) ? strlen(SUFFIX) : 0));
}

static void add_names(struct strlist *names, struct strlist *files)
{
    vec_each(file, files) {
        if (text_ends_with(*file, SUFFIX))
            *vec_add(names) = name_of_file(*file);
    }
    strlist_free(files);
}

/* In the order of set_list(). */
static void list_names(struct strlist *names)
{
    struct strlist files = {0}, presets = {0};
    embedded_list(PRESET_FOLDER, &files);
    add_names(&presets, &files);
    if (!set_is_saved(SET_DEFAULT_PRESET))
        strlist_add(names, SET_DEFAULT_PRESET);
    vec_each(preset, &presets) {
        if (!text_equal(*preset, SET_DEFAULT_PRESET) && !set_is_saved(*preset))
            strlist_add(names, *preset);
    }
    strlist_free(&presets);

    struct error homeless;
    char *folder = places_config("sets", &homeless);
    if (folder)
        file_list(folder, &files);
    add_names(names, &files);
    free(folder);
}

static bool refuse_unknown(const char *name, struct error *err)
{
    AUTO_FREE(strlist) names = {0};
    list_names(&names);
    const char *nearest = NULL;
    size_t least = NEAREST_DISTANCE + 1;
    vec_each(known, &names) {
        size_t distance = text_distance(name, *known, NEAREST_DISTANCE);
        if (distance < least && distance < strlen(name)) {
            least = distance;
            nearest = *known;
        }
    }
    if (nearest)
        error_usage(err, "unknown set '%.200s'; did you mean %s?", name, nearest);
    else
        error_usage(err, "unknown set '%.200s'; `pmtop sets list` shows them all", name);
    return false;
}

static bool load_file(struct set *set, const char *path, struct error *err)
{
    char *text = file_read_text(path, STORED_SIZE_LIMIT, err);
    bool ok = text && set_parse(set, text, path, err);
    if (ok)
        set->name = name_of_file(path);
    free(text);
    return ok;
}

static bool load_preset(struct set *set, const char *name, struct error *err)
{
    if (!set_parse(set, preset_text(name), name, err))
        return false;
    set->name = mem_strdup(name);
    text_lower(set->name);
    set->is_preset = true;
    return true;
}

bool set_load(struct set *set, const char *name_or_path, struct error *err)
{
    *set = (struct set){0};
    file_forget_trouble();
    char *path = find_saved(name_or_path);
    if (path) {
        bool ok = load_file(set, path, err);
        free(path);
        return ok;
    }
    if (preset_text(name_or_path))
        return load_preset(set, name_or_path, err);
    if (strchr(name_or_path, '/') || text_ends_with(name_or_path, SUFFIX) ||
        file_is_regular(name_or_path))
        return load_file(set, name_or_path, err);
    return file_check_trouble(err) && refuse_unknown(name_or_path, err);
}

static bool write_set(const struct set *set, const char *path, bool replace, struct error *err)
{
    AUTO_FREE(set) old = {0};
    bool exists = !stored_is_absent(path);
    if (exists && !load_file(&old, path, err))
        return error_prefix(err,
                            "the set '%s' cannot be read, so it was not replaced (mend it, delete "
                            "it or choose another name)",
                            set->name);
    json_t *root = NULL;
    if (exists && !replace)
        error_set(err, "the set '%s' already exists; --force replaces it", set->name);
    else
        root = set_to_json(set, old.original, err);
    bool ok = root && stored_write(path, root, exists ? SAVE_REPLACE : SAVE_NEW, err);
    json_decref(root);
    return ok;
}

bool set_save(const struct set *set, bool replace, struct error *err)
{
    char *path = check_new_name(set->name, err) ? saved_path(set->name, err) : NULL;
    int lock = -1;
    bool ok = path && stored_lock(path, &lock, err) && write_set(set, path, replace, err);
    stored_unlock(lock);
    free(path);
    return ok;
}

/* The path of a set that the user may rename or delete. */
static char *find_own(const char *name, struct error *err)
{
    char *path = find_saved(name);
    if (path)
        return path;
    if (preset_text(name))
        error_set(err, "'%s' is a preset, which is built in; only saved sets can change", name);
    else
        refuse_unknown(name, err);
    return NULL;
}

bool set_delete(const char *name, struct error *err)
{
    char *path = find_own(name, err);
    bool ok = path && (unlink(path) == 0 || error_set(err, "cannot delete %s: %s%s", path,
                                                      strerror(errno), save_advice(errno)));
    free(path);
    return ok;
}

static bool move_file(const char *path, const char *new_path, const char *new_name,
                      struct error *err)
{
    if (set_is_saved(new_name))
        return error_set(err, "the set '%s' already exists; choose another name", new_name);
    return rename(path, new_path) == 0 ||
           error_set(err, "cannot rename %s: %s%s", path, strerror(errno), save_advice(errno));
}

bool set_rename(const char *name, const char *new_name, struct error *err)
{
    char *path = find_own(name, err);
    char *new_path = path && check_new_name(new_name, err) ? saved_path(new_name, err) : NULL;
    int lock = -1;
    bool ok = new_path && stored_lock(path, &lock, err) &&
              (text_equal(name, new_name) || move_file(path, new_path, new_name, err));
    stored_unlock(lock);
    free(new_path);
    free(path);
    return ok;
}

void set_list(struct set_listings *listings)
{
    AUTO_FREE(strlist) names = {0};
    list_names(&names);
    vec_each(name, &names) {
        struct set_listing *listing = vec_add(listings);
        struct error err;
        if (!set_load(&listing->set, *name, &err)) {
            listing->set.name = mem_strdup(*name);
            listing->problem = mem_strdup(err.text);
        }
    }
}

void set_listings_free(struct set_listings *listings)
{
    vec_each(listing, listings) {
        set_free(&listing->set);
        free(listing->problem);
    }
    vec_free(listings);
}
