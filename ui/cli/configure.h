/* The options of the monitor and of `stat`, made into a live session. */
#ifndef PMTOP_CLI_CONFIGURE_H
#define PMTOP_CLI_CONFIGURE_H

#include "cli/commands/commands.h"
#include "session/session.h"

/* How a command differs from the other. */
struct command_style {
    bool interactive;   /* keeps history, splits tasks by CPU, and opens where nothing may count */
    bool quick;         /* see struct selection */
    int child_stdio[3]; /* for child_prepare() */
    const char *start_set; /* when the options name nothing */
    uint32_t interval_ms;  /* when neither the options nor the set give one */
};

/* What the session rests on, to be freed after it is closed. A zeroed one is empty. */
struct configuration {
    struct machine *machine;
    struct catalogs *catalogs;
    struct strlist cgroups; /* behind the target's */
    struct set set;         /* the last one loaded; else zeroed */
};

/* Opens the session, and gives it its selection and interval. Counting has not started. A
 * configuration may serve one session after another. */
bool configure_session(struct session *session, struct configuration *config,
                       const struct invocation *call, const struct command_style *style,
                       struct error *err);
void configuration_free(struct configuration *config);

#endif
