#include "base/files/save.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files/file.h"
#include "base/number.h"

/* Nothing here allocates, so running out of memory cannot leave a temporary file behind. */

enum {
    LINK_LIMIT = 40,
    FILE_MODE = 0666,
    FOLDER_MODE = 0777
};

/* The length of the folder part, with its final slash. */
static int folder_length(const char *path)
{
    return (int)(file_base_name(path) - path);
}

static void folder_of(const char *path, char folder[static PATH_MAX])
{
    snprintf(folder, PATH_MAX, "%.*s.", folder_length(path), path);
}

/* Unlike realpath(), this takes a link whose target does not exist yet. */
static int follow_links(const char *path, char target[static PATH_MAX])
{
    if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    for (int links = 0; links < LINK_LIMIT; links++) {
        char link[PATH_MAX];
        const ssize_t length = readlink(target, link, sizeof(link) - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        link[length] = '\0';
        const int kept = link[0] == '/' ? 0 : folder_length(target);
        if (kept + length >= PATH_MAX)
            return ENAMETOOLONG;
        memcpy(target + kept, link, (size_t)length + 1);
    }
    return ELOOP;
}

int save_write_all(int fd, const char *bytes, size_t size)
{
    while (size) {
        const ssize_t written = write(fd, bytes, size);
        if (written < 0 && errno == EAGAIN)
            poll(&(struct pollfd){fd, POLLOUT, 0}, 1, -1);
        else if (written < 0 && errno != EINTR)
            return errno;
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        }
    }
    return 0;
}

/* Keeps the first failure. */
static int close_after(int fd, int failure)
{
    return close(fd) < 0 && !failure ? errno : failure;
}

static int write_in_place(const char *path, const char *bytes, size_t size)
{
    const int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
    return fd < 0 ? errno : close_after(fd, save_write_all(fd, bytes, size));
}

static bool find_sudo_user(struct stat *heir)
{
    const char *user = getenv("SUDO_UID"), *group = getenv("SUDO_GID");
    uint64_t uid = 0, gid = 0;
    if (!user || !group || !number_parse(user, &uid) || !number_parse(group, &gid))
        return false;
    heir->st_uid = (uid_t)uid;
    heir->st_gid = (gid_t)gid;
    return true;
}

/* Whether root is writing for another user, and then for whom. In a folder that is everybody's,
 * such as /tmp, only sudo can tell. */
static bool find_heir(const char *path, struct stat *heir)
{
    char folder[PATH_MAX];
    folder_of(path, folder);
    if (geteuid() != 0 || stat(folder, heir) < 0)
        return false;
    return ((heir->st_mode & S_IWOTH) && find_sudo_user(heir)) || heir->st_uid != 0;
}

/* Some file systems have neither owners nor modes, and the file is good without them. */
static void inherit_rights(int fd, const char *target)
{
    struct stat model;
    const bool replaces = stat(target, &model) == 0;
    if (replaces)
        fchmod(fd, model.st_mode & ACCESSPERMS);
    if (replaces || find_heir(target, &model))
        (void)!fchown(fd, model.st_uid, model.st_gid);
}

void save_adopt_owner(const char *path)
{
    struct stat heir;
    if (find_heir(path, &heir))
        (void)!lchown(path, heir.st_uid, heir.st_gid);
}

static int put_in_place(const char *temporary, const char *target, enum save_mode mode)
{
    if (mode != SAVE_NEW)
        return rename(temporary, target) < 0 ? errno : 0;
    if (renameat2(AT_FDCWD, temporary, AT_FDCWD, target, RENAME_NOREPLACE) == 0)
        return 0;
    /* NFS lacks that flag, but has links. */
    if ((errno != EINVAL && errno != ENOSYS) || link(temporary, target) < 0)
        return errno;
    unlink(temporary);
    return 0;
}

/* The file is already whole under its name, so a failure here is not worth reporting. */
static void flush_folder(const char *path)
{
    char folder[PATH_MAX];
    folder_of(path, folder);
    const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

static int write_beside(const char *target, const char *bytes, size_t size, enum save_mode mode)
{
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof(temporary), "%.*s.pmtop-%d-%llx.tmp", folder_length(target),
                 target, (int)getpid(), (unsigned long long)clock_now_ns()) >= PATH_MAX)
        return ENAMETOOLONG;
    const int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
    if (fd < 0)
        return errno;

    inherit_rights(fd, target);
    int failure = save_write_all(fd, bytes, size);
    if (!failure && mode != SAVE_REFRESH && fsync(fd) < 0)
        failure = errno;
    failure = close_after(fd, failure);
    if (!failure)
        failure = put_in_place(temporary, target, mode);
    if (failure)
        unlink(temporary);
    else if (mode != SAVE_REFRESH)
        flush_folder(target);
    return failure;
}

const char *save_advice(int failure)
{
    switch (failure) {
    case ENOSPC:
    case EDQUOT:
        return "; free some space and try again";
    case EACCES:
    case EPERM:
    case EROFS:
        return "; check who may write to its folder";
    case ENOENT:
    case ENOTDIR:
        return "; check that its folder exists";
    default:
        return "";
    }
}

bool save_names_descriptor(const char *path)
{
    return strncmp(path, "/dev/std", strlen("/dev/std")) == 0 ||
           strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

static bool is_stream(const char *path)
{
    struct stat status;
    return save_names_descriptor(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

bool save_file(const char *path, const char *bytes, size_t size, enum save_mode mode,
               struct error *err)
{
    int failure = 0;
    if (is_stream(path)) {
        failure = write_in_place(path, bytes, size);
    } else {
        char target[PATH_MAX];
        failure = follow_links(path, target);
        if (!failure)
            failure = write_beside(target, bytes, size, mode);
    }
    return !failure ||
           error_set(err, "cannot write %s: %s%s", path, strerror(failure), save_advice(failure));
}

bool save_make_folders(const char *path, struct error *err)
{
    char folder[PATH_MAX];
    const size_t length = strlen(path);
    if (length >= sizeof(folder))
        return error_set(err, "cannot make the folder %s: %s", path, strerror(ENAMETOOLONG));
    for (size_t end = 1; end <= length; end++) {
        if (path[end] && path[end] != '/')
            continue;
        memcpy(folder, path, end);
        folder[end] = '\0';
        if (mkdir(folder, FOLDER_MODE) == 0) {
            save_adopt_owner(folder);
            continue;
        }
        const int failure = errno == EEXIST ? ENOTDIR : errno;
        if (!file_is_folder(folder))
            return error_set(err, "cannot make the folder %s: %s%s", folder, strerror(failure),
                             save_advice(failure));
    }
    return true;
}
