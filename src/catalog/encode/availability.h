/* Whether an event can count here, and if not, the cause and the fix. */
#ifndef PMTOP_CATALOG_ENCODE_AVAILABILITY_H
#define PMTOP_CATALOG_ENCODE_AVAILABILITY_H

#include "catalog/encode/parsed.h"

/* The state of the highest precedence that holds. `why` comes with the reason for the encoding's
 * state, and leaves with that for the result. */
enum state availability_judge(const struct catalog *catalog, const struct parsed_event *parsed,
                              const struct encoded *encoded, struct error *why);

#endif
