/* The metrics' baselines, to be given to whichever watches have the same counters. */
#ifndef PMTOP_SESSION_STORED_BASELINES_H
#define PMTOP_SESSION_STORED_BASELINES_H

#include "session/sources/source.h"

struct baselines {
    VEC_OF(struct watch);
};

void baselines_save(struct baselines *baselines, const struct frame_source *source);
void baselines_restore(const struct baselines *baselines, const struct frame_source *source);
void baselines_free(struct baselines *baselines);

#endif
