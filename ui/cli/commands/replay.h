/* pmtop replay: a recording or a log of perf's, in the monitor or printed as `stat` would. */
#ifndef PMTOP_CLI_COMMANDS_REPLAY_H
#define PMTOP_CLI_COMMANDS_REPLAY_H

#include "cli/commands/commands.h"

int command_replay(const struct invocation *call);

#endif
