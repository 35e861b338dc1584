/* pmtop cpumf: s390's measurement facilities, with the flags of lscpumf. */
#ifndef PMTOP_CLI_COMMANDS_MACHINE_CPUMF_H
#define PMTOP_CLI_COMMANDS_MACHINE_CPUMF_H

#include "cli/commands/commands.h"

int command_cpumf(const struct invocation *call);

#endif
