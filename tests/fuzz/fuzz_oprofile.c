/* OProfile's unit_masks, then a line of two percent signs, then its events. */
#include <stdio.h>

#include "base/files/save.h"
#include "catalog/load/oprofile/oprofile.h"
#include "fuzz/catalog_sink.h"

/* In the order in which they are removed. */
static const char *const parts[] = {"/i386/toy/unit_masks", "/i386/toy/events", "/i386/toy",
                                    "/i386", ""};

static void read_text(char *text, struct sink *sink)
{
    char in_memory[] = "/dev/shm/pmtop-fuzz-XXXXXX", on_disk[] = "/tmp/pmtop-fuzz-XXXXXX";
    char *events = strstr(text, "%%\n");
    if (!events)
        return;
    const char *root = mkdtemp(in_memory) ? in_memory : mkdtemp(on_disk);
    assert(root);
    struct arena arena = {0};
    struct error err;
    const char *path = arena_printf(&arena, "%s%s", root, parts[1]);
    save_make_folders(arena_printf(&arena, "%s%s", root, parts[2]), &err);
    save_file(arena_printf(&arena, "%s%s", root, parts[0]), text, (size_t)(events - text),
              SAVE_REFRESH, &err);
    save_file(path, events, strlen(events), SAVE_REFRESH, &err);
    oprofile_load(path, NULL, sink);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        (void)remove(arena_printf(&arena, "%s%s", root, parts[i]));
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_catalog(data, size, read_text);
}
