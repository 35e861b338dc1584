#include "profile/symbols/libdw.h"

#include <dlfcn.h>
#include <string.h>

struct libdw libdw;

bool libdw_load(struct error *err)
{
#define LIBDW_ENTRY(name) {#name, offsetof(struct libdw, name)},
    static const struct {
        char name[32];
        size_t offset;
    } entries[] = {LIBDW_FUNCTIONS(LIBDW_ENTRY)};

    if (libdw.elf_version)
        return true;
    struct libdw found = {0};
    void *library = dlopen("libdw.so.1", RTLD_LAZY);
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        void *function = library ? dlsym(library, entries[i].name) : NULL;
        if (!function)
            return error_set(err, "profiles need libdw (%s); install libdw1, or elfutils-libs",
                             dlerror());
        memcpy((char *)&found + entries[i].offset, (const void *)&function, sizeof(function));
    }
    libdw = found;
    libdw.elf_version(EV_CURRENT);
    return true;
}
