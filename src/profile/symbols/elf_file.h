/* Opening the files that a sampled process names. They are another user's, and may be anything. */
#ifndef PMTOP_PROFILE_SYMBOLS_ELF_FILE_H
#define PMTOP_PROFILE_SYMBOLS_ELF_FILE_H

#include <sys/stat.h>

#include "profile/symbols/libdw.h"

/* Opens a regular file to read, and touches no FIFO or device. -1, with errno set, otherwise. */
int open_regular(const char *path, struct stat *status);

enum {
    BUILD_ID_LIMIT = 20
};

struct build_id {
    uint8_t size; /* 0: none */
    uint8_t bytes[BUILD_ID_LIMIT];
};

bool build_id_equal(const struct build_id *a, const struct build_id *b);

/* It is read and never mapped, so that its owner cannot fault us by cutting it short. A zeroed one
 * is closed. */
struct elf_file {
    Elf *elf;
    int fd;
    struct stat status;
    struct build_id build_id;
};

/* These return NULL, or why the file is of no use: "is damaged". The second takes over `fd`. */
const char *elf_file_open(struct elf_file *file, const char *path);
const char *elf_file_adopt(struct elf_file *file, int fd);

void elf_file_close(struct elf_file *file);

/* Steps to the next section, from NULL to the first. The name is "" where it has none. */
bool elf_file_next_section(const struct elf_file *file, Elf_Scn **section, GElf_Shdr *header,
                           const char **name);

/* Opens the separate debug file of `file`, which is at `path` under the folder `root`: by its
 * build id or its .gnu_debuglink, under `root` and then under our own. */
bool elf_file_open_debug(struct elf_file *debug, const struct elf_file *file, const char *root,
                         const char *path);

#endif
