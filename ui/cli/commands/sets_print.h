/* What `pmtop sets` prints. Each returns the exit status. */
#ifndef PMTOP_CLI_COMMANDS_SETS_PRINT_H
#define PMTOP_CLI_COMMANDS_SETS_PRINT_H

#include "session/selection.h"

int sets_print_list(const struct set_listings *listings, bool as_json);

/* The set, and what its items come to on the selection's machine. */
int sets_print_set(const struct set *set, const struct selection *selection, bool as_json);

#endif
