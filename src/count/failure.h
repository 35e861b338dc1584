/* Why a counter cannot count: from what is known beforehand, and from the kernel's errno. */
#ifndef PMTOP_COUNT_FAILURE_H
#define PMTOP_COUNT_FAILURE_H

#include "count/scope.h"
#include "event/event.h"

struct failure {
    enum state state;
    const char *reason;
};

/* Holds each failure once, for as long as frames may point to its reason. */
struct failures {
    VEC_OF(struct failure *);
};

const struct failure *failures_keep(struct failures *failures, enum state state,
                                    const char *reason);
void failures_free(struct failures *failures);

struct descriptors {
    size_t open, wanted; /* for counters */
    size_t spare;        /* left to the rest of the program */
    size_t limit;
};

/* An open that the kernel refused. */
struct refused_open {
    const struct event *event;
    const struct encoding *encoding;
    const struct descriptors *descriptors;
    int error;
};

/* These return the state and write the cause and the fix. The first returns STATE_AVAILABLE when
 * nothing is known against the event. */
enum state failure_foresee(const struct scope *scope, const struct event *event,
                           struct error *reason);
enum state failure_explain(const struct scope *scope, const struct refused_open *open,
                           struct error *reason);

#endif
