#include "profile/symbols/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/text.h"

#define DEBUG_FOLDER "/usr/lib/debug"

enum {
    TABLES_LIMIT = 512 * MIB, /* what is read of a file for its names and its unwind tables */
    CHECKSUM_LIMIT = 512 * MIB,
};

static const char damaged[] = "is damaged, or no ELF file", huge[] = "is too large to read";

int open_regular(const char *path, struct stat *status)
{
    const int handle = open(path, O_PATH | O_CLOEXEC);
    if (handle < 0)
        return -1;
    const char *link = PATH_OF("/proc/self/fd/%d", handle);
    const bool regular = fstat(handle, status) == 0 && S_ISREG(status->st_mode);
    const int fd = regular ? open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    const int failure = regular ? errno : EINVAL;
    close(handle);
    errno = failure;
    return fd;
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

/* Past 65,279 sections their number stands elsewhere, and libelf makes room for any that it finds
 * there. No linked program has so many. */
static bool has_plain_header(int fd)
{
    union {
        Elf32_Ehdr narrow;
        Elf64_Ehdr wide;
    } header;
    if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
        memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    if (header.wide.e_ident[EI_CLASS] == ELFCLASS32)
        return (header.narrow.e_shnum || !header.narrow.e_shoff) &&
               header.narrow.e_phnum != PN_XNUM;
    return (header.wide.e_shnum || !header.wide.e_shoff) && header.wide.e_phnum != PN_XNUM;
}

static bool take_room(uint64_t *room, uint64_t size)
{
    const bool fits = size <= *room;
    *room -= fits ? size : 0;
    return fits;
}

/* The tables of strings are checked first, since a section's name comes from one. */
static const char *check_sizes(const struct elf_file *file, bool *is_read_whole)
{
    uint64_t room = TABLES_LIMIT;
    GElf_Shdr header;
    Elf_Scn *section = NULL;
    while ((section = libdw.elf_nextscn(file->elf, section))) {
        if (!libdw.gelf_getshdr(section, &header))
            return damaged;
        const GElf_Word type = header.sh_type;
        if (type != SHT_STRTAB && type != SHT_SYMTAB && type != SHT_DYNSYM && type != SHT_NOTE)
            continue;
        if (header.sh_flags & SHF_COMPRESSED)
            return damaged;
        if (!take_room(&room, header.sh_size))
            return huge;
    }
    bool has_unwind_section = false;
    for (const char *name; elf_file_next_section(file, &section, &header, &name);) {
        has_unwind_section |= text_equal(name, ".eh_frame");
        if ((text_starts_with(name, ".eh_frame") || text_starts_with(name, ".gnu_debug")) &&
            !take_room(&room, header.sh_size))
            return huge;
    }
    /* Without the section, libdw reads from the unwind table's segment to the end of the file. */
    GElf_Phdr segment;
    for (int i = 0; !has_unwind_section && libdw.gelf_getphdr(file->elf, i, &segment); i++) {
        if ((segment.p_type == PT_NOTE && !take_room(&room, segment.p_filesz)) ||
            (segment.p_type == PT_GNU_EH_FRAME && file->status.st_size > TABLES_LIMIT))
            return huge;
        *is_read_whole |= segment.p_type == PT_GNU_EH_FRAME;
    }
    return NULL;
}

/* When libelf comes to read a whole file, it loses the sections that it has read before. */
static const char *reopen_whole(struct elf_file *file)
{
    Elf *whole = libdw.elf_begin(file->fd, ELF_C_READ, NULL);
    if (!whole)
        return damaged;
    libdw.elf_end(file->elf);
    file->elf = whole;
    return libdw.elf_rawfile(whole, NULL) ? NULL : damaged;
}

const char *elf_file_adopt(struct elf_file *file, int fd)
{
    *file = (struct elf_file){.fd = fd};
    if (fstat(fd, &file->status) == 0 && has_plain_header(fd))
        file->elf = libdw.elf_begin(fd, ELF_C_READ, NULL);
    if (!file->elf) {
        close(fd);
        return damaged;
    }
    bool is_read_whole = false;
    const char *trouble = check_sizes(file, &is_read_whole);
    if (!trouble && is_read_whole)
        trouble = reopen_whole(file);
    if (trouble) {
        elf_file_close(file);
        return trouble;
    }
    const void *id = NULL;
    const ssize_t size = libdw.dwelf_elf_gnu_build_id(file->elf, &id);
    if (size > 0) {
        file->build_id.size = (uint8_t)(size < BUILD_ID_LIMIT ? size : BUILD_ID_LIMIT);
        memcpy(file->build_id.bytes, id, file->build_id.size);
    }
    return NULL;
}

const char *elf_file_open(struct elf_file *file, const char *path)
{
    *file = (struct elf_file){0};
    const int fd = open_regular(path, &file->status);
    if (fd >= 0)
        return elf_file_adopt(file, fd);
    switch (errno) {
    case EINVAL:
        return "is no regular file";
    case EACCES:
    case EPERM:
        return "may not be read by this user";
    case ENOENT:
    case ENOTDIR:
        return "is gone";
    default:
        return "could not be opened";
    }
}

void elf_file_close(struct elf_file *file)
{
    if (!file->elf)
        return;
    libdw.elf_end(file->elf);
    close(file->fd);
    *file = (struct elf_file){0};
}

bool elf_file_next_section(const struct elf_file *file, Elf_Scn **section, GElf_Shdr *header,
                           const char **name)
{
    *section = libdw.elf_nextscn(file->elf, *section);
    if (!*section || !libdw.gelf_getshdr(*section, header))
        return false;
    size_t names = 0;
    libdw.elf_getshdrstrndx(file->elf, &names);
    *name = libdw.elf_strptr(file->elf, names, header->sh_name);
    *name = *name ? *name : "";
    return true;
}

static bool has_checksum(const struct elf_file *file, GElf_Word wanted)
{
    unsigned char block[16 * KIB];
    uLong sum = 0;
    if (file->status.st_size > CHECKSUM_LIMIT)
        return false;
    for (off_t at = 0; at < file->status.st_size;) {
        const ssize_t size = pread(file->fd, block, sizeof(block), at);
        if (size <= 0)
            return false;
        sum = libdw.crc32(sum, block, (uInt)size);
        at += size;
    }
    return sum == wanted;
}

static void list_debug_paths(const struct build_id *id, const char *link, const char *root,
                             const char *path, struct strlist *paths)
{
    if (id->size) {
        AUTO_FREE(strbuf) hex = {0};
        for (size_t i = 0; i < id->size; i++)
            strbuf_addf(&hex, i ? "%02x" : "%02x/", id->bytes[i]);
        strlist_addf(paths, "%s" DEBUG_FOLDER "/.build-id/%s.debug", root, hex.text);
    }
    if (link && !strchr(link, '/')) {
        const char *folder = PARENT_OF(path);
        strlist_addf(paths, "%s%s/%s", root, folder, link);
        strlist_addf(paths, "%s%s/.debug/%s", root, folder, link);
        strlist_addf(paths, "%s" DEBUG_FOLDER "%s/%s", root, folder, link);
    }
}

bool elf_file_open_debug(struct elf_file *debug, const struct elf_file *file, const char *root,
                         const char *path)
{
    GElf_Word checksum = 0;
    const char *link = libdw.dwelf_elf_gnu_debuglink(file->elf, &checksum);
    AUTO_FREE(strlist) paths = {0};
    list_debug_paths(&file->build_id, link, root, path, &paths);
    list_debug_paths(&file->build_id, link, "", path, &paths);
    *debug = (struct elf_file){0};
    for (size_t i = 0; i < paths.count && !debug->elf; i++) {
        if (elf_file_open(debug, paths.items[i]))
            continue;
        const bool is_itself = debug->status.st_ino == file->status.st_ino &&
                               debug->status.st_dev == file->status.st_dev;
        if (is_itself || !(file->build_id.size ? build_id_equal(&debug->build_id, &file->build_id)
                                               : has_checksum(debug, checksum)))
            elf_file_close(debug);
    }
    return debug->elf != NULL;
}
