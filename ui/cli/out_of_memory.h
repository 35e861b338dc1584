/* How pmtop ends when an allocation fails. */
#ifndef PMTOP_CLI_OUT_OF_MEMORY_H
#define PMTOP_CLI_OUT_OF_MEMORY_H

#include <sys/types.h>

#include "term/app/output.h"

/* Says so, and exits with status 1. */
_Noreturn void out_of_memory_exit(void);

/* Makes that exit wait for a running COMMAND, or with 0 for none: the end of a service's or a
 * container's first process would kill it. `output` is the COMMAND's, or NULL. */
void out_of_memory_outlast(pid_t command, struct output *output);

#endif
