/* Where the rows of `stat` and `replay` go: the file of -o, or standard output. */
#ifndef PMTOP_CLI_DESTINATION_H
#define PMTOP_CLI_DESTINATION_H

#include "base/strbuf.h"
#include "cli/options.h"

struct destination;

/* `recording` is a file that -o must leave alone, or NULL. It touches nothing. */
bool destination_check(const struct options *options, const char *recording, struct error *err);

struct destination *destination_open(const struct options *options, struct error *err);

enum delivery {
    DELIVERED,
    DELIVERY_READER_GONE,
    DELIVERY_FAILED
};

enum delivery destination_write(struct destination *destination, const struct strbuf *text,
                                struct error *err);

/* Takes NULL. False when the last of the output could not be written. */
bool destination_close(struct destination *destination, struct error *err);

#endif
