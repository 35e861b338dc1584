/* `pmtop --complete LINE`, which the scripts of packaging/completion call. It changes with them,
 * and is not a public interface.
 *
 * LINE is the command line up to the cursor. The answer's first line is "KIND QUOTING COUNT":
 *   KIND     names; files; or command, for a word of the user's own COMMAND
 *   QUOTING  where the cursor stands: plain, quoted, or escaped (after a backslash)
 *   COUNT    for a command, how many of its words the line has
 * The second is the part of a name that is already typed. Each line after those has the rest of
 * a name, a tab, and its description. */
#ifndef PMTOP_CLI_OPTIONS_COMPLETE_H
#define PMTOP_CLI_OPTIONS_COMPLETE_H

#include "cli/commands/commands.h"

int complete_line(const char *line, const struct host *host);

#endif
