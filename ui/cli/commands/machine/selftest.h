/* pmtop selftest: the checks of src/selftest, under the facts that a bug report needs. */
#ifndef PMTOP_CLI_COMMANDS_MACHINE_SELFTEST_H
#define PMTOP_CLI_COMMANDS_MACHINE_SELFTEST_H

#include "cli/commands/commands.h"

int command_selftest(const struct invocation *call);

#endif
