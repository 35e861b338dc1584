#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

const char *library_load(const char *soname, const struct library_function *functions, size_t count,
                         void *table)
{
    void *library = dlopen(soname, RTLD_LAZY);
    for (size_t i = 0; i < count; i++) {
        void *function = library ? dlsym(library, functions[i].name) : NULL;
        if (!function)
            return dlerror();
        memcpy((char *)table + functions[i].offset, (const void *)&function, sizeof(function));
    }
    return NULL;
}
