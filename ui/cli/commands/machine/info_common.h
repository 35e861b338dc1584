/* What the commands that tell about the machine share: `info`, `cpumf` and `capture`. */
#ifndef PMTOP_CLI_COMMANDS_MACHINE_INFO_COMMON_H
#define PMTOP_CLI_COMMANDS_MACHINE_INFO_COMMON_H

#include "cli/commands/commands.h"
#include "session/facts/facts.h"

/* cli_open_machine(), for a command that takes only options. */
struct machine *info_open_machine(const struct invocation *call, struct error *err);

/* Starts with a blank line when `out` holds something. Marks are ASCII with `ascii`, and in a
 * locale that is not UTF-8. */
void info_add_facts(struct strbuf *out, const struct facts *facts, bool ascii);

#endif
