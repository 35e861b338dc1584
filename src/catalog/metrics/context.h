/* What formulas may depend on besides the machine. */
#ifndef PMTOP_CATALOG_METRICS_CONTEXT_H
#define PMTOP_CATALOG_METRICS_CONTEXT_H

#include "base/containers/strlist.h"
#include "event/event.h"

struct metric_context {
    bool counts_cpus;    /* #target_cpu */
    bool core_wide;      /* #core_wide */
    bool with_threshold; /* else none is built, and no input is added for one */
    bool as_shown;       /* the formula's own names have the units of their rows: %, msec, GB/s */

    /* The user's own metrics so far, each "NAME=FORMULA", which formulas may refer to; or NULL. */
    const struct strlist *user_metrics;

    bool machine_is_unknown; /* a blank one stands in, whose single CPU is no fact */

    /* Where set, this stands in for resolve_identifier(): a replay has only what was recorded. */
    bool (*find_event)(void *data, const char *identifier, const char *core_type,
                       struct event *event, struct error *err);
    void *data;
};

#endif
