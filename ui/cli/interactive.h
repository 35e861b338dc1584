/* What the monitor and a replay on the screen share: from the options to the event loop. */
#ifndef PMTOP_CLI_INTERACTIVE_H
#define PMTOP_CLI_INTERACTIVE_H

#include "cli/options/options.h"
#include "term/app/app.h"

struct interactive {
    struct app app;
    struct settings settings;
    struct strlist notes; /* to be said on the first screen */
    const char *instead;
    int signal_fd;
    int ending_signal; /* the one that ended the run, or 0 */
};

/* Checks for a terminal and reads the settings. `instead` is the command to suggest where there is
 * no terminal. Close it even after a failure. */
bool interactive_open(struct interactive *ui, const char *instead, struct error *err);

/* Blocks the signals that the loop takes, so call it after forking a COMMAND and before starting
 * any thread. */
bool interactive_attach(struct interactive *ui, const struct options *options,
                        struct session *session, struct error *err);

bool interactive_open_screen(struct interactive *ui, const struct options *options,
                             struct error *err);

/* Runs until the user quits, and returns the exit status. */
int interactive_run(struct interactive *ui, const struct options *options);

/* Waits as signals_drain() does for the terminal to take all. It may be closed already. */
void interactive_close_screen(void);

/* Closes the screen too. */
void interactive_close(struct interactive *ui);

#endif
