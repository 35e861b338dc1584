/* perf's modifiers: the "u" of cycles:u. */
#ifndef PMTOP_EVENT_MODIFIERS_H
#define PMTOP_EVENT_MODIFIERS_H

#include "base/error.h"
#include "base/state.h"
#include "base/strbuf.h"
#include "perf/kernel.h"

/* Each one that was written. With none of a kind, all of that kind is counted. */
struct modifiers {
    bool user, kernel, hypervisor;
    bool guest, host;
    bool not_idle;
};

/* Whether perf would read the text as modifiers, be they of use for counting or not. */
bool modifiers_resemble(const char *text);

/* The length of the name without the modifiers at its end: 6 for "cycles:u:p". */
size_t modifiers_offset(const char *name);

/* Takes the letters that change a count, and passes over the rest: for what perf has counted. */
void modifiers_note(struct modifiers *modifiers, const char *text);

/* Adds to those already there; colons are skipped. A usage error. */
bool modifiers_parse(struct modifiers *modifiers, const char *text, struct error *err);

void modifiers_apply(const struct modifiers *modifiers, struct encoding *encoding);
enum mode modifiers_mode(const struct modifiers *modifiers);

/* Appends `prefix` and the letters, or nothing when there are none. */
void modifiers_spell(const struct modifiers *modifiers, const char *prefix, struct strbuf *out);

#endif
