/* The comments and trailing commas that people type in JSON, and that jansson does not know. */
#ifndef PMTOP_BASE_JSON_COMMENTS_H
#define PMTOP_BASE_JSON_COMMENTS_H

#include "base/strbuf.h"

/* Overwrites both with blanks, so that the lines and columns in jansson's messages stay true. */
void json_blank_comments(char *text);

/* Appends `fresh`, which has a line for each value, with the comments of `old` put back. Each goes
 * above the line that has the key or string that it stood beside or before. */
void json_add_with_comments(struct strbuf *out, const char *fresh, const char *old);

#endif
