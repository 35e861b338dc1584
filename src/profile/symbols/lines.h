/* From an address to its line of source, by an object's DWARF. */
#ifndef PMTOP_PROFILE_SYMBOLS_LINES_H
#define PMTOP_PROFILE_SYMBOLS_LINES_H

#include "base/strbuf.h"
#include "profile/symbols/elf_file.h"

/* A zeroed one is closed. */
struct line_reader {
    struct elf_file file, shared; /* the second holds what dwz moved out of several files */
    Dwarf *dwarf, *shared_dwarf;
    Dwarf_Die unit; /* that of the last address */
    bool has_unit;
    struct strbuf path;
    struct strbuf source_path, source; /* the last file that was read for its text */
    struct strbuf text;
};

enum lines_outcome {
    LINES_FOUND,
    LINES_NONE,
    LINES_TOO_LARGE,
};

/* Takes over `fd`. libdw holds all of the DWARF in memory, so more than `limit` bytes of it are not
 * read. Close the reader whatever the outcome. */
enum lines_outcome line_reader_open(struct line_reader *reader, int fd, uint64_t limit);
void line_reader_close(struct line_reader *reader);

/* The strings last until the next call. */
struct source_line {
    const char *file;
    uint32_t number;
    const char *text; /* NULL unless the file is there, and no newer than the object */
};

bool line_reader_find(struct line_reader *reader, uint64_t address, struct source_line *line);

#endif
