/* The flags of perf stat that add events or change them: --null, -d, --cputype, --all-user and
 * --all-kernel. */
#ifndef PMTOP_CLI_STAT_EVENTS_H
#define PMTOP_CLI_STAT_EVENTS_H

#include "cli/options/options.h"
#include "session/session.h"

/* For a session that has its selection, and has not been started. */
bool events_adjust(struct session *session, const struct options *options, struct error *err);

#endif
