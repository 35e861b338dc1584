/* The shell commands of --pre and --post. */
#ifndef PMTOP_CLI_STAT_HOOK_H
#define PMTOP_CLI_STAT_HOOK_H

#include "cli/batch.h"

/* Runs it with the COMMAND's `stdio`, passes signals on, and waits for its end. Returns its exit
 * status, and says so if that is not 0. `option` names it. */
int hook_run(struct batch *batch, const char *option, const char *command,
             const int stdio[static 3]);

#endif
