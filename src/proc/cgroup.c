#include "proc/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <mntent.h>
#include <regex.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/text.h"

enum {
    NAME_LIMIT = 16384
};

/* A version 1 mount takes the controller away from version 2. The caller frees the result. */
static char *find_hierarchy(void)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    if (!mounts)
        return NULL;
    char *root = NULL;
    struct mntent mount;
    char line[4096];
    while (getmntent_r(mounts, &mount, line, sizeof line)) {
        const bool holds = text_equal(mount.mnt_type, "cgroup") && hasmntopt(&mount, "perf_event");
        if (holds || (!root && text_equal(mount.mnt_type, "cgroup2"))) {
            free(root);
            root = mem_strdup(mount.mnt_dir);
        }
    }
    endmntent(mounts);
    return root;
}

static int open_within(const char *root, const char *path, const char *name, struct error *err)
{
    const int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) {
        if (errno == ENOENT || errno == ENOTDIR)
            error_set(err, "there is no cgroup '%s' under %s; /proc/PID/cgroup names a process's",
                      name, root);
        else
            error_set(err, "cannot open the cgroup %s: %s", path, strerror(errno));
        return -1;
    }
    struct stat hierarchy;
    struct stat cgroup;
    if (stat(root, &hierarchy) == 0 && fstat(fd, &cgroup) == 0 && hierarchy.st_dev == cgroup.st_dev)
        return fd;
    close(fd);
    error_set(err,
              "'%s' is not in the cgroup hierarchy that has the perf_event controller; name a "
              "cgroup under %s",
              name, root);
    return -1;
}

int cgroup_open(const char *name, struct error *err)
{
    if (text_is_empty(name)) {
        error_usage(err, "the cgroup's name is empty; the root cgroup is /");
        return -1;
    }
    char *root = find_hierarchy();
    if (!root) {
        error_set(err, "no cgroup hierarchy with the perf_event controller is mounted; as root: "
                       "mount -t cgroup2 none /sys/fs/cgroup");
        return -1;
    }
    const char *inside = PATH_OF("%s/%s", root, name);
    const bool whole_path = name[0] == '/' && !file_exists(inside) && file_is_folder(name);
    const int fd = open_within(root, whole_path ? name : inside, name, err);
    free(root);
    return fd;
}

bool cgroup_add_path(struct strlist *paths, const char *name, struct error *err)
{
    const int fd = cgroup_open(name, err);
    if (fd < 0)
        return false;
    char *root = find_hierarchy();
    char whole[PATH_MAX];
    const bool is_within =
        root && realpath(PATH_OF("/proc/self/fd/%d", fd), whole) && text_starts_with(whole, root);
    const char *path = !is_within ? name : whole[strlen(root)] ? whole + strlen(root) : "/";
    if (!strlist_has(paths, path))
        strlist_add(paths, path);
    free(root);
    close(fd);
    return true;
}

bool cgroup_check_apart(const struct strlist *paths, struct error *err)
{
    vec_each(outer, paths) {
        vec_each(inner, paths) {
            if (inner != outer && text_starts_with(*inner, *outer) &&
                (text_equal(*outer, "/") || (*inner)[strlen(*outer)] == '/'))
                return error_usage(
                    err, "the cgroup %s lies within %s, so their sum would count it twice", *inner,
                    *outer);
        }
    }
    return true;
}

bool cgroup_is_removed(int fd)
{
    struct stat status;
    return fstatat(fd, "cgroup.procs", &status, 0) != 0 && errno == ENOENT;
}

char *cgroup_of_process(pid_t pid)
{
    AUTO_FREE(strbuf) text = {0};
    file_read_bytes(PATH_OF("/proc/%d/cgroup", (int)pid), MIB, &text);
    const char *found = NULL;
    char *cursor = text.text;
    for (char *line = cursor ? text_next_line(&cursor) : NULL; line;
         line = text_next_line(&cursor)) {
        char *name = strstr(line, ":/");
        if (!name)
            continue;
        *name = '\0';
        if (strstr(line, "perf_event") || (!found && text_equal(line, "0:")))
            found = name + 1;
    }
    return mem_strdup(found);
}

static int compare_ids(const void *a, const void *b)
{
    const uint64_t left = ((const struct cgroup_name *)a)->id;
    const uint64_t right = ((const struct cgroup_name *)b)->id;
    return (left > right) - (left < right);
}

static const struct cgroup_name *look_up(const struct cgroup_names *names, uint64_t id)
{
    const struct cgroup_name key = {.id = id};
    return names->count ? bsearch(&key, names->items, names->count, sizeof key, compare_ids) : NULL;
}

/* NULL at the end. `*error` keeps the errno of any trouble but a cgroup's going meanwhile. */
static const FTSENT *next_cgroup(FTS *tree, struct stat *status, int *error)
{
    for (;;) {
        errno = 0;
        const FTSENT *entry = fts_read(tree);
        int trouble = entry ? entry->fts_errno : errno;
        if (entry && entry->fts_info == FTS_D) {
            if (stat(entry->fts_path, status) == 0)
                return entry;
            trouble = errno;
        }
        if (trouble && trouble != ENOENT && trouble != ENODEV)
            *error = trouble;
        if (!entry)
            return NULL;
    }
}

/* A cgroup's id is the inode number of its folder. Returns why some may be missing, or 0. */
static int walk(struct cgroup_names *names)
{
    char *roots[] = {find_hierarchy(), NULL};
    if (!roots[0])
        return 0;
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV | FTS_NOSTAT, NULL);
    int error = tree ? 0 : errno;
    VEC(struct cgroup_name) found = {0};
    struct stat status;
    for (const FTSENT *entry; tree && (entry = next_cgroup(tree, &status, &error));) {
        if (names->count + found.count >= NAME_LIMIT) {
            error = EOVERFLOW;
            break;
        }
        const char *path = entry->fts_level == 0 ? "/" : entry->fts_path + strlen(roots[0]);
        if (!look_up(names, status.st_ino))
            vec_push(&found, (struct cgroup_name){status.st_ino, mem_strdup(path)});
    }
    vec_each(name, &found)
        vec_push(names, *name);
    vec_sort(names, compare_ids);
    vec_free(&found);
    if (tree)
        fts_close(tree);
    free(roots[0]);
    return error;
}

/* glibc's regexec() answers "no match" when memory runs out, and may leave ENOMEM when it did not.
 */
static bool matches_path(const regex_t *compiled, const char *path)
{
    for (int tries = 0; tries < 2; tries++) {
        errno = 0;
        const bool matches = regexec(compiled, path + 1, 0, NULL, 0) == 0;
        if (matches || errno != ENOMEM)
            return matches;
    }
    mem_exhausted();
}

bool cgroup_add_matches(struct strlist *paths, const char *pattern, struct error *err)
{
    regex_t compiled;
    const int error = regcomp(&compiled, pattern, REG_NOSUB);
    if (error == REG_ESPACE)
        mem_exhausted();
    if (error) {
        char why[100];
        regerror(error, &compiled, why, sizeof(why));
        return error_usage(err, "'%s' is not a regular expression: %s", pattern, why);
    }
    struct cgroup_names all = {0};
    AUTO_FREE(strlist) matches = {0};
    const int trouble = walk(&all);
    vec_each(name, &all) {
        if (matches_path(&compiled, name->path))
            strlist_add(&matches, name->path);
    }
    strlist_sort(&matches);
    vec_each(path, &matches) {
        if (!strlist_has(paths, *path))
            strlist_add(paths, *path);
    }
    cgroup_names_free(&all);
    regfree(&compiled);
    return !trouble || error_set(err, "cannot list all cgroups: %s; name them without a pattern",
                                 strerror(trouble));
}

const char *cgroup_names_find(struct cgroup_names *names, uint64_t id)
{
    if (id != 0 && !look_up(names, id) && !names->fresh) {
        if (names->count >= NAME_LIMIT)
            cgroup_names_free(names);
        walk(names);
        names->fresh = true;
        if (!look_up(names, id)) {
            vec_push(names, (struct cgroup_name){id, NULL});
            vec_sort(names, compare_ids);
        }
    }
    const struct cgroup_name *name = look_up(names, id);
    return name ? name->path : NULL;
}

void cgroup_names_free(struct cgroup_names *names)
{
    vec_each(name, names)
        free(name->path);
    vec_free(names);
}
