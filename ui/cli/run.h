/* All of the program: reads the command line, and runs the command. */
#ifndef PMTOP_CLI_RUN_H
#define PMTOP_CLI_RUN_H

#include "cli/commands/commands.h"

int cli_run(int argc, char **argv, const struct host *host);

#endif
