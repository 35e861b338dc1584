/* An event in the words of `perf stat -e`. Codes are spelt out, as perf may lack the name. */
#ifndef PMTOP_CATALOG_ENCODE_PERF_NAME_H
#define PMTOP_CATALOG_ENCODE_PERF_NAME_H

#include "catalog/encode/parsed.h"

/* What `perf stat -e` takes for it, for the caller to free; NULL when there is nothing. */
char *perf_name_of(const struct catalog *catalog, const struct parsed_event *parsed,
                   const struct encoded *encoded);

#endif
