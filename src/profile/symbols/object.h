/* The programs and libraries that processes have mapped. Each is read once, when a sample first
 * falls into it, and shared by all who map it. */
#ifndef PMTOP_PROFILE_SYMBOLS_OBJECT_H
#define PMTOP_PROFILE_SYMBOLS_OBJECT_H

#include <pthread.h>

#include "profile/symbols/lines.h"
#include "profile/symbols/table.h"

#define VDSO_NAME "[vdso]"

/* What the kernel tells of a mapped file: its build id, or else its inode. */
struct file_id {
    struct build_id build_id;
    uint64_t device, inode;
};

struct object {
    uint32_t id; /* above 0, and never used again */
    char *path;  /* as its process sees it */
    struct file_id file_id;
    size_t users;
    uint64_t released; /* orders the objects without users */

    pid_t tried_through; /* the last thread through which it could not be opened */
    char *remark;        /* why functions have no name, and the fix; set by object_load() */
    struct elf_file file, debug;
    VEC(GElf_Phdr) segments;
    struct symbol_table symbols; /* with nameless ones, where only the unwind table knows them */
    Dwarf_CFI *cfi;              /* may be NULL */
    struct line_reader dwarf;    /* open only for its .debug_frame */
    bool has_sought_dwarf;
};

/* For one thread, but for objects_open_debug_info(). */
struct objects {
    VEC_OF(struct object *);
    pthread_mutex_t lock; /* over the list and the objects' files */
    uint32_t last_id;
    uint64_t releases;
};

void objects_init(struct objects *objects);
void objects_free(struct objects *objects);

/* Counts a user. Of the objects that have lost their last one, only a few are kept. */
struct object *objects_get(struct objects *objects, const char *path, const struct file_id *id);
void objects_release(struct objects *objects, struct object *object);

/* Reads it, unless that is done, through a thread that has it mapped at that range. */
void object_load(struct objects *objects, struct object *object, pid_t tid, uint64_t start,
                 uint64_t end);

/* Reads an object whose `file`, and `debug` if it has one, are open. */
void object_read_tables(struct object *object);

/* The rules in .debug_frame, where Go keeps them, or NULL. They are read at the first call. */
Dwarf_CFI *object_debug_frame(struct object *object);

/* Turns a place in the file into the address that its tables use. */
bool object_address(const struct object *object, uint64_t offset, uint64_t *address);

/* A new descriptor of the file that would hold the object's source lines, or -1. */
int objects_open_debug_info(struct objects *objects, uint32_t id);

#endif
