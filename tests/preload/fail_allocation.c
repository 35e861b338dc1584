/* Fails the Nth allocation, whether the program or one of its libraries asks. With FAULT_IN
 * set, only the calls from a library whose path holds that text count. The log's `inside` is the
 * library and the function that the program had called. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <unwind.h>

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

/* Leaves the last frame before the first of the program's own in `data`. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *data)
{
    Dl_info program = {0}, frame = {0};
    /* NOLINTBEGIN(performance-no-int-to-ptr): both give addresses as numbers */
    dladdr((void *)getauxval(AT_PHDR), &program);
    dladdr((void *)(_Unwind_GetIP(context) - 1), &frame);
    /* NOLINTEND(performance-no-int-to-ptr) */
    if (frame.dli_fbase == program.dli_fbase)
        return _URC_END_OF_STACK;
    *(Dl_info *)data = frame;
    return _URC_NO_REASON;
}

static void note_library_call(void)
{
    Dl_info called = {0};
    _Unwind_Backtrace(visit_frame, &called);
    char text[256];
    snprintf(text, sizeof(text), "%s:%s", called.dli_fname ? called.dli_fname : "",
             called.dli_sname ? called.dli_sname : "");
    fault_note("inside", text);
}

static bool fails(const char *call, void *caller)
{
    if (fault_in && dl_iterate_phdr(judge_caller, caller) != 1)
        return false;
    if (!fault_is_due(call, "memory"))
        return false;
    note_library_call();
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
