/* Finding a sample's callers in a copy of its stack, by the objects' unwind tables.
 *
 * libdw reads the tables and gives the rules for an address; they are applied here. Its own
 * unwinder would read every library again for each process, which a build's thousands of short
 * processes cannot afford. */
#ifndef PMTOP_PROFILE_SYMBOLS_UNWIND_H
#define PMTOP_PROFILE_SYMBOLS_UNWIND_H

#include "profile/symbols/maps.h"

/* The mask for sample_regs_user; 0 on a machine where the kernel's own chains must do. */
#if defined(__x86_64__)
#define UNWIND_REGISTER_MASK UINT64_C(0xFF01FF)
#elif defined(__aarch64__)
#define UNWIND_REGISTER_MASK UINT64_C(0x1FFFFFFFF)
#else
#define UNWIND_REGISTER_MASK UINT64_C(0)
#endif

enum {
    UNWIND_CACHE_SIZE = 1024
};

struct frame_rules {
    Dwarf_Frame *frame; /* NULL where the object has none */
    uint64_t unchanged; /* a bit for each register that is known to have no rule to apply */
};

/* The rules that were last used. A zeroed one is empty. */
struct unwinder {
    struct {
        uint32_t object;
        uint64_t address;
        struct frame_rules rules;
    } cache[UNWIND_CACHE_SIZE];
};

struct user_state {
    const uint64_t *registers; /* those of the mask, in the kernel's order */
    const unsigned char *stack;
    size_t stack_size;
};

struct call_chain {
    VEC_OF(struct code_address); /* innermost first; a caller's lies inside its call instruction */
};

/* Appends the frames. Returns whether they reach the start of the thread. */
bool unwind(struct unwinder *unwinder, struct maps *maps, struct address_space *space,
            const struct user_state *state, struct call_chain *chain);

void unwinder_free(struct unwinder *unwinder);

#endif
