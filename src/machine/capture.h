/* Writing down a machine, so that it can be studied elsewhere. */
#ifndef PMTOP_MACHINE_CAPTURE_H
#define PMTOP_MACHINE_CAPTURE_H

#include "machine/machine.h"

/* A description, free of host names, serial numbers and partition names, from which
 * reader_from_json() gives the same machine. Tracepoints are many, so they can be left out. */
json_t *machine_describe(const struct machine *machine, bool with_all_events);

#endif
