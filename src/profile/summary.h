/* A profile added up for people: by function, as a call tree, and around one function. */
#ifndef PMTOP_PROFILE_SUMMARY_H
#define PMTOP_PROFILE_SUMMARY_H

#include "profile/profile.h"

struct function_sum {
    uint32_t function;
    struct amount self;
    uint64_t total; /* with its callees; a stack that recurses through it counts once */
};

/* A stack with all that extends it. Callees come largest first, and links end in PROFILE_NONE. */
struct branch {
    uint64_t total;
    uint32_t first_callee, next;
};

struct summary {
    const struct profile *profile;
    struct amount total;
    uint64_t cut_weight;           /* of the stacks that are cut */
    VEC(struct function_sum) rows; /* largest self first; without processes and [cut] */
    struct branch *branches;       /* one for each stack */
    uint32_t first_root;
};

/* The profile must outlive the summary. A stack's self goes to its innermost function. In a profile
 * that is `in_kernel` that would always be the same one, so it goes to the function that asked for
 * the event: the innermost one outside the kernel and the C library, or else outside the kernel. */
void summary_build(struct summary *summary, const struct profile *profile);
void summary_free(struct summary *summary);

/* From 0 to 1. */
double summary_share(const struct summary *summary, uint64_t weight);

/* The half-width of the 95% interval of that share; 0 where every event was sampled. False for an
 * amount that does not rest on samples. */
bool summary_error(const struct summary *summary, const struct amount *self, double *error);

/* Adds what a reader should know: the profile's notes, the large gaps, and where names lack. */
void summary_notes(const struct summary *summary, struct strlist *notes);

struct portion {
    uint32_t item; /* a function, or for lines one of the spots on that line */
    uint64_t weight;
};

/* Largest first. */
struct portions {
    VEC_OF(struct portion);
};

/* These replace the list. Callers and callees divide the function's total, and lines its self. */
void summary_callers(const struct summary *summary, uint32_t function, struct portions *callers);
void summary_callees(const struct summary *summary, uint32_t function, struct portions *callees);
void summary_lines(const struct summary *summary, uint32_t function, struct portions *lines);

#endif
