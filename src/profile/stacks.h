/* From a sample to its stack in a profile: the frames are found, and given names. */
#ifndef PMTOP_PROFILE_STACKS_H
#define PMTOP_PROFILE_STACKS_H

#include "profile/profile.h"
#include "profile/sample.h"

struct stacks {
    struct profile *profile;
    struct maps maps;
    struct unwinder unwinder;
    struct symbol_table kernel; /* read only as far as samples have needed */
    FILE *kallsyms;             /* opened at the first that falls there; may stay NULL */
    bool has_opened_kallsyms;
    char kallsyms_buffer[BUFSIZ]; /* left to itself, stdio reads /proc by the kilobyte */
    bool hides_idle;              /* a sample of the idle task is [idle], and has no stack */

    struct call_chain chain; /* of the present sample, in user mode */
    VEC(uint32_t) functions; /* all of its frames */
};

void stacks_init(struct stacks *stacks, struct profile *profile);
void stacks_free(struct stacks *stacks);

/* A position among the profile's stacks, and the instruction that has its self. */
struct placed_sample {
    uint32_t stack;
    struct spot spot; /* its `object` is 0 where no source line could be had */
};

struct placed_sample stacks_place(struct stacks *stacks, const struct sample *sample);

/* The stack of a process and one more frame, for what has no frames of its own. */
uint32_t stacks_under_process(struct stacks *stacks, pid_t pid, pid_t tid, uint32_t function);

void stacks_charge(struct stacks *stacks, const struct placed_sample *placed,
                   const struct amount *amount);

#endif
