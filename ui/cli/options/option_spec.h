/* One row of the option table. */
#ifndef PMTOP_CLI_OPTIONS_OPTION_SPEC_H
#define PMTOP_CLI_OPTIONS_OPTION_SPEC_H

#include "cli/options/options.h"

struct option_spec;

typedef bool option_taker(struct options *options, const struct option_spec *spec,
                          const char *value, struct error *err);

/* One with nothing but `help` is a heading in --help for those after it. */
struct option_spec {
    char letter;       /* or 0 */
    const char *name;  /* without its dashes */
    const char *alias; /* another long name, or NULL */
    const char *value; /* what it takes, or NULL */
    unsigned commands; /* a bit for each enum command_id */
    const char *help;

    /* `field` is an offset in struct options, or the enumerator that `take` stores. */
    option_taker *take;
    size_t field;
};

#define OPTION_TAKER(function)                                            \
    bool function(__attribute__((unused)) struct options *options,        \
                  __attribute__((unused)) const struct option_spec *spec, \
                  __attribute__((unused)) const char *value,              \
                  __attribute__((unused)) struct error *err)

#endif
