/* The input is a program: its symbols, its unwind tables and its source lines are read. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files/save.h"
#include "profile/symbols/lines.h"
#include "profile/symbols/unwind.h"

static void walk_from_each_symbol(struct maps *maps, struct object *object, int fd)
{
    static struct unwinder unwinder;
    struct mapping all = {0, UINT32_MAX, 0, object};
    struct address_space space = {.mappings = {&all, 1, 1}};
    struct line_reader lines;
    const bool has_lines = line_reader_open(&lines, fd, 1 << 24) == LINES_FOUND;
    struct call_chain chain = {0};
    for (size_t i = 0; i < object->symbols.count && i < 16; i++) {
        uint64_t words[64];
        for (size_t at = 0; at < COUNT_OF(words); at++)
            words[at] = object->symbols.items[i].start + 4;
        const struct user_state state = {words, (const unsigned char *)words, sizeof(words)};
        unwind(&unwinder, maps, &space, &state, &chain);
        struct source_line line;
        if (has_lines && line_reader_find(&lines, words[0], &line) && !line.number)
            abort();
    }
    vec_free(&chain);
    line_reader_close(&lines);
    unwinder_free(&unwinder);
    memset(&unwinder, 0, sizeof(unwinder));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    const int fd = memfd_create("object", MFD_CLOEXEC);
    if (!libdw_load(&err) || save_write_all(fd, (const char *)data, size))
        abort();
    struct maps maps = {0};
    objects_init(&maps.objects);
    struct object *object = objects_get(&maps.objects, "/input", &(struct file_id){0});
    if (!elf_file_adopt(&object->file, fd)) {
        object_read_tables(object);
        walk_from_each_symbol(&maps, object, dup(fd));
    }
    maps_free(&maps);
    return 0;
}
