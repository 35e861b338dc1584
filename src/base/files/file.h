/* Reading files within a limit, and the folders that they live in. */
#ifndef PMTOP_BASE_FILES_FILE_H
#define PMTOP_BASE_FILES_FILE_H

#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/containers/strlist.h"
#include "base/error.h"
#include "base/strbuf.h"

enum {
    KIB = 1024,
    MIB = 1024 * 1024,
    PATH_ROOM = PATH_MAX + NAME_MAX,
};

/* A path from a printf format, which lasts to the end of the enclosing block. One that does not fit
 * is still too long for the kernel, so it never names another file. */
#define PATH_OF(...) file_format_path((char[PATH_ROOM]){0}, __VA_ARGS__)
char *file_format_path(char out[static PATH_ROOM], const char *format, ...) PRINTF_LIKE(2, 3);

/* Appends the file's bytes. Returns 0 or an errno: EFBIG past `limit`. */
int file_read_bytes(const char *path, size_t limit, struct strbuf *out);

/* The file as decode_text() leaves it, for the caller to free. NULL on failure, with the path in
 * the message. */
char *file_read_text(const char *path, size_t limit, struct error *err);

/* Adds the folder's names, without those that start with a dot, in natural order. Returns 0 or
 * an errno. */
int file_list(const char *folder, struct strlist *names);

/* These follow links. */
bool file_exists(const char *path);
bool file_is_folder(const char *path);
bool file_is_regular(const char *path);

/* realpath(), for the caller to free. NULL, with errno set, when the path leads nowhere. */
char *file_real_path(const char *path);

/* To the functions above, a file on a failing disk, or one that we lack a descriptor for, looks
 * absent. So a job that searches folders forgets first and checks last: the check fails with the
 * first such trouble that this thread has met since. */
void file_forget_trouble(void);
bool file_check_trouble(struct error *err);

/* The last component, inside `path`. */
const char *file_base_name(const char *path);

/* The folder that holds `path`, which lasts as PATH_OF() does. */
#define PARENT_OF(path) dirname(PATH_OF("%s", path))

#endif
