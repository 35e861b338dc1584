#include "catalog/import/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/places.h"
#include "base/files/save.h"
#include "base/text.h"

#define SCRATCH_PREFIX ".staging-"
#define RETIRED_PREFIX ".old-"

enum {
    NAME_LIMIT = 64,
    RECORD_LIMIT = 64 * KIB,
    OPEN_FOLDER_LIMIT = 16,
};

void store_list(struct strlist *paths)
{
    AUTO_FREE(strlist) homes = {0};
    AUTO_FREE(strlist) seen = {0};
    places_data_search(STORE_FOLDER, &homes);
    vec_each(home, &homes) {
        AUTO_FREE(strlist) names = {0};
        file_list(*home, &names);
        vec_each(name, &names) {
            const char *path = PATH_OF("%s/%s", *home, *name);
            if (!strlist_has(&seen, *name) && file_is_folder(path)) {
                strlist_add(&seen, *name);
                strlist_add(paths, path);
            }
        }
    }
}

char *store_find(const char *name)
{
    AUTO_FREE(strlist) paths = {0};
    char *found = NULL;
    store_list(&paths);
    vec_each(path, &paths) {
        if (!found && text_equal(file_base_name(*path), name))
            found = mem_strdup(*path);
    }
    return found;
}

json_t *store_read_record(const char *path, struct error *err)
{
    const char *file = PATH_OF("%s/" STORE_RECORD, path);
    json_t *record = file_is_regular(file) ? json_read(file, RECORD_LIMIT, err) : NULL;
    if (!json_is_object(record)) {
        json_decref(record);
        record = json_object();
    } else if (!json_check_version(record, STORE_VERSION, file, err)) {
        json_decref(record);
        record = NULL;
    }
    return record;
}

bool store_check_name(const char *name, struct error *err)
{
    static const char allowed[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._+-";
    if (*name && *name != '.' && !name[strspn(name, allowed)] && strlen(name) <= NAME_LIMIT)
        return true;
    return error_usage(err,
                       "\"%.100s\" cannot name a catalog: use up to %d letters, digits and "
                       ". _ + -, with no dot in front",
                       name, NAME_LIMIT);
}

/* An archive can hold folders that their owner may not enter or change. */
static int open_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)position;
    if (type == FTW_D || type == FTW_DNR)
        (void)chmod(path, S_IRWXU);
    return 0;
}

static int delete_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    (void)remove(path);
    return 0;
}

/* Follows no link. What stays is tried again by the next change. */
static void delete_tree(const char *path)
{
    nftw(path, open_entry, OPEN_FOLDER_LIMIT, FTW_PHYS);
    nftw(path, delete_entry, OPEN_FOLDER_LIMIT, FTW_PHYS | FTW_DEPTH);
}

static void clear_leftover(const char *home, const char *name)
{
    const char *path = PATH_OF("%s/%s", home, name);
    if (text_starts_with(name, RETIRED_PREFIX)) {
        const char *original = PATH_OF("%s/%s", home, name + strlen(RETIRED_PREFIX));
        if (file_exists(original))
            delete_tree(path);
        else
            (void)rename(path, original);
    } else if (text_starts_with(name, SCRATCH_PREFIX)) {
        delete_tree(path);
    }
}

static void clear_leftovers(const char *home)
{
    DIR *folder = opendir(home);
    if (!folder)
        return;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));)
        clear_leftover(home, entry->d_name);
    closedir(folder);
}

static bool take_lock(struct store_change *change, const struct import_job *job)
{
    change->lock = open(change->home, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (change->lock < 0)
        return false;
    /* A file system without locks can still take an import. */
    if (flock(change->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return true;
    if (job)
        job->progress(job->context, "Waiting for another import", "");
    return flock(change->lock, LOCK_EX) == 0;
}

bool store_begin(struct store_change *change, const struct import_job *job, struct error *err)
{
    *change = (struct store_change){.home = places_data(STORE_FOLDER, err), .lock = -1};
    if (!change->home || !save_make_folders(change->home, err))
        return false;
    if (!take_lock(change, job))
        return error_set(err, "cannot lock %s: %s", change->home, strerror(errno));
    clear_leftovers(change->home);
    const char *scratch = mkdtemp(PATH_OF("%s/" SCRATCH_PREFIX "XXXXXX", change->home));
    change->scratch = scratch ? file_real_path(scratch) : NULL;
    if (change->scratch)
        save_adopt_owner(change->scratch);
    else
        error_set(err, "cannot write in %s: %s", change->home, strerror(errno));
    return change->scratch != NULL;
}

/* Where folders cannot be exchanged, as on NFS. If we die between the two steps, the next change
 * puts the old catalog back. */
static bool replace_in_two_steps(const struct store_change *change, const char *folder,
                                 const char *target)
{
    const char *retired = PATH_OF("%s/" RETIRED_PREFIX "%s", change->home, file_base_name(target));
    bool ok = rename(target, retired) == 0 && rename(folder, target) == 0;
    int cause = errno;
    clear_leftover(change->home, file_base_name(retired));
    errno = cause;
    return ok;
}

bool store_install(struct store_change *change, const char *folder, const char *name,
                   struct error *err)
{
    const char *target = PATH_OF("%s/%s", change->home, name);
    struct stat status;
    bool ok = syncfs(change->lock) == 0;
    if (ok && lstat(target, &status) != 0)
        ok = rename(folder, target) == 0;
    else if (ok && renameat2(AT_FDCWD, folder, AT_FDCWD, target, RENAME_EXCHANGE) != 0)
        ok = replace_in_two_steps(change, folder, target);
    if (ok)
        (void)fsync(change->lock);
    else
        error_set(err, "cannot put the catalog at %s: %s", target, strerror(errno));
    return ok;
}

void store_end(struct store_change *change)
{
    if (change->scratch)
        delete_tree(change->scratch);
    if (change->lock >= 0)
        close(change->lock);
    free(change->scratch);
    free(change->home);
}

static bool explain_absence(const char *name, struct error *err)
{
    AUTO_FREE(strlist) paths = {0};
    AUTO_FREE(strlist) names = {0};
    store_list(&paths);
    const char *elsewhere = NULL;
    vec_each(path, &paths) {
        strlist_add(&names, file_base_name(*path));
        if (text_equal(file_base_name(*path), name))
            elsewhere = *path;
    }
    char *list = strlist_join(&names, ", ");
    if (elsewhere)
        error_set(err, "%s belongs to the system; remove it the way it was installed", elsewhere);
    else
        error_usage(err, "no catalog is named \"%s\"; %s%s", name,
                    *list ? "imported: " : "none is imported", list);
    free(list);
    return false;
}

/* It moves out of sight first, so that nobody reads half of it. */
static bool discard(const char *path, struct error *err)
{
    struct store_change change;
    bool ok = store_begin(&change, NULL, err);
    if (ok && rename(path, PATH_OF("%s/removed", change.scratch)) != 0)
        ok = error_set(err, "cannot remove %s: %s", path, strerror(errno));
    store_end(&change);
    return ok;
}

bool store_remove(const char *name, struct error *err)
{
    char *home = store_check_name(name, err) ? places_data(STORE_FOLDER, err) : NULL;
    if (!home)
        return false;
    struct stat status;
    const char *path = PATH_OF("%s/%s", home, name);
    bool ok = lstat(path, &status) == 0 ? discard(path, err) : explain_absence(name, err);
    free(home);
    return ok;
}
