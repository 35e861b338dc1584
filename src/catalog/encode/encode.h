/* From a parsed event to a struct event: its encoding on each PMU, and its state. */
#ifndef PMTOP_CATALOG_ENCODE_ENCODE_H
#define PMTOP_CATALOG_ENCODE_ENCODE_H

#include "catalog/encode/parsed.h"
#include "event/event.h"

/* False, with a usage error, when the user's terms do not suit the PMU. */
bool encode_check_terms(const struct parsed_event *parsed, struct error *err);

/* Fills all of `event` but its name, which the caller sets. */
void encode_event(const struct catalog *catalog, const struct parsed_event *parsed,
                  struct event *event);

/* The state that encode_event() would give, without reading a tracepoint's id. */
enum state encode_judge_record(const struct catalog *catalog, const struct record *record,
                               struct error *why);

#endif
