/* Panels of facts as text, for `info`, `cpumf` and `selftest`. */
#ifndef PMTOP_CLI_COMMANDS_MACHINE_INFO_COMMON_H
#define PMTOP_CLI_COMMANDS_MACHINE_INFO_COMMON_H

#include "session/facts/facts.h"

/* Starts with a blank line when `out` holds something. Marks are ASCII with `ascii`, and in a
 * locale that is not UTF-8. */
void info_add_facts(struct strbuf *out, const struct facts *facts, bool ascii);

#endif
