/* Every command and option, once. */
#ifndef PMTOP_CLI_OPTIONS_OPTION_TABLE_H
#define PMTOP_CLI_OPTIONS_OPTION_TABLE_H

#include "cli/options/options.h"

struct command_spec {
    const char *word; /* "" for the monitor */
    const char *arguments, *summary;
    const char *more; /* further lines of --help, or NULL */
};

/* By enum command_id. */
extern const struct command_spec command_specs[COMMAND_COUNT];

/* The command whose word is at most that many edits away; else COMMAND_MONITOR. */
enum command_id command_by_word(const char *word, size_t edits);

/* One with nothing but `help` is a heading in --help for those after it. */
struct option_spec {
    char letter;       /* or 0 */
    const char *name;  /* without its dashes */
    const char *alias; /* another long name, or NULL */
    const char *value; /* what it takes, or NULL */
    unsigned commands; /* a bit for each enum command_id */
    const char *help;

    /* `field` is an offset in struct options, or the enumerator that `take` stores. */
    bool (*take)(struct options *options, const struct option_spec *spec, const char *value,
                 struct error *err);
    size_t field;
};

extern const struct option_spec option_specs[];
extern const size_t option_spec_count;

/* The name that --format takes for it in that command, or NULL. */
const char *option_format_name(enum output_format format, enum command_id command);

/* Whether the first word that is no option starts a COMMAND. */
bool option_words_are_a_command(enum command_id command);

bool option_serves(const struct option_spec *spec, enum command_id command);

/* NULL if the command has none. */
const struct option_spec *option_by_letter(int letter, enum command_id command);

#endif
