/* Every key, once: this table feeds dispatch, the key bar, the help screen and the manual. */
#ifndef PMTOP_TERM_APP_KEYS_H
#define PMTOP_TERM_APP_KEYS_H

#include <stddef.h>

#include "base/strbuf.h"
#include "term/tty/input.h"

/* The first seven have a tab and a number; the others open over them. */
enum view_id {
    VIEW_LIVE,
    VIEW_CATALOG,
    VIEW_TOPDOWN,
    VIEW_PROCESSES,
    VIEW_MACHINE,
    VIEW_SETS,
    VIEW_FUNCTIONS,
    VIEW_ZOOM,
    VIEW_PAGE,
    VIEW_COUNT,
    TAB_COUNT = VIEW_ZOOM,
};

enum action {
    DO_UP,
    DO_DOWN,
    DO_LEFT,
    DO_RIGHT,
    DO_PAGE_UP,
    DO_PAGE_DOWN,
    DO_FIRST,
    DO_LAST,
    DO_TOGGLE,
    DO_OPEN,
    DO_BACK,
    DO_SEARCH,
    DO_FILTER,
    DO_GROUP,
    DO_DRILL,
    DO_STYLE,
    DO_SORT_BACK,
    DO_SORT_ON,
    DO_MOVE_BACK,
    DO_MOVE_ON,
    DO_RENAME,
    DO_DELETE,
    DO_PERF_COMMAND,
    DO_START_WITH,
    DO_FOLLOW,
    DO_OFF_CPU,
    DO_EXPORT,
    DO_QUIT,
    DO_HELP,
    DO_VIEW,
    DO_NEXT_VIEW,
    DO_PREVIOUS_VIEW,
    DO_TYPE_EVENT,
    DO_SAVE_SET,
    DO_FREEZE,
    DO_PLAY,
    DO_STEP_BACK,
    DO_STEP_ON,
    DO_LEAP_BACK,
    DO_LEAP_ON,
    DO_PEAK,
    DO_NEXT_SPIKE,
    DO_PREVIOUS_SPIKE,
    DO_MORE_TIME,
    DO_LESS_TIME,
    DO_TRIGGER,
    DO_LONGER,
    DO_SHORTER,
    DO_TOTALS,
    DO_ZERO,
    DO_RECORD,
    DO_OUTPUT,
    DO_THEME,
    DO_SAVE_SETTINGS,
    DO_REDRAW,
    ACTION_COUNT,
};

enum key_use {
    USE_ALWAYS,
    USE_LIVE,
    USE_REPLAY
};

enum {
    BINDING_KEYS = 7
};

struct binding {
    const char *section; /* the heading that it starts in the help; else NULL */
    int keys[BINDING_KEYS];
    enum action action;
    unsigned views; /* a bit for each view in which it acts */
    const char *help;
    const char *label; /* for the key bar; may be NULL */
    unsigned bars;     /* a bit for each view whose bar offers it */
    enum key_use use;
};

extern const struct binding bindings[];
extern const size_t binding_count;

bool binding_applies(const struct binding *binding, bool replaying);

/* NULL for a key that does nothing there. */
const struct binding *binding_find(int key, enum view_id view, bool replaying);

enum {
    KEY_NAME_SIZE = 12
};

/* "Space", "F10", "Ctrl-L". Returns `out` or a constant. */
const char *key_name(char out[static KEY_NAME_SIZE], int key);

/* "q, F10, Ctrl-C" */
void binding_name_keys(const struct binding *binding, struct strbuf *out);

/* The keys of the line editor, which are the same in every prompt. */
extern const char prompt_keys_help[];

#endif
