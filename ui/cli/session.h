/* What the monitor and `stat` both set up from the options: machine, target and selection. */
#ifndef PMTOP_CLI_SESSION_H
#define PMTOP_CLI_SESSION_H

#include "cli/commands/commands.h"
#include "proc/child.h"
#include "session/monitor.h"

/* How a command differs from the other. */
struct session_style {
    bool interactive;   /* keeps history, splits tasks by CPU, and opens where nothing may count */
    bool quick;         /* see struct selection */
    int child_stdio[3]; /* for child_prepare() */
    const char *start_set; /* when the options name nothing */
    uint32_t interval_ms;  /* when neither the options nor the set give one */
};

struct session {
    struct machine *machine;
    struct catalogs *catalogs;
    struct monitor *monitor;
    struct set set; /* the last one loaded; else zeroed */
    bool has_child, child_released;
    struct child child;
};

/* Counting has not started when it returns. Close the session even after a failure. */
bool session_open(struct session *session, const struct invocation *call,
                  const struct session_style *style, struct error *err);

/* Lets the COMMAND, if there is one, run. */
bool session_release_child(struct session *session, struct error *err);

void session_close(struct session *session);

#endif
