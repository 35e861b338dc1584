#include "config/stored.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json_comments.h"

enum {
    LOCK_PATIENCE_SECONDS = 10
};

json_t *stored_parse(const char *text, const char *name, struct error *err)
{
    json_t *root = json_parse(text, name, err);
    if (!root || json_check_version(root, STORED_VERSION, name, err))
        return root;
    json_decref(root);
    return NULL;
}

bool stored_is_absent(const char *path)
{
    return access(path, F_OK) < 0 && (errno == ENOENT || errno == ENOTDIR);
}

bool stored_get_interval(const json_t *root, uint32_t *interval_ms, struct error *err)
{
    const json_t *value = json_member(root, "interval_ms");
    if (!value || json_is_null(value))
        return true;
    uint64_t number = 0;
    if (!json_to_number(value, &number) || number < INTERVAL_MIN_MS || number > INTERVAL_MAX_MS)
        return error_set(err, "\"interval_ms\" must be a whole number from %d to %d",
                         INTERVAL_MIN_MS, INTERVAL_MAX_MS);
    *interval_ms = (uint32_t)number;
    return true;
}

/* The key as the file spells it, which may be in another case. */
static const char *spelling_in(json_t *object, const char *key)
{
    const char *written = NULL;
    json_t *value = NULL;
    if (json_object_get(object, key))
        return key;
    json_object_foreach(object, written, value) {
        json_t *alone = json_pack("{s:O}", written, value);
        bool same = json_member(alone, key) != NULL;
        json_decref(alone);
        if (same)
            return written;
    }
    return key;
}

void stored_put(json_t *object, const char *key, json_t *value)
{
    if (value)
        json_object_set_new(object, spelling_in(object, key), value);
    else
        json_object_del(object, spelling_in(object, key));
}

/* Polls, because a pmtop stopped in the middle of a save must not hang this one. Where the file
 * system has no locks the save goes ahead: it is atomic all the same. */
static bool wait_for_lock(int fd)
{
    const uint64_t deadline = clock_now_ns() + LOCK_PATIENCE_SECONDS * NS_PER_SECOND;
    while (flock(fd, LOCK_EX | LOCK_NB) < 0 && (errno == EWOULDBLOCK || errno == EINTR)) {
        if (clock_now_ns() > deadline)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = 5 * NS_PER_MS}, NULL);
    }
    return true;
}

bool stored_lock(const char *path, int *lock, struct error *err)
{
    const char *folder = PARENT_OF(path);
    if (!save_make_folders(folder, err))
        return false;
    *lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return *lock < 0 || wait_for_lock(*lock) ||
           error_set(err, "another pmtop is still saving in %s; resume or end it", folder);
}

void stored_unlock(int lock)
{
    if (lock >= 0)
        close(lock);
}

bool stored_write(const char *path, const json_t *root, enum save_mode mode, struct error *err)
{
    const bool is_new = mode == SAVE_NEW || stored_is_absent(path);
    char *old = is_new ? mem_strdup("") : file_read_text(path, STORED_SIZE_LIMIT, err);
    if (!old)
        return false;
    struct strbuf values = {0}, text = {0};
    json_add_pretty(&values, root);
    json_add_with_comments(&text, values.text, old);
    strbuf_free(&values);
    free(old);
    bool ok = text.length <= STORED_SIZE_LIMIT
                  ? save_file(path, text.text, text.length, mode, err)
                  : error_set(err, "cannot write %s: it would pass the limit of 1 MiB", path);
    strbuf_free(&text);
    return ok;
}
