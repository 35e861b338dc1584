/* Fails the Nth allocation, whether the program or one of its libraries asks. With FAULT_IN
 * set, only the calls from a library whose path holds that text count. */
#include <errno.h>
#include <link.h>

#include "fault.h"

/* NOLINTBEGIN: the names are the C library's */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
/* NOLINTEND */

static const char *fault_in;

__attribute__((constructor)) static void choose_library(void)
{
    fault_in = getenv("FAULT_IN");
}

/* 1 for the wanted library, -1 for another, 0 where the caller is not in this one. */
static int judge_caller(struct dl_phdr_info *object, size_t size, void *caller)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if ((ElfW(Addr))caller - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return strstr(object->dlpi_name, fault_in) ? 1 : -1;
    }
    return 0;
}

static bool fails(const char *call, void *caller)
{
    if (fault_in && dl_iterate_phdr(judge_caller, caller) != 1)
        return false;
    if (!fault_is_due(call, "memory"))
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails("malloc", __builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return fails("calloc", __builtin_return_address(0)) ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return fails("realloc", __builtin_return_address(0)) ? NULL : __libc_realloc(ptr, size);
}
