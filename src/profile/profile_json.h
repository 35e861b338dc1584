/* A profile as a recording holds it. docs/development/recording-format.md describes the JSON. */
#ifndef PMTOP_PROFILE_PROFILE_JSON_H
#define PMTOP_PROFILE_PROFILE_JSON_H

#include "base/json.h"
#include "profile/profile.h"

/* Of the spots it keeps only those of functions that have source lines. */
json_t *profile_to_json(const struct profile *profile);

/* Fills a zeroed profile. Free it after a failure too. */
bool profile_from_json(struct profile *profile, const json_t *json, struct error *err);

#endif
