/* The spellings with slashes: cpu/event=0x3c/u, msr/tsc/, cycles/name=mine/. */
#ifndef PMTOP_CATALOG_ENCODE_REQUEST_TERMS_H
#define PMTOP_CATALOG_ENCODE_REQUEST_TERMS_H

#include "catalog/encode/request.h"

/* "PMU/TERMS/MODIFIERS" and "EVENT/TERMS/MODIFIERS" */
enum resolution request_resolve_terms(struct event_request *request, const char *spec);

#endif
