/* The names of C++ and Rust functions as their source spells them, by libiberty. */
#ifndef PMTOP_PROFILE_SYMBOLS_DEMANGLE_H
#define PMTOP_PROFILE_SYMBOLS_DEMANGLE_H

enum {
    DEMANGLED_SIZE = 2048
};

/* Without parameters and hashes. Returns `out`, or `name` if that is not mangled or takes too long.
 * It uses SIGVTALRM, in the calling thread. */
const char *demangle(char out[static DEMANGLED_SIZE], const char *name);

#endif
