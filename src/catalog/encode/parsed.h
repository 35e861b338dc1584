/* An event whose name has been looked up, and its encoding for one PMU. */
#ifndef PMTOP_CATALOG_ENCODE_PARSED_H
#define PMTOP_CATALOG_ENCODE_PARSED_H

#include "catalog/contents.h"
#include "catalog/encode/terms.h"
#include "event/modifiers.h"

struct plan {
    const struct unit *unit;
    const struct record *record; /* NULL for a raw code */
    const struct terms *terms;   /* the user's own, which replace the record's; may be NULL */
    struct modifiers modifiers;
};

bool plan_has_terms(const struct plan *plan);

/* Whether the plan is opened by the kernel's generic number, and not by terms. */
bool plan_is_generic(const struct plan *plan);

/* Whether it can only read 0 in user mode. */
bool plan_is_kernel_only(const struct plan *plan);

/* What came of encoding a plan. */
struct encoded {
    struct encoding encoding;
    enum state state; /* available, unsupported or needs-parameter */
    bool known;       /* whether `encoding` means anything */
};

/* Sets the reason and returns the state. */
enum state availability_refuse(struct error *why, enum state state, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
