/* An event as it was asked for, and the steps from there to a struct event. */
#ifndef PMTOP_CATALOG_ENCODE_ENCODE_H
#define PMTOP_CATALOG_ENCODE_ENCODE_H

#include "catalog/contents.h"
#include "catalog/encode/terms.h"
#include "event/modifiers.h"

struct plan {
    const struct unit *unit;
    const struct record *record; /* NULL for a raw code */
    const struct terms *terms;   /* the user's own, which replace the record's; may be NULL */
    struct modifiers modifiers;
};

/* False, with a usage error, when the user's terms do not suit the PMU. */
bool plan_check_terms(const struct plan *plan, struct error *err);

/* Fills all of `event` but its name, which the caller sets. */
void plan_build(const struct catalog *catalog, const struct plan *plan, struct event *event);

/* The state that plan_build() would give, without reading a tracepoint's id. */
enum state plan_judge_record(const struct catalog *catalog, const struct record *record,
                             struct error *why);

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

/* The state of the highest precedence that holds. `why` comes with the reason for the encoding's
 * state, and leaves with that for the result. */
enum state availability_judge(const struct catalog *catalog, const struct plan *plan,
                              const struct encoded *encoded, struct error *why);

/* Sets the reason and returns the state. */
enum state availability_refuse(struct error *why, enum state state, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* What the CPU and its driver rule out, for a plan whose PMU is there. */
enum state platform_judge(const struct catalog *catalog, const struct plan *plan,
                          const struct encoded *encoded, struct error *why);

/* What `perf stat -e` takes for it, for the caller to free; NULL when there is nothing. */
char *spelling_for_perf(const struct catalog *catalog, const struct plan *plan,
                        const struct encoded *encoded);

#endif
