/* One measurement: its target, its COMMAND, its selection, the source of its frames and its
 * recording. A process may run any number of sessions, one after another or at once.
 *
 * Create it, open it live or on a file, fill its selection, and run it. A live one is started
 * first, and then its COMMAND is released. Signals are the caller's to take. */
#ifndef PMTOP_SESSION_SESSION_H
#define PMTOP_SESSION_SESSION_H

#include "proc/child.h"
#include "session/enabling.h"
#include "session/recording/recording.h"
#include "session/sources/replay.h"
#include "session/sources/source_step.h"

struct session;

struct session *session_create(void);

/* Takes NULL, and a session at any stage. A COMMAND that was never released does not run; one that
 * still runs is not waited for. */
void session_close(struct session *session);

/* The machine, the catalogs and the command must outlive the session. */
struct session_settings {
    const struct machine *machine;
    struct catalogs *catalogs;
    const struct target *target; /* NULL to count nothing; a TARGET_COMMAND needs no pid */
    char *const *command;        /* or NULL; with another kind of target it says for how long */
    const int *command_stdio;    /* as for child_prepare() */
    bool interactive;            /* keeps history, and counts tasks by CPU where that is cheap */
};

/* Forks the COMMAND and holds it back. Nothing is counted yet. */
bool session_open_live(struct session *session, const struct session_settings *settings,
                       struct error *err);

/* As replay_open(). */
bool session_open_replay(struct session *session, const char *path,
                         const struct replay_options *options, struct error *err);

/* What these give lasts as long as the open session. After adding to the selection, call
 * session_apply(). */
const struct machine *session_machine(const struct session *session);
struct selection *session_selection(const struct session *session);
struct results *session_results(const struct session *session);
const struct target *session_target(const struct session *session);
struct replay *session_replay(const struct session *session);       /* NULL when live */
const struct child *session_command(const struct session *session); /* NULL without one */

uint32_t session_interval_ms(const struct session *session);
bool session_is_counting(const struct session *session); /* live, and with a target */
bool session_has_ended(const struct session *session);

/* At COUNT_IN_CALLER, a watch whose counters could not be opened gets that state and reason. */
bool session_start(struct session *session, enum count_pace pace, struct error *err);

/* For a live one: closes its counters for good. Its selection and results stay. */
void session_stop_counting(struct session *session);

/* Hears of each frame once the results and the recording have it. False stops session_run(). */
typedef bool session_listener(void *data);

/* The frame loop; `listener` may be NULL. It gives SOURCE_FRAME when the listener stops it, and
 * SOURCE_WAITING once `stop_fd` (or -1) is readable or, in the background, no frame is ready. */
enum source_step session_run(struct session *session, int stop_fd, session_listener *listener,
                             void *data, struct error *err);

/* Readable while a frame counted in the background is ready; or -1. */
int session_wake_fd(const struct session *session);

/* At COUNT_IN_CALLER: makes a frame of the interval so far, for the results and the recording. */
void session_end_interval(struct session *session);

/* For COUNT_IN_CALLER, before the start: counting begins in that state, and can be switched. */
void session_allow_switching(struct session *session, enum enabling_state state);

/* A change ends the interval. Returns whether that gave the results a frame. */
bool session_set_enabled(struct session *session, bool on);

/* Adds up the frames from now on. The second gives the results their sum as one more frame, which
 * is not recorded, and returns whether there was one. */
void session_keep_sum(struct session *session);
bool session_show_sum(struct session *session);

/* Has the watches that were added counted, and lets go of those removed. */
void session_apply(struct session *session);

/* Takes a watch out of the selection; call session_apply() after the last. */
void session_remove(struct session *session, size_t index);

/* Replaces the selection. Counters that both need go on. */
bool session_load_set(struct session *session, const struct set *set, struct error *err);

/* Adds a view's watch for a built-in name, and returns it; NULL if it cannot count. */
struct watch *session_add_builtin(struct session *session, const char *name);

/* Has the load and the power counted beside the selection where they can be, for any target from
 * now on. selection_find() gives them. */
void session_watch_vitals(struct session *session);

/* The session frees a view's watch when it is removed. Call session_apply() after the last. */
void session_add_view_watch(struct session *session, struct watch *watch);
void session_remove_view_watch(struct session *session, struct watch *watch);

/* For a live one: counts the instances of each uncore watch beside it, for its rows BY_INSTANCE.
 * Returns whether any watch has such rows. */
bool session_set_instance_rows(struct session *session, bool on);

/* Whether the watch counts for the whole machine although the target is some tasks. */
bool session_counts_machine(const struct session *session, const struct watch *watch);

/* For a live one, before the start or while counting in the background. The history starts afresh,
 * and the views' watches are freed. On failure nothing changes. */
bool session_set_target(struct session *session, const struct target *target, struct error *err);

/* These do nothing in a replay. With an interval of 0, the only frame is the last. */
void session_set_interval(struct session *session, uint32_t interval_ms);
void session_shorten_interval(struct session *session, uint32_t interval_ms); /* only this one */
void session_set_attribution(struct session *session, bool on);
bool session_is_attributing(const struct session *session);

/* Lets the COMMAND, if there is one, run. On failure it has ended, with its status set. */
bool session_release_command(struct session *session, struct error *err);

/* For SIGCHLD: whether there is a COMMAND that has ended. The next frame is then the last. */
bool session_reap_command(struct session *session);

/* Reaps the COMMAND if it has ended. Else sends it the signal, does not wait, and returns true. */
bool session_signal_command(struct session *session, int number);

/* Replaces the trigger; a NULL formula leaves none. On failure nothing changes. */
bool session_set_trigger(struct session *session, const char *formula, struct trigger_rows rows,
                         struct error *err);
const char *session_trigger(const struct session *session); /* its formula, or NULL */

/* Whether the trigger holds in the latest frame; true without one. */
bool session_is_triggered(const struct session *session);

/* A recording that starts while there is a trigger is a flight recorder, with attribution on. These
 * are as for recording_keep_only_triggered(). */
void session_set_flight(struct session *session, size_t around, bool profiles);

/* For one that keeps history: a live one's last day, or as much of the file as has been read. The
 * second has it keep these rows too. */
const struct timeline *session_timeline(const struct session *session);
void session_keep_rows(struct session *session, enum group_by by);

/* Takes the file, even before the session is open, and leaves it as it is until the recording is
 * started. `flags` are of enum output_flag. Starting and stopping do nothing without a file. */
bool session_open_recording(struct session *session, const char *path, unsigned flags,
                            struct error *err);
bool session_start_recording(struct session *session, struct error *err);
bool session_stop_recording(struct session *session, struct error *err);
const struct recording *session_recording(const struct session *session); /* or NULL */

/* Command lines may hold secrets, so a recording has them only after this. */
void session_record_command_lines(struct session *session, bool on);

/* False, once, after a failed write has stopped the recording. The frames before can be replayed.
 */
bool session_check_recording(struct session *session, struct error *err);

#endif
