/* Every command and option, once. */
#ifndef PMTOP_CLI_OPTIONS_OPTION_TABLE_H
#define PMTOP_CLI_OPTIONS_OPTION_TABLE_H

#include "cli/options/option_spec.h"

struct command_spec {
    const char *word; /* "" for the monitor */
    const char *arguments, *summary;
    const char *more; /* further lines of --help, or NULL */
};

/* By enum command_id. */
extern const struct command_spec command_specs[COMMAND_COUNT];

extern const struct option_spec option_specs[];
extern const size_t option_spec_count;

/* What --format takes, by enum output_format; NULL for FORMAT_UNSET. */
/* The name that --format takes for it in that command, or NULL. */
const char *option_format_name(enum output_format format, enum command_id command);

/* Whether the first word that is no option starts a COMMAND. */
bool option_words_are_a_command(enum command_id command);

bool option_serves(const struct option_spec *spec, enum command_id command);

#endif
