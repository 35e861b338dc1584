/* A profile: call stacks with names, and how much of an event each one caused. It is a plain
 * value, whether it was sampled just now or read from a file. A zeroed one is empty. */
#ifndef PMTOP_PROFILE_PROFILE_H
#define PMTOP_PROFILE_PROFILE_H

#include "base/containers/arena.h"
#include "base/containers/index.h"
#include "base/containers/strlist.h"

enum function_kind {
    FUNCTION_USER,
    FUNCTION_LIBC, /* the C and C++ libraries, through which a program asks the kernel to wait */
    FUNCTION_KERNEL,
    FUNCTION_PROCESS, /* the outermost frame of a stack: the name of its process */
    FUNCTION_CUT,     /* stands for callers that could not be found */
    FUNCTION_GAP,     /* holds what has no function: [lost], [kernel], [unsampled], ... */
    FUNCTION_KIND_COUNT,
};

struct function {
    const char *name, *module; /* the module is "" for the last three kinds */
    enum function_kind kind;
    const char *remark; /* why it has no name, or what a gap holds; may be NULL */
};

struct amount {
    uint64_t samples;
    uint64_t weight; /* in the event's own counts; nanoseconds for a clock and for waiting */
    double squares;  /* the sum of each sample's squared weight, for the margin of error */

    /* The weight of the samples that were a new thread's first. Its period starts with the thread,
     * so threads that do the same are all sampled at the same places, and chance evens nothing out.
     * Any function may be off by a period for each of them. */
    uint64_t first_weight;
};

/* The stacks share their outer frames, as a tree. A caller comes before its callees. */
struct stack {
    uint32_t caller;   /* the stack without its innermost frame, or PROFILE_NONE */
    uint32_t function; /* of the innermost frame */
    struct amount self;
};

/* An instruction at which samples fell. */
struct spot {
    uint32_t function;
    uint32_t object; /* for profiler_find_lines(); 0 once it has looked, and in a stored profile */
    uint64_t address;
    uint64_t weight;
    const char *file, *text; /* the source file and that line of it; each may be NULL */
    uint32_t line;
};

#define PROFILE_NONE UINT32_MAX

/* Past these a profile grows no more: stacks are cut, and functions become [other]. */
enum {
    PROFILE_FUNCTION_LIMIT = 50000,
    PROFILE_STACK_LIMIT = 150000,
    PROFILE_SPOT_LIMIT = 50000,
};

struct profile {
    const char *event; /* "off-CPU" for waiting */
    const char *unit;  /* NULL for a plain count */
    double scale;      /* from a weight to `unit` */
    bool is_time;      /* weights are nanoseconds */
    bool off_cpu;
    bool in_kernel; /* the event always happens there, as waits, switches and tracepoints do */
    uint64_t duration_ns, lost_samples;
    VEC(struct function) functions;
    VEC(struct stack) stacks; /* their weights add up to the counted total */
    VEC(struct spot) spots;
    struct strlist notes; /* sentences about the whole profile */

    struct arena texts; /* holds every string above but the notes */
    struct index function_index, stack_index, spot_index;
};

/* These find the item or add it, and return its position. Strings are copied. */
uint32_t profile_function(struct profile *profile, const struct function *function);
uint32_t profile_stack(struct profile *profile, uint32_t caller, uint32_t function);

/* Adds it at the end, whether or not it is there already. */
void profile_append_function(struct profile *profile, const struct function *function);

/* The stack of these functions, innermost first and ending with the process. */
uint32_t profile_whole_stack(struct profile *profile, const uint32_t functions[], size_t count);

/* The function of that name and the kind FUNCTION_GAP. */
uint32_t profile_gap(struct profile *profile, const char *name, const char *remark);
uint32_t profile_cut(struct profile *profile);

void profile_add_spot(struct profile *profile, const struct spot *spot);

/* Whether a frame of this kind passes its self on to its caller, in a profile that is `in_kernel`.
 */
static inline bool function_is_system(enum function_kind kind)
{
    return kind == FUNCTION_KERNEL || kind == FUNCTION_LIBC;
}

void amount_add(struct amount *sum, const struct amount *more);

/* The sum of all stacks. */
struct amount profile_total(const struct profile *profile);

/* Positions stay the same. Adding to the copy may repeat an item that it already has. */
void profile_copy(struct profile *copy, const struct profile *profile);
void profile_free(struct profile *profile);

#endif
