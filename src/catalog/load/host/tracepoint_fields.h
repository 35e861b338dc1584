/* The fields of a tracepoint's records, which a filter can test. */
#ifndef PMTOP_CATALOG_LOAD_HOST_TRACEPOINT_FIELDS_H
#define PMTOP_CATALOG_LOAD_HOST_TRACEPOINT_FIELDS_H

#include "base/containers/strlist.h"

/* Adds the declaration of each field in the text of a `format` file, such as "pid_t prev_pid", but
 * not those that every tracepoint has. The text is cut up, and may be NULL. */
void tracepoint_fields_parse(char *format, struct strlist *fields);

#endif
