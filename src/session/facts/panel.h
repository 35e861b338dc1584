/* Facts as titled panels of rows. */
#ifndef PMTOP_SESSION_FACTS_PANEL_H
#define PMTOP_SESSION_FACTS_PANEL_H

#include "base/containers/vec.h"

enum fact_mark {
    FACT_PLAIN,
    FACT_YES,
    FACT_NO
};

/* Any of the strings may hold outside text. */
struct fact {
    enum fact_mark mark;
    char *label; /* short; "" for a row that is all value */
    char *value; /* may be a sentence that needs wrapping */
    char *query; /* a search that shows this counter set, PMU or event; or NULL */
};

struct fact_panel {
    const char *title;
    char *note; /* to stand beside the title: "version 4"; or NULL */
    VEC(struct fact) rows;
};

struct facts {
    VEC_OF(struct fact_panel);
};

/* The panel lasts until the next one is added, and takes over `note`. */
struct fact_panel *facts_add_panel(struct facts *facts, const char *title, char *note);
struct fact *facts_add_row(struct fact_panel *panel, enum fact_mark mark, const char *label,
                           const char *format, ...) PRINTF_LIKE(4, 5);

void facts_free(struct facts *facts);

#endif
