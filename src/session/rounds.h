/* Runs commands in rounds, with a session for each run, and fills a comparison.
 *
 * A round makes one or more passes. Each pass counts some of the selection, and runs every command
 * once in a random order. There is one pass at first. When a run shows that its events took turns
 * on the counters, some move to a new pass and the pass is made again, so that no count has to be
 * an estimate unless a single metric or group needs more counters than there are. */
#ifndef PMTOP_SESSION_ROUNDS_H
#define PMTOP_SESSION_ROUNDS_H

#include "session/session.h"
#include "stats/runs/comparison.h"

struct rounds;

/* Releases the started session's COMMAND and runs the session to its end. `command` is its index.
 * False if the run is no good, which ends the round. */
typedef bool rounds_runner(void *data, struct session *session, size_t command, struct error *err);

/* All of it must outlive the rounds. */
struct rounds_settings {
    struct comparison *comparison; /* with its commands, and nothing else yet */
    const struct strlist *words;   /* of each command, as from command_line_split() */
    const int *command_stdio;      /* as for child_prepare() */
    rounds_runner *run;
    void *data;
};

/* Gives the comparison a measure for each watch of `model`, a started session whose selection came
 * from session_load_set() with `set`. The set must outlive the rounds; the session need not. */
struct rounds *rounds_create(const struct session *model, const struct set *set,
                             const struct rounds_settings *settings);

/* Takes NULL. */
void rounds_destroy(struct rounds *rounds);

/* Runs one round. Unless it is a warm-up, the comparison then has one more. */
bool rounds_run(struct rounds *rounds, bool is_warmup, struct error *err);

/* Why values were missing or doubtful, each as "NAME: REASON" and once. */
struct strlist *rounds_warnings(struct rounds *rounds);

#endif
