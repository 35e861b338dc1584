/* What stands out in the frame on show, in words. */
#ifndef PMTOP_SESSION_VERDICT_H
#define PMTOP_SESSION_VERDICT_H

#include "base/strbuf.h"
#include "session/results.h"

/* Whether any chosen watch has a threshold, so that there can be a verdict. */
bool verdict_is_possible(const struct selection *selection);

/* Replaces the text with a sentence for each chosen watch that is past its threshold somewhere,
 * and returns whether there is any. Otherwise it says that all is well, or stays empty if nothing
 * could be judged. With `of_totals` it judges the running totals. */
bool verdict_write(struct strbuf *text, const struct results *results,
                   const struct selection *selection, bool of_totals);

#endif
