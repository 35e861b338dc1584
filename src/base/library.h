/* Shared libraries that are loaded on first use, as most runs of pmtop do not need them. */
#ifndef PMTOP_BASE_LIBRARY_H
#define PMTOP_BASE_LIBRARY_H

#include <stddef.h>

/* A member of a struct of functions, with the name and the type of the library's own. */
#define LIBRARY_MEMBER(name) __typeof__(name) *(name);

struct library_function {
    char name[32];
    size_t offset; /* of its member */
};

/* Fills the members of `table`. Returns NULL, or the loader's message. */
const char *library_load(const char *soname, const struct library_function *functions, size_t count,
                         void *table);

#endif
