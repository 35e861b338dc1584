/* From an entry's fields to perf's terms and a definition. */
#ifndef PMTOP_CATALOG_LOAD_JSON_DEFINE_H
#define PMTOP_CATALOG_LOAD_JSON_DEFINE_H

#include "catalog/load/json/fields.h"

/* What an entry takes from the file and the table that it is in. */
struct entry_origin {
    enum source source;
    const char *topic;
    const char *pmu; /* for an entry without a Unit; may be NULL */
    struct place place;
};

/* Adds the event, the metric or both, or warns. */
void fields_define(const struct fields *fields, const struct entry_origin *origin,
                   struct sink *sink);

#endif
