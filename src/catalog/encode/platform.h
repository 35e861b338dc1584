/* What each architecture, and the kernel's driver for it, rules out. */
#ifndef PMTOP_CATALOG_ENCODE_PLATFORM_H
#define PMTOP_CATALOG_ENCODE_PLATFORM_H

#include "catalog/encode/parsed.h"

/* What the CPU and its driver rule out, for an event whose PMU is there. */
enum state platform_judge(const struct catalog *catalog, const struct parsed_event *parsed,
                          const struct encoded *encoded, struct error *why);

#endif
