/* The container, virtual machine or service that a cgroup's path stands for. */
#ifndef PMTOP_PROC_CGROUP_LABEL_H
#define PMTOP_PROC_CGROUP_LABEL_H

enum {
    CGROUP_LABEL_SIZE = 96
};

/* "docker 3f2a1b9c0d12", "lxc web", "nginx.service"; else the path's last part, which is empty for
 * the root. It is outside text. Returns `out`. */
const char *cgroup_label(char out[static CGROUP_LABEL_SIZE], const char *path);

#endif
