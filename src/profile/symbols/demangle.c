#include "profile/symbols/demangle.h"

#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

struct output {
    char *text;
    size_t length;
    jmp_buf full;
};

/* A short name can refer to its own parts so that it grows without end, and libiberty's callbacks
 * have no way to say stop. */
static void take_piece(const char *piece, size_t length, void *data)
{
    struct output *output = data;
    const size_t room = DEMANGLED_SIZE - 1 - output->length, taken = length < room ? length : room;
    memcpy(output->text + output->length, piece, taken);
    output->length += taken;
    output->text[output->length] = '\0';
    if (taken < length)
        longjmp(output->full, 1);
}

static bool try_demangler(int (*demangler)(const char *, int, demangle_callbackref, void *),
                          const char *name, char out[static DEMANGLED_SIZE])
{
    struct output output = {.text = out};
    out[0] = '\0';
    if (setjmp(output.full))
        return true;
    return demangler(name, DMGL_NO_OPTS, take_piece, &output) && out[0];
}

const char *demangle(char out[static DEMANGLED_SIZE], const char *name)
{
    /* Rust's older names are valid C++ names too, so Rust goes first. */
    return try_demangler(rust_demangle_callback, name, out) ||
                   try_demangler(cplus_demangle_v3_callback, name, out)
               ? out
               : name;
}
