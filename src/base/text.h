/* Strings: comparing, trimming, and showing UTF-8 that came from outside. */
#ifndef PMTOP_BASE_TEXT_H
#define PMTOP_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/strbuf.h"

/* Letter case is ASCII's throughout. The two `equal` functions take NULL, which equals NULL. */
bool text_equal(const char *a, const char *b);
bool text_equal_any_case(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
bool text_is_empty(const char *text); /* NULL or "" */

/* Where `text` stands among `names`, or `count` if it is none of them. */
size_t text_index(const char *text, const char *const *names, size_t count);
/* The second text of the first pair that has `key`, in any case, as its first; or NULL. */
const char *text_look_up(const char *key, const char *const pairs[][2], size_t count);
bool text_starts_with_any(const char *text, const char *const *prefixes, size_t count);
/* Whether a list such as "a; b" has that item, in any case. NULL has none. */
bool text_list_has(const char *list, char separator, const char *item);

void text_lower(char *text);

/* Cuts white space off the end in place, and returns the first character that is not white. */
char *text_trim(char *text);

/* Ends the line at `*cursor` in place and steps past it. NULL after the last line. */
char *text_next_line(char **cursor);

/* Copies as much as fits, never half a character. */
void text_copy(char *out, size_t size, const char *text);

/* Edits (insert, delete, change, swap neighbours) from `a` to `b` in any case; more than `limit`
 * is reported as limit + 1. */
size_t text_distance(const char *a, const char *b, size_t limit);

enum {
    TEXT_REPLACEMENT = 0xFFFD
};

/* Reads one character from a string that is not at its end and steps past it. A byte that is not
 * valid UTF-8 reads as TEXT_REPLACEMENT. */
uint32_t text_next_char(const char **cursor);
void text_add_char(struct strbuf *out, uint32_t character);

/* The same, but white space reads as a blank and what could steer a terminal as '?'. */
uint32_t text_next_printable(const char **cursor);

/* Columns on a terminal, of a printable character and of a string made printable. */
int text_char_width(uint32_t character);
size_t text_width(const char *text);

/* Appends `text` as text_next_printable() reads it: one line that is safe on a terminal. */
void text_add_printable(struct strbuf *out, const char *text);

/* The same, with blanks added up to `width` columns. */
void text_add_padded(struct strbuf *out, const char *text, size_t width);

/* FNV-1a, going on from `hash`, over the text and its end. NULL counts as empty. */
#define TEXT_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t text_hash(uint64_t hash, const char *text);

/* How many bytes at the start of `text` are valid UTF-8. */
size_t text_valid_length(const char *text);

/* Appends `text` with invalid bytes replaced, and nothing else changed. */
void text_add_valid(struct strbuf *out, const char *text);

/* Appends `text` as one word of a POSIX shell, quoted where it must be. */
void text_add_shell_word(struct strbuf *out, const char *text);

/* The bytes of `text` that make its first line when wrapped at `width` columns: up to a newline,
 * or the last blank that fits. `*rest` is where the next line starts. */
size_t text_wrap(const char *text, size_t width, const char **rest);

#endif
