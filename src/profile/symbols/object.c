#include "profile/symbols/object.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/save.h"
#include "base/text.h"

enum {
    UNUSED_LIMIT = 48,
    DEBUG_FRAME_LIMIT = 64 * MIB, /* of all of its DWARF, which libdw reads as a whole */
    PLT_RANK = UINT32_MAX - 1,
    NAMELESS_RANK = UINT32_MAX,
};

void objects_init(struct objects *objects)
{
    *objects = (struct objects){0};
    pthread_mutex_init(&objects->lock, NULL);
}

static void free_object(struct object *object)
{
    if (object->cfi)
        libdw.dwarf_cfi_end(object->cfi);
    line_reader_close(&object->dwarf);
    elf_file_close(&object->file);
    elf_file_close(&object->debug);
    symbol_table_free(&object->symbols);
    vec_free(&object->segments);
    free(object->path);
    free(object->remark);
    free(object);
}

void objects_free(struct objects *objects)
{
    vec_each(object, objects)
        free_object(*object);
    vec_free(objects);
    pthread_mutex_destroy(&objects->lock);
}

static void drop(struct objects *objects, size_t at)
{
    struct object *object = objects->items[at];
    pthread_mutex_lock(&objects->lock);
    vec_remove(objects, at);
    pthread_mutex_unlock(&objects->lock);
    free_object(object);
}

/* A file without a build id keeps its inode when it is written over. */
static bool was_rewritten(const struct object *object)
{
    struct stat now;
    const struct stat *then = &object->file.status;
    return !object->file_id.build_id.size && object->file.elf &&
           (fstat(object->file.fd, &now) != 0 || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}

struct object *objects_get(struct objects *objects, const char *path, const struct file_id *id)
{
    for (size_t i = 0; i < objects->count; i++) {
        struct object *object = objects->items[i];
        if (object->file_id.inode != id->inode || object->file_id.device != id->device ||
            !build_id_equal(&object->file_id.build_id, &id->build_id) ||
            !text_equal(object->path, path) || was_rewritten(object))
            continue;
        object->users++;
        return object;
    }
    struct object *object = mem_alloc(sizeof(*object));
    *object = (struct object){
        .id = ++objects->last_id, .path = mem_strdup(path), .file_id = *id, .users = 1};
    pthread_mutex_lock(&objects->lock);
    *vec_add(objects) = object;
    pthread_mutex_unlock(&objects->lock);
    return object;
}

void objects_release(struct objects *objects, struct object *object)
{
    if (--object->users)
        return;
    object->released = object->file.elf ? ++objects->releases : 0;
    size_t unused = 0, oldest = 0;
    for (size_t i = 0; i < objects->count; i++) {
        if (!objects->items[i]->users &&
            (!unused++ || objects->items[i]->released < objects->items[oldest]->released))
            oldest = i;
    }
    if (unused > UNUSED_LIMIT)
        drop(objects, oldest);
}

/* Of a function's aliases, people know the plainest: qsort_r, not __GI___qsort_r. */
static uint32_t rank_of(const GElf_Sym *symbol, const char *name, size_t length)
{
    const size_t underscores = strspn(name, "_");
    const uint32_t is_unsized = !symbol->st_size;
    const uint32_t is_local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL;
    return is_unsized << 24 | (uint32_t)(underscores < 4 ? underscores : 4) << 16 | is_local << 15 |
           (uint32_t)length;
}

static void add_symbols(struct object *object, const struct elf_file *file, Elf_Scn *section,
                        size_t names)
{
    Elf_Data *data = libdw.elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && libdw.gelf_getsym(data, i, &symbol); i++) {
        const int type = GELF_ST_TYPE(symbol.st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
            symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS)
            continue;
        /* Labels of assembly code have no type. Arm's "$x" only tells code from data. */
        const char *name = libdw.elf_strptr(file->elf, names, symbol.st_name);
        if (text_is_empty(name) || (type == STT_NOTYPE && strchr("$.", name[0])))
            continue;
        const size_t whole = strnlen(name, 4 * (size_t)KIB);
        const char *version = memchr(name, '@', whole);
        const size_t length = version ? (size_t)(version - name) : whole;
        symbol_table_add(&object->symbols,
                         (struct symbol){.start = symbol.st_value,
                                         .size = (uint32_t)symbol.st_size,
                                         .rank = rank_of(&symbol, name, length)},
                         name, length);
    }
}

/* .eh_frame_hdr lists where every function starts, so that the samples of a stripped one can still
 * be added up. Linkers write it in one way: their number, and from the 12th byte on two 4-byte
 * words for each. */
static void add_nameless(struct object *object, Elf_Scn *section, uint64_t address)
{
    static const unsigned char usual[] = {1, 0x1B, 0x03, 0x3B};
    const Elf_Data *data = libdw.elf_getdata(section, NULL);
    if (!data || !data->d_buf || data->d_size < 12 || memcmp(data->d_buf, usual, 4) != 0)
        return;
    uint32_t left;
    memcpy(&left, (const char *)data->d_buf + 8, sizeof(left));
    for (size_t at = 12; left && at + 8 <= data->d_size; at += 8, left--) {
        int32_t distance;
        memcpy(&distance, (const char *)data->d_buf + at, sizeof(distance));
        const struct symbol symbol = {.start = address + (uint64_t)(int64_t)distance,
                                      .rank = NAMELESS_RANK};
        symbol_table_add(&object->symbols, symbol, "", 0);
    }
}

/* Returns whether the file has a table of that type. */
static bool add_table(struct object *object, const struct elf_file *file, GElf_Word type)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    for (const char *name; file->elf && elf_file_next_section(file, &section, &header, &name);) {
        if (header.sh_type == type) {
            add_symbols(object, file, section, header.sh_link);
            return true;
        }
    }
    return false;
}

static void add_unnamed_code(struct object *object, bool is_stripped)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    for (const char *name; elf_file_next_section(&object->file, &section, &header, &name);) {
        const struct symbol whole = {
            .start = header.sh_addr, .size = (uint32_t)header.sh_size, .rank = PLT_RANK};
        if (is_stripped && text_equal(name, ".eh_frame_hdr"))
            add_nameless(object, section, header.sh_addr);
        else if (text_starts_with(name, ".plt"))
            symbol_table_add(&object->symbols, whole, "[plt]", strlen("[plt]"));
    }
}

static char *advise_on_names(const char *path)
{
    const char *name = file_base_name(path);
    if (text_equal(path, VDSO_NAME))
        return mem_strdup("The kernel gives no names to the inner functions of its vDSO.");
    if (text_starts_with(name, "libc.so") || text_starts_with(name, "libm.so") ||
        text_starts_with(name, "ld-linux"))
        return mem_strdup("For the missing names, install libc6-dbg, or glibc-debuginfo.");
    if (text_starts_with(path, "/usr/") && !text_starts_with(path, "/usr/local/"))
        return mem_printf("For the missing names, install the -dbgsym or -debuginfo package of "
                          "the package that holds %s.",
                          path);
    return mem_printf("%s is stripped. For its names, build it without -s or strip, or put its "
                      "debug file beside it.",
                      path);
}

void object_read_tables(struct object *object)
{
    GElf_Phdr segment;
    for (int i = 0; libdw.gelf_getphdr(object->file.elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            vec_push(&object->segments, segment);
    }
    const bool is_full = add_table(object, &object->debug, SHT_SYMTAB) ||
                         add_table(object, &object->file, SHT_SYMTAB);
    if (!is_full)
        add_table(object, &object->file, SHT_DYNSYM);
    add_unnamed_code(object, !is_full);
    symbol_table_sort(&object->symbols);
    object->cfi = libdw.dwarf_getcfi_elf(object->file.elf);
    free(object->remark);
    if (!object->symbols.count)
        object->remark = mem_printf("%s is damaged, or has no tables of functions.", object->path);
    else if (is_full)
        object->remark = mem_printf("%s has no symbol for this code.", object->path);
    else
        object->remark = advise_on_names(object->path);
}

/* Every process of our word size has the same vDSO as we do. */
static const char *open_vdso(struct elf_file *file, uint64_t start)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header || header->e_ident[EI_CLASS] != ELFCLASS64 || start <= UINT32_MAX)
        return "is not read for 32-bit programs";
    const int fd = memfd_create("vdso", MFD_CLOEXEC);
    if (fd < 0)
        return "could not be copied";
    save_write_all(fd, (const char *)header,
                   header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
    return elf_file_adopt(file, fd);
}

/* Only root may use the first path, which always leads to the mapped file. The second finds a
 * deleted program, the third a container's file, and the last that of a process which has ended. */
static const char *open_mapped(struct elf_file *file, const struct object *object, pid_t tid,
                               uint64_t start, uint64_t end)
{
    const char *const paths[] = {
        PATH_OF("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid, start, end),
        PATH_OF("/proc/%d/exe", tid), PATH_OF("/proc/%d/root%s", tid, object->path), object->path};
    const struct file_id *id = &object->file_id;
    const char *trouble = NULL;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        trouble = elf_file_open(file, paths[i]);
        if (trouble)
            continue;
        if (id->build_id.size ? build_id_equal(&file->build_id, &id->build_id)
                              : file->status.st_ino == id->inode)
            break;
        elf_file_close(file);
        trouble = "has been replaced since it was mapped";
    }
    return trouble;
}

void object_load(struct objects *objects, struct object *object, pid_t tid, uint64_t start,
                 uint64_t end)
{
    if (object->file.elf || (object->remark && object->tried_through == tid))
        return;
    struct elf_file file, debug;
    const char *trouble = text_equal(object->path, VDSO_NAME)
                              ? open_vdso(&file, start)
                              : open_mapped(&file, object, tid, start, end);
    if (trouble) {
        object->tried_through = tid;
        free(object->remark);
        object->remark = mem_printf("%s %s, so it has no names.", object->path, trouble);
        return;
    }
    elf_file_open_debug(&debug, &file, PATH_OF("/proc/%d/root", tid), object->path);
    pthread_mutex_lock(&objects->lock);
    object->file = file;
    object->debug = debug;
    pthread_mutex_unlock(&objects->lock);
    object_read_tables(object);
}

Dwarf_CFI *object_debug_frame(struct object *object)
{
    const struct elf_file *file = object->debug.elf ? &object->debug : &object->file;
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    for (const char *name;
         !object->has_sought_dwarf && elf_file_next_section(file, &section, &header, &name);) {
        if (!text_equal(name, ".debug_frame"))
            continue;
        const int fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
        if (fd >= 0 && line_reader_open(&object->dwarf, fd, DEBUG_FRAME_LIMIT) != LINES_FOUND)
            line_reader_close(&object->dwarf);
        break;
    }
    object->has_sought_dwarf = true;
    return object->dwarf.dwarf ? libdw.dwarf_getcfi(object->dwarf.dwarf) : NULL;
}

bool object_address(const struct object *object, uint64_t offset, uint64_t *address)
{
    vec_each(segment, &object->segments) {
        if (offset - segment->p_offset < segment->p_filesz) {
            *address = offset - segment->p_offset + segment->p_vaddr;
            return true;
        }
    }
    return false;
}

int objects_open_debug_info(struct objects *objects, uint32_t id)
{
    int fd = -1;
    pthread_mutex_lock(&objects->lock);
    vec_each(item, objects) {
        const struct object *object = *item;
        if (object->id == id && object->file.elf)
            fd = fcntl(object->debug.elf ? object->debug.fd : object->file.fd, F_DUPFD_CLOEXEC, 0);
    }
    pthread_mutex_unlock(&objects->lock);
    return fd;
}
