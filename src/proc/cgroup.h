/* The cgroup hierarchy that holds the perf_event controller. */
#ifndef PMTOP_PROC_CGROUP_H
#define PMTOP_PROC_CGROUP_H

#include <stdint.h>
#include <sys/types.h>

#include "base/containers/strlist.h"
#include "base/error.h"

/* Opens a cgroup given by its path in the hierarchy or in the file system; -1 on failure. */
int cgroup_open(const char *name, struct error *err);

/* Adds the path in the hierarchy of a cgroup that is given in either way, unless `paths` has it. */
bool cgroup_add_path(struct strlist *paths, const char *name, struct error *err);

/* The same for each cgroup that matches a basic regular expression. As in perf, that may match
 * anywhere in the path, less its first slash. */
bool cgroup_add_matches(struct strlist *paths, const char *pattern, struct error *err);

/* Refuses paths of which one lies within another, since their sum would count some tasks twice. */
bool cgroup_check_apart(const struct strlist *paths, struct error *err);

/* Whether the cgroup that was opened has been removed, even if another now has its name. */
bool cgroup_is_removed(int fd);

/* A process's path in the hierarchy, for the caller to free; NULL when not known. */
char *cgroup_of_process(pid_t pid);

struct cgroup_name {
    uint64_t id;
    char *path; /* NULL for one that was looked for in vain */
};

/* Paths by the ids that samples carry. A zeroed one is empty. */
struct cgroup_names {
    VEC_OF(struct cgroup_name);
    bool fresh; /* clear it to allow one more walk through the hierarchy */
};

/* NULL when not known. The text lasts until the next call. */
const char *cgroup_names_find(struct cgroup_names *names, uint64_t id);
void cgroup_names_free(struct cgroup_names *names);

#endif
