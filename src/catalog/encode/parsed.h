/* An event whose name has been looked up, and its encoding for one PMU. */
#ifndef PMTOP_CATALOG_ENCODE_PARSED_H
#define PMTOP_CATALOG_ENCODE_PARSED_H

#include "catalog/contents.h"
#include "catalog/encode/terms.h"
#include "event/modifiers.h"

struct parsed_event {
    const struct unit *unit;
    const struct record *record; /* of ORIGIN_RAW for a raw code */
    const struct terms *terms;   /* the user's own, which replace the record's; may be NULL */
    struct modifiers modifiers;
};

bool parsed_has_terms(const struct parsed_event *parsed);

/* Whether the event is opened by the kernel's generic number, and not by terms. */
bool parsed_is_generic(const struct parsed_event *parsed);

/* Whether it can only read 0 in user mode. */
bool parsed_is_kernel_only(const struct parsed_event *parsed);

/* What came of encoding an event. */
struct encoded {
    struct encoding encoding;
    enum state state; /* available, unsupported or needs-parameter */
    bool known;       /* whether `encoding` means anything */
};

/* Sets the reason and returns the state. */
enum state availability_refuse(struct error *why, enum state state, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
