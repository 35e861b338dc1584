/* What each sampled process has mapped for running, kept up to date from the kernel's records. */
#ifndef PMTOP_PROFILE_SYMBOLS_MAPS_H
#define PMTOP_PROFILE_SYMBOLS_MAPS_H

#include "base/containers/index.h"
#include "proc/proc.h"
#include "profile/symbols/object.h"

struct mapping {
    uint64_t start, end, offset;
    struct object *object; /* NULL for anonymous memory, into which a JIT writes */
};

struct address_space {
    pid_t pid;
    pid_t tid; /* the thread that was sampled last, through which /proc is asked */
    char comm[COMM_SIZE];
    VEC(struct mapping) mappings; /* by address */
    bool exited, seen, stale;
    bool is_unread; /* /proc told nothing through `tid` */

    struct symbol_table jit;
    const char *jit_remark;
    off_t jit_size;
    uint64_t jit_due_ns; /* when its map may be read again */
};

/* Zero it, and then call objects_init(). */
struct maps {
    struct objects objects;
    VEC(struct address_space *) spaces;
    struct index by_pid;
};

/* One that the records have not told of is read from /proc. It lasts until maps_sweep(). */
struct address_space *maps_space(struct maps *maps, pid_t pid, pid_t tid);

void maps_fork(struct maps *maps, pid_t pid, pid_t parent);
void maps_exec(struct maps *maps, pid_t pid, const char *comm);
void maps_rename(struct maps *maps, pid_t pid, const char *comm);
void maps_exit(struct maps *maps, pid_t pid);
void maps_add(struct maps *maps, pid_t pid, struct mapping range, const char *path,
              const struct file_id *id);

/* After records were lost: each process that still runs is read from /proc again. */
void maps_doubt(struct maps *maps);

/* Forgets the processes that have exited; with `thorough`, also those whose exit was not seen. */
void maps_sweep(struct maps *maps, bool thorough);

void maps_free(struct maps *maps);

/* An instruction of a process. */
struct code_address {
    bool is_mapped;
    struct object *object; /* loaded, as far as it can be; NULL for anonymous memory */
    bool in_tables;        /* `address` is the one that the object's tables use */
    uint64_t address;      /* or else the place in the file; without an object, the process's own */
};

struct code_address maps_locate(struct maps *maps, struct address_space *space, uint64_t address);

/* The name in the process's JIT map; NULL, with `jit_remark` set, when it has none. */
const char *maps_jit_name(struct address_space *space, uint64_t address);

#endif
