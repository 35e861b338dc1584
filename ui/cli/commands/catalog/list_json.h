/* The JSON of `list` and `describe`: an array with an entry on each line. */
#ifndef PMTOP_CLI_COMMANDS_CATALOG_LIST_JSON_H
#define PMTOP_CLI_COMMANDS_CATALOG_LIST_JSON_H

#include "base/json.h"
#include "catalog/catalog.h"

/* The keys that both commands print, for an entry that is shown as `name`. */
json_t *list_json_entry(const struct entry *entry, const char *name);

/* Appends the array's item number `index`, and takes over `object`. */
void list_json_add(struct strbuf *out, size_t index, json_t *object);

/* Ends an array of `count` objects. */
void list_json_end(struct strbuf *out, size_t count);

#endif
