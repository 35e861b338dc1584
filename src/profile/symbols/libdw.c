#include "profile/symbols/libdw.h"

struct libdw libdw;

bool libdw_load(struct error *err)
{
#define LIBDW_ENTRY(name) {#name, offsetof(struct libdw, name)},
    static const struct library_function entries[] = {LIBDW_FUNCTIONS(LIBDW_ENTRY)};

    if (libdw.elf_version)
        return true;
    struct libdw found = {0};
    const char *failure = library_load("libdw.so.1", entries, COUNT_OF(entries), &found);
    if (failure)
        return error_set(err, "profiles need libdw (%s); install libdw1, or elfutils-libs",
                         failure);
    libdw = found;
    libdw.elf_version(EV_CURRENT);
    return true;
}
