/* The JSON of `list` and `describe`: an array with an object on each line. */
#ifndef PMTOP_CLI_COMMANDS_LIST_JSON_H
#define PMTOP_CLI_COMMANDS_LIST_JSON_H

#include "base/strbuf.h"
#include "catalog/catalog.h"

/* Opens the array's object number `index` with the keys that both commands have. `name` is the
 * entry's name or one of its aliases. The caller may add keys, and closes the object. */
void list_json_open_entry(struct strbuf *out, size_t index, const struct entry *entry,
                          const char *name);

/* Appends a key of the open object, to be followed by its value; and a key with a string or null.
 */
void list_json_key(struct strbuf *out, const char *key);
void list_json_text(struct strbuf *out, const char *key, const char *text);

void list_json_strings(struct strbuf *out, const char *key, const struct strlist *strings);

/* Ends an array of `count` objects. */
void list_json_end(struct strbuf *out, size_t count);

#endif
