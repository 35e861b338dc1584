/* A command that was given as one string. */
#ifndef PMTOP_PROC_COMMAND_LINE_H
#define PMTOP_PROC_COMMAND_LINE_H

#include "base/containers/strlist.h"
#include "base/error.h"

/* Splits it at blanks, with a POSIX shell's quotes and backslashes, and expands nothing. What only
 * a shell could carry out, such as an unquoted | or $, is refused. On success there is a word, and
 * `words->items` ends in NULL, as for exec. The caller frees the list either way. */
bool command_line_split(const char *line, struct strlist *words, struct error *err);

#endif
