#include "profile/symbols/lines.h"

#include <dwarf.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/text.h"

enum {
    SOURCE_LIMIT = 16 * MIB,
    TEXT_LIMIT = 240,
};

static enum lines_outcome begin(const struct elf_file *file, uint64_t room, Dwarf **dwarf)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    for (const char *name; elf_file_next_section(file, &section, &header, &name);) {
        /* This older way of compressing does not tell its size here. */
        if (text_starts_with(name, ".zdebug"))
            return LINES_NONE;
        if (header.sh_flags & SHF_ALLOC || header.sh_type == SHT_SYMTAB ||
            header.sh_type == SHT_STRTAB)
            continue;
        GElf_Chdr packed;
        uint64_t size = header.sh_size;
        if (size <= room && header.sh_flags & SHF_COMPRESSED &&
            libdw.gelf_getchdr(section, &packed) && packed.ch_size > size)
            size = packed.ch_size;
        if (size > room)
            return LINES_TOO_LARGE;
        room -= size;
    }
    *dwarf = libdw.dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    return *dwarf ? LINES_FOUND : LINES_NONE;
}

enum lines_outcome line_reader_open(struct line_reader *reader, int fd, uint64_t limit)
{
    *reader = (struct line_reader){0};
    if (elf_file_adopt(&reader->file, fd))
        return LINES_NONE;
    enum lines_outcome outcome = begin(&reader->file, limit, &reader->dwarf);
    const char *path = NULL;
    const void *id = NULL;
    if (outcome != LINES_FOUND ||
        libdw.dwelf_dwarf_gnu_debugaltlink(reader->dwarf, &path, &id) <= 0)
        return outcome;

    /* Left to itself, libdw would open whatever the file names, a FIFO too. */
    char *own = file_real_path(PATH_OF("/proc/self/fd/%d", fd));
    const char *whole = path[0] == '/' ? path : PATH_OF("%s/%s", PARENT_OF(own ? own : "/"), path);
    outcome = elf_file_open(&reader->shared, whole)
                  ? LINES_NONE
                  : begin(&reader->shared, limit, &reader->shared_dwarf);
    if (outcome == LINES_FOUND)
        libdw.dwarf_setalt(reader->dwarf, reader->shared_dwarf);
    free(own);
    return outcome;
}

void line_reader_close(struct line_reader *reader)
{
    if (reader->dwarf)
        libdw.dwarf_end(reader->dwarf);
    if (reader->shared_dwarf)
        libdw.dwarf_end(reader->shared_dwarf);
    elf_file_close(&reader->file);
    elf_file_close(&reader->shared);
    strbuf_free(&reader->path);
    strbuf_free(&reader->source_path);
    strbuf_free(&reader->source);
    strbuf_free(&reader->text);
    *reader = (struct line_reader){0};
}

/* Clang writes no index of the units' addresses, so each unit is asked. */
static bool find_unit(struct line_reader *reader, uint64_t address)
{
    if (reader->has_unit && libdw.dwarf_haspc(&reader->unit, address) > 0)
        return true;
    reader->has_unit = false;
    for (Dwarf_CU *unit = NULL;
         !reader->has_unit &&
         libdw.dwarf_get_units(reader->dwarf, unit, &unit, NULL, NULL, &reader->unit, NULL) == 0;)
        reader->has_unit = libdw.dwarf_haspc(&reader->unit, address) > 0;
    return reader->has_unit;
}

/* The object's owner chose the path, so root must not be led to show a file that is closed to
 * them. */
static void read_source(struct line_reader *reader, const char *path)
{
    strbuf_truncate(&reader->source_path, 0);
    strbuf_add(&reader->source_path, path);
    strbuf_truncate(&reader->source, 0);
    struct stat status;
    const int fd = open_regular(path, &status);
    if (fd < 0)
        return;
    const struct stat *object = &reader->file.status;
    if (status.st_size <= SOURCE_LIMIT && status.st_mtime <= object->st_mtime &&
        (status.st_uid == object->st_uid || status.st_mode & S_IROTH)) {
        const size_t size = (size_t)status.st_size;
        const ssize_t got = read(fd, strbuf_extend(&reader->source, size), size);
        strbuf_truncate(&reader->source, got > 0 ? (size_t)got : 0);
    }
    close(fd);
}

static const char *text_of(struct line_reader *reader, const char *path, uint32_t number)
{
    if (!text_equal(strbuf_text(&reader->source_path), path))
        read_source(reader, path);
    const char *line = strbuf_text(&reader->source);
    for (; number > 1 && *line; number--) {
        line = strchrnul(line, '\n');
        line += *line == '\n';
    }
    line += strspn(line, " \t");
    const size_t length = strcspn(line, "\r\n");
    strbuf_truncate(&reader->text, 0);
    strbuf_add_bytes(&reader->text, line, length < TEXT_LIMIT ? length : TEXT_LIMIT);
    return length ? reader->text.text : NULL;
}

bool line_reader_find(struct line_reader *reader, uint64_t address, struct source_line *line)
{
    Dwarf_Line *row =
        find_unit(reader, address) ? libdw.dwarf_getsrc_die(&reader->unit, address) : NULL;
    const char *file = row ? libdw.dwarf_linesrc(row, NULL, NULL) : NULL;
    int number = 0;
    if (!file || libdw.dwarf_lineno(row, &number) != 0 || number <= 0)
        return false;
    Dwarf_Attribute attribute;
    const char *folder =
        libdw.dwarf_formstring(libdw.dwarf_attr(&reader->unit, DW_AT_comp_dir, &attribute));
    strbuf_truncate(&reader->path, 0);
    if (file[0] != '/' && folder && folder[0] == '/')
        strbuf_addf(&reader->path, "%s/", folder);
    strbuf_add(&reader->path, file);
    *line = (struct source_line){.file = reader->path.text, .number = (uint32_t)number};
    if (line->file[0] == '/')
        line->text = text_of(reader, line->file, line->number);
    return true;
}
