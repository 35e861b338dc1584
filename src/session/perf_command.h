/* A selection as a command line for perf. */
#ifndef PMTOP_SESSION_PERF_COMMAND_H
#define PMTOP_SESSION_PERF_COMMAND_H

#include "session/selection.h"

/* Appends a `perf stat -a -e ...` for a POSIX shell that counts the same events, a metric's
 * inputs among them, and adds to `left_out` the names that perf could not count here. False, with
 * nothing appended, when that is all of them. */
bool perf_command_write(struct strbuf *out, const struct selection *selection, uint32_t interval_ms,
                        struct strlist *left_out);

#endif
