/* Fails the Nth allocation, whether the program or one of its libraries asks. */
#include <errno.h>

#include "fault.h"

/* NOLINTBEGIN: the names are the C library's */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
/* NOLINTEND */

static bool fails(const char *call)
{
    if (!fault_is_due(call, "memory"))
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails("malloc") ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return fails("calloc") ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return fails("realloc") ? NULL : __libc_realloc(ptr, size);
}
