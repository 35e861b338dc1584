/* Results to standard output, messages to standard error. */
#ifndef PMTOP_CLI_OUTPUT_CONSOLE_H
#define PMTOP_CLI_OUTPUT_CONSOLE_H

#include "base/containers/strlist.h"
#include "base/error.h"
#include "base/files/spool.h"
#include "base/json.h"
#include "base/strbuf.h"

enum {
    EXIT_USAGE = 2
};

/* "pmtop: ...", made printable; newlines stay. */
void console_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* Between these two, no message waits for the reader of standard error. The second waits as
 * signals_drain() does, and may come without the first. */
void console_start_spooling(void);
void console_stop_spooling(void);

/* The messages' spool if `fd` leads to the same place, else NULL. What shares it keeps its order,
 * and no message lands in the middle of a row. */
struct spool *console_spool_for(int fd);

/* Says each one, and empties the list. */
void console_warn(struct strlist *warnings);

/* Says the error, and returns its exit status. */
int console_fail(const struct error *err);

/* Write as they stand, so outside text must have been made printable. They return the exit
 * status: 0, also when the reader has gone, or 1 after saying why the write failed. The first
 * leaves `text` freed, and the second takes over `value`. */
int console_print(struct strbuf *text);
int console_print_json(json_t *value);

/* The columns of the terminal on standard output, or 0 when it is not one. */
size_t console_width(void);

/* Appends `text` made printable and wrapped at `width` columns (0: never), with a final newline.
 * The cursor is taken to stand at column `indent`, where later lines start too. */
void console_add_wrapped(struct strbuf *out, const char *text, size_t indent, size_t width);

#endif
