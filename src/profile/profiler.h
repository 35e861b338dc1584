/* Takes a profile, on threads of its own. Every function here is for one and the same thread. */
#ifndef PMTOP_PROFILE_PROFILER_H
#define PMTOP_PROFILE_PROFILER_H

#include "profile/profile.h"
#include "profile/sampler.h"
#include "profile/symbols/lines.h"

struct profiler;

/* The request is not kept. With an `interval_ms` above 0 the profile so far can be taken at that
 * pace, and sooner at the start. NULL on failure. */
struct profiler *profiler_start(const struct machine *machine,
                                const struct profile_request *request, uint32_t interval_ms,
                                struct error *err);

/* Readable while a profile waits. */
int profiler_wake_fd(const struct profiler *profiler);

/* Frees `profile` and puts the one that waits in its place; false if none does. Functions and
 * stacks keep their positions from one to the next. */
bool profiler_take(struct profiler *profiler, struct profile *profile);

/* Ends the sampling, and waits until its last profile can be taken. */
void profiler_stop(struct profiler *profiler);

/* How many of a CPU's hardware counters it holds while it samples. */
unsigned profiler_counters(const struct profiler *profiler);

enum {
    LINES_QUICK_LIMIT = 2 * 1024 * 1024, /* bytes of DWARF that are read in a moment */
    LINES_LIMIT = 1024 * 1024 * 1024,
};

/* Gives the spots of one function their source lines, in a profile that came from this profiler.
 * It works after the stop too, and reads at most `limit` bytes of DWARF. */
enum lines_outcome profiler_find_lines(struct profiler *profiler, struct profile *profile,
                                       uint32_t function, uint64_t limit);

/* Why there are no lines after a search up to LINES_LIMIT, as a sentence. */
const char *profiler_lines_advice(enum lines_outcome outcome);

/* Takes NULL. */
void profiler_destroy(struct profiler *profiler);

#endif
