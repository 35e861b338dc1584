/* The names that completion offers. */
#ifndef PMTOP_CLI_OPTIONS_COMPLETE_NAMES_H
#define PMTOP_CLI_OPTIONS_COMPLETE_NAMES_H

#include "base/containers/strmap.h"
#include "cli/commands/commands.h"

/* Names that start with `typed` in another case are kept apart, for when no other does. */
struct offers {
    const char *typed;
    struct strbuf exact, any_case; /* lines of the answer */
    struct strlist names;
    struct strmap seen;
};

/* Passes over a name that does not match, is there already, or could not be shown as it is.
 * `description` may be NULL. */
void offer(struct offers *offers, const char *name, const char *description);
void offers_free(struct offers *offers);

enum {
    OFFER_EVENTS = 1,
    OFFER_METRICS = 2,
    OFFER_GROUPS = 4,
};

/* From the catalog that --machine, --model and --catalog choose. */
void offer_entries(struct offers *offers, const struct invocation *call, unsigned kinds);
void offer_sets(struct offers *offers, bool with_presets);
void offer_machines(struct offers *offers);
void offer_models(struct offers *offers, const struct options *options);
void offer_catalogs(struct offers *offers);
void offer_processes(struct offers *offers);

#endif
