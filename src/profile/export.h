/* A profile in the formats that other programs read. Both append to `out`. */
#ifndef PMTOP_PROFILE_EXPORT_H
#define PMTOP_PROFILE_EXPORT_H

#include "base/error.h"
#include "base/strbuf.h"
#include "profile/profile.h"

/* A line for each stack, as flame graph tools take it: "process;main;hot 909". */
void export_folded(const struct profile *profile, struct strbuf *out);

/* pprof's profile.proto, gzipped. The process is a label of each sample. */
bool export_pprof(const struct profile *profile, struct strbuf *out, struct error *err);

#endif
