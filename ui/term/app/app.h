/* The state that the views share, and the ways they move between one another. */
#ifndef PMTOP_TERM_APP_APP_H
#define PMTOP_TERM_APP_APP_H

#include "config/settings.h"
#include "session/session.h"
#include "term/app/keys.h"
#include "term/app/output.h"
#include "term/widgets/document.h"
#include "term/widgets/editor.h"
#include "term/widgets/figure.h"

struct app;

/* A view's state starts zeroed. All but `draw` and `act` may be NULL. */
struct view {
    const char *title;
    size_t state_size;
    void (*enter)(struct app *app);
    void (*leave)(struct app *app);
    void (*draw)(struct app *app, struct rect area);
    bool (*act)(struct app *app, enum action action); /* false leaves it to the global actions */
    bool (*offers)(const struct app *app, enum action action); /* false keeps it off the key bar */
    const char *(*label)(const struct app *app, enum action action); /* NULL keeps the binding's */
    void (*click)(struct app *app, int item);
    void (*take_frame)(struct app *app);   /* once a new frame is in the results */
    int (*wake_fd)(const struct app *app); /* or -1; while it is readable, `wake` is called */
    void (*wake)(struct app *app);
    void (*destroy)(struct app *app);
};

/* A question on the bottom line, which takes the keyboard while it is open. */
struct prompt {
    char label[256];
    struct editor editor;
    bool in_view;   /* the view draws the editor itself, and still takes moves up and down */
    bool yes_or_no; /* one key answers, and `accept` gets the editor's text as it was given */

    /* Returning false keeps open a prompt that is not `yes_or_no`. NULL while there is none. */
    bool (*accept)(struct app *app, const char *text);
    void (*change)(struct app *app, const char *text); /* also with "" on Esc; may be NULL */
};

enum row_order {
    ORDER_NUMBER,
    ORDER_HIGHEST,
    ORDER_LOWEST,
    ORDER_COUNT
};

/* How the user looks at time. */
struct time_view {
    unsigned shift;    /* a graph's column has 2^this frames; see window_shift() */
    bool is_searching; /* the strip stays on show */
    bool has_mark;     /* it points at a frame that the history has lost */
    uint64_t mark;
    struct rect strip; /* its cells, as last drawn */
    struct trigger_rows trigger_rows;
};

struct app {
    struct session *session;

    /* The session's. */
    const struct machine *machine;
    struct selection *selection;
    struct results *results;
    struct replay *replay;     /* NULL when live */
    const struct child *child; /* the COMMAND, or NULL */

    char *recording_failure; /* why a recording stopped early, to be said again at the exit */
    struct output *output;   /* the COMMAND's, or NULL */
    struct settings *settings;
    const struct view *const *views; /* by enum view_id */

    struct set set; /* as last loaded or saved; zeroed when there is none */
    bool set_changed;
    unsigned sets_saved; /* so that the Sets view knows when to look again */

    struct target home_target; /* where Esc leads back to, after following a process */
    char *followed;            /* that process or cgroup, by name; else NULL */
    bool always_attributing;

    struct canvas canvas;
    struct strbuf scratch; /* for a text while it is drawn, so that a redraw allocates nothing */
    enum view_id tab, view, under_page;
    void *states[VIEW_COUNT];
    struct prompt prompt;
    char *notice; /* until the next key */
    enum style notice_style;

    enum group_by by;
    enum pane_style style;
    enum row_order order;
    enum value_kind figures;
    enum theme_choice theme;
    int pane; /* the chosen one */

    struct time_view time;
    bool playing;
    uint32_t play_ms; /* how long a replay shows each frame */
    uint64_t changes; /* rises when what is shown may have changed without a key */
    bool quitting;
};

/* `views` is the table of every view. */
void app_init(struct app *app, struct session *session, const struct view *const *views);
void app_free(struct app *app);

/* Leaves the present tab if `view` is another. The zoomed pane lies over Live. */
void app_show(struct app *app, enum view_id view);

void app_say(struct app *app, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);

/* Says the error, and returns false. */
bool app_fail(struct app *app, const struct error *err);

/* Opens the prompt with `text` in its editor, and returns it for the rest to be set. */
struct prompt *app_ask(struct app *app, bool (*accept)(struct app *, const char *),
                       const char *text, const char *label_format, ...) PRINTF_LIKE(4, 5);

/* The same for a filter, which hears of each change and has nothing left to do on Enter. */
struct prompt *app_ask_filter(struct app *app, void (*change)(struct app *, const char *),
                              const char *text, const char *label);

/* Waits for it if it is still loading. */
const struct catalog *app_catalog(struct app *app);

/* The watch's value for the group as the user wants it: the frame on show, or the total so far. */
struct value app_value(const struct app *app, const struct evaluator *evaluator,
                       const struct aggr_group *group);

/* For a watch that is not bound yet: app_value() of all rows together, and evaluator_reason(). */
struct value app_total(const struct app *app, const struct watch *watch);
const char *app_reason(const struct app *app, const struct watch *watch);

/* Whether any numbers can come: not on a described machine, or without any permission. */
bool app_has_numbers(const struct app *app);

#endif
