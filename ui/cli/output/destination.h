/* Where the rows of `stat` and `replay` go: the file of -o, or standard output. */
#ifndef PMTOP_CLI_OUTPUT_DESTINATION_H
#define PMTOP_CLI_OUTPUT_DESTINATION_H

#include "base/strbuf.h"
#include "cli/options/options.h"

struct destination;

/* Refuses an -o that names `recording`, which may be NULL. It touches nothing. */
bool destination_check(const struct options *options, const char *recording, struct error *err);

/* Leaves a file as it is until the start, or else the first write. */
struct destination *destination_open(const struct options *options, struct error *err);

/* For live counting, after console_start_spooling(): from here on no write waits for a reader.
 * Intervals that pass SPOOL_LIMIT are left out, which is said, and makes the closing fail. */
void destination_start_live(struct destination *destination);

enum delivery {
    DELIVERED,
    DELIVERY_READER_GONE,
    DELIVERY_FAILED
};

/* The text of one interval. After anything but DELIVERED, write no more. */
enum delivery destination_write(struct destination *destination, const struct strbuf *text,
                                struct error *err);

/* Takes NULL. Waits for the reader as signals_drain() does. False when output was lost that no
 * write has reported. */
bool destination_close(struct destination *destination, struct error *err);

#endif
