#include "session/session.h"

#include <signal.h>

#include "base/clock.h"
#include "base/files/file.h"
#include "base/text.h"
#include "proc/proc.h"
#include "session/lookup.h"
#include "session/sources/live.h"

enum {
    LIVE_TIMELINE_HOURS = 24
};

struct session {
    struct frame_source *source; /* that of `live` or of `replay`; NULL until it is open */
    struct live *live;
    struct replay *replay;
    struct child child; /* its pid is above 0 if there is a COMMAND */
    bool interactive, watches_vitals;
    bool switches, keeps_sum;
    struct enabling enabling;
    struct frame_sum sum;
    struct timeline *timeline; /* of a live one that keeps history */
    struct trigger trigger;    /* but not of a replay that keeps history, which has its own */
    bool is_triggered, wants_attribution;
    size_t flight_around;
    bool flight_profiles;
    struct recording *recording;
    bool recording_failed, records_command_lines;
    bool is_recording; /* it has been started */
    struct error recording_error;
};

struct session *session_create(void)
{
    struct session *session = mem_alloc(sizeof(*session));
    session->flight_around = FLIGHT_DEFAULT_AROUND;
    return session;
}

void session_close(struct session *session)
{
    if (!session)
        return;
    struct error ignored;
    session_stop_recording(session, &ignored);
    child_abandon(&session->child);
    child_reap(&session->child, false);
    if (session->source)
        session->source->ops->close(session->source);
    enabling_free(&session->enabling);
    frame_sum_free(&session->sum);
    timeline_destroy(session->timeline);
    trigger_free(&session->trigger);
    free(session);
}

static void name_program(struct session *session)
{
    struct frame_source *source = session->source;
    const struct target *target = &source->target;
    char comm[COMM_SIZE];
    const bool is_one_process = target->kind == TARGET_PROCESSES && target->pids.count == 1 &&
                                proc_comm(target->pids.items[0], comm);
    text_copy(source->program, sizeof(source->program),
              is_one_process             ? comm
              : session_command(session) ? file_base_name(session->child.name)
                                         : "");
}

/* Exchanges the trigger's watches for those of the formula. */
static bool watch_trigger(struct session *session, const char *formula, struct error *err)
{
    struct selection *selection = &session->source->selection;
    const size_t old_count = selection->view_watches.count;
    if (formula && !trigger_build(selection, formula, &selection->view_watches, err))
        return false;
    for (size_t i = old_count; i-- > 0;) {
        if (trigger_owns(selection->view_watches.items[i]))
            session_remove_view_watch(session, selection->view_watches.items[i]);
    }
    session_apply(session);
    return true;
}

bool session_set_target(struct session *session, const struct target *target, struct error *err)
{
    if (!live_set_target(session->live, target, err))
        return false;
    name_program(session);
    if (session->timeline)
        timeline_clear(session->timeline);
    struct error cannot_count;
    if (session->trigger.formula)
        watch_trigger(session, session->trigger.formula, &cannot_count);
    if (session->watches_vitals)
        session_watch_vitals(session);
    return true;
}

bool session_open_live(struct session *session, const struct session_settings *settings,
                       struct error *err)
{
    session->live = live_create(settings->machine, settings->catalogs,
                                settings->interactive ? HISTORY_MOST_FRAMES : 1);
    session->source = &session->live->source;
    session->interactive = settings->interactive;
    session->source->selection.for_screen = settings->interactive;
    session->source->selection.context.with_threshold = settings->interactive;
    if (settings->interactive) {
        session->timeline = timeline_create(LIVE_TIMELINE_HOURS * NS_PER_SECOND * 3600);
        results_keep_past_tasks(session->source->results);
    }
    if (!settings->target)
        return true;
    if (settings->command &&
        !child_prepare(&session->child, settings->command, settings->command_stdio, err))
        return false;
    struct target target;
    target_copy(&target, settings->target);
    if (target.kind == TARGET_COMMAND)
        vec_push(&target.pids, session->child.pid);
    const bool has_target = session_set_target(session, &target, err);
    vec_free(&target.pids);
    return has_target;
}

bool session_open_replay(struct session *session, const char *path,
                         const struct replay_options *options, struct error *err)
{
    session->interactive = options->seekable;
    session->replay = replay_open(path, options, err);
    session->source = session->replay ? replay_as_source(session->replay) : NULL;
    return session->replay != NULL;
}

const struct machine *session_machine(const struct session *session)
{
    return session->source->machine;
}

struct selection *session_selection(const struct session *session)
{
    return &session->source->selection;
}

struct results *session_results(const struct session *session)
{
    return session->source->results;
}

const struct target *session_target(const struct session *session)
{
    return &session->source->target;
}

struct replay *session_replay(const struct session *session)
{
    return session->replay;
}

const struct child *session_command(const struct session *session)
{
    return session->child.pid > 0 ? &session->child : NULL;
}

uint32_t session_interval_ms(const struct session *session)
{
    return session->source->interval_ms;
}

bool session_is_counting(const struct session *session)
{
    return session->live && session->live->counting;
}

bool session_has_ended(const struct session *session)
{
    return session->source->ended;
}

bool session_start(struct session *session, enum count_pace pace, struct error *err)
{
    return live_start(session->live, pace, err);
}

void session_stop_counting(struct session *session)
{
    live_stop(session->live);
}

/* With -a, -p or -G the COMMAND is not what is counted, but it still says for how long. */
static bool has_outlasted_command(const struct session *session)
{
    return session->child.ended && session->source->target.kind != TARGET_COMMAND;
}

/* A failure stops the recording, and waits for session_check_recording(). */
static void record(struct session *session, struct frame frame)
{
    process_table_list(results_processes(session->source->results), &frame,
                       session->records_command_lines);
    if (recording_add(session->recording, &frame, &session->recording_error))
        return;
    struct error ignored;
    session_stop_recording(session, &ignored);
    session->recording_failed = true;
}

/* Hands a frame to the session's own listeners. */
static void deliver(struct session *session, const struct frame *frame)
{
    struct frame_source *source = session->source;
    results_add(source->results, frame);
    struct frame marked = *frame;
    trigger_check(&session->trigger, source, &marked);
    session->is_triggered = marked.is_triggered;
    if (session->timeline)
        timeline_add(session->timeline, source->results, &source->selection, marked.is_firing);
    if (session->keeps_sum)
        frame_sum_add(&session->sum, &marked, &source->selection.watches);
    if (session->live && live_describes_tasks(session->live))
        process_table_read(results_processes(source->results), &marked);
    if (session->recording)
        record(session, marked);
    if (session->live && (frame->is_last || has_outlasted_command(session)))
        live_end(session->live);
}

/* Returns whether the frame led to a delivery. After one that `is_cut` no more are asked for. */
static bool take_frame(struct session *session, const struct frame *frame, bool is_cut)
{
    const struct frame_source *source = session->source;
    const bool is_final = is_cut || frame->is_last || has_outlasted_command(session);
    if (session->switches)
        frame = enabling_take(&session->enabling, frame,
                              source->interval_ms ? NULL : &source->selection.watches, is_final);
    if (frame)
        deliver(session, frame);
    return frame != NULL;
}

enum source_step session_run(struct session *session, int stop_fd, session_listener *listener,
                             void *data, struct error *err)
{
    const struct frame *frame = NULL;
    enum source_step step;
    while ((step = session->source->ops->next(session->source, stop_fd, &frame, err)) ==
           SOURCE_FRAME) {
        if (take_frame(session, frame, false) && listener && !listener(data))
            break;
    }
    return step;
}

int session_wake_fd(const struct session *session)
{
    return session_is_counting(session) ? count_wake_fd(session->live->counting) : -1;
}

void session_end_interval(struct session *session)
{
    take_frame(session, count_now(session->live->counting), true);
}

void session_allow_switching(struct session *session, enum enabling_state state)
{
    session->switches = true;
    session->enabling.state = state;
}

bool session_set_enabled(struct session *session, bool on)
{
    const enum enabling_state state = on ? ENABLING_ON : ENABLING_OFF;
    const bool has_frame = state != session->enabling.state &&
                           take_frame(session, count_now(session->live->counting), false);
    session->enabling.state = state;
    return has_frame;
}

void session_keep_sum(struct session *session)
{
    session->keeps_sum = true;
}

bool session_show_sum(struct session *session)
{
    const struct frame *sum = frame_sum_result(&session->sum);
    if (sum->column_count)
        results_add(session->source->results, sum);
    return sum->column_count > 0;
}

bool session_set_instance_rows(struct session *session, bool on)
{
    if (session_is_counting(session))
        session->live->has_instance_rows = on;
    session_apply(session);
    return vec_any(watch, &session->source->selection.watches, (*watch)->instance_rows.count);
}

bool session_counts_machine(const struct session *session, const struct watch *watch)
{
    const enum target_kind kind = session_target(session)->kind;
    if (kind == TARGET_USER)
        return watch_reads_accounts(watch);
    return (kind == TARGET_PROCESSES || kind == TARGET_THREADS || kind == TARGET_COMMAND) &&
           watch_is_uncore(watch);
}

void session_apply(struct session *session)
{
    session->source->ops->apply(session->source);
}

static void release(const struct session *session, struct watch *watch)
{
    if (session->live)
        live_release(session->live, watch);
}

void session_remove(struct session *session, size_t index)
{
    release(session, session->source->selection.watches.items[index]);
    selection_remove(&session->source->selection, index);
}

bool session_load_set(struct session *session, const struct set *set, struct error *err)
{
    struct selection old = session->source->selection;
    struct selection fresh = selection_like(&old);
    fresh.view_watches = old.view_watches;
    if (!selection_add_set(&fresh, set, err)) {
        selection_clear(&fresh);
        return false;
    }
    session->source->selection = fresh;
    if (session->live)
        live_plan(session->live);
    vec_each(watch, &old.watches)
        release(session, *watch);
    selection_clear(&old);
    session_apply(session);
    return true;
}

void session_add_view_watch(struct session *session, struct watch *watch)
{
    lookup_judge(&session->source->selection, watch);
    vec_push(&session->source->selection.view_watches, watch);
}

struct watch *session_add_builtin(struct session *session, const char *name)
{
    if (!session->replay && !session_is_counting(session))
        return NULL;
    struct watch *watch = selection_make_builtin(&session->source->selection, name);
    if (watch)
        vec_push(&session->source->selection.view_watches, watch);
    return watch;
}

void session_watch_vitals(struct session *session)
{
    session->watches_vitals = true;
    session_add_builtin(session, CPU_BUSY_METRIC);
    if (session_target(session)->kind == TARGET_CPUS)
        session_add_builtin(session, POWER_METRIC);
    session_apply(session);
}

void session_remove_view_watch(struct session *session, struct watch *watch)
{
    release(session, watch);
    selection_remove_view_watch(&session->source->selection, watch);
}

void session_set_interval(struct session *session, uint32_t interval_ms)
{
    if (session->live)
        live_set_interval(session->live, interval_ms);
}

void session_shorten_interval(struct session *session, uint32_t interval_ms)
{
    if (session_is_counting(session))
        live_shorten_interval(session->live, interval_ms);
}

static bool is_flight_recorder(const struct session *session)
{
    return session->recording && recording_status(session->recording).is_flight_recorder;
}

void session_set_attribution(struct session *session, bool on)
{
    if (!session->live)
        return;
    session->live->is_recorded = session->recording != NULL;
    session->wants_attribution = on;
    live_set_attribution(session->live, on || is_flight_recorder(session));
}

bool session_is_attributing(const struct session *session)
{
    return session->live && session->live->attributing;
}

bool session_release_command(struct session *session, struct error *err)
{
    return !session_command(session) || child_release(&session->child, err);
}

bool session_reap_command(struct session *session)
{
    if (!session->child.ended && child_reap(&session->child, false) &&
        has_outlasted_command(session))
        session_shorten_interval(session, INTERVAL_MIN_MS);
    return session->child.ended;
}

/* Counting can tell of the end a moment before waitpid() does. */
bool session_signal_command(struct session *session, int number)
{
    const struct frame_source *source = session->source;
    if (!session_command(session) ||
        child_reap(&session->child, source->ended && source->target.kind == TARGET_COMMAND))
        return false;
    kill(session->child.pid, number);
    return true;
}

/* With a file and a trigger, which may come in either order, and before the recording starts. */
static void prepare_flight(struct session *session)
{
    if (!session->recording || !session->trigger.formula || is_flight_recorder(session) ||
        session->is_recording)
        return;
    recording_keep_only_triggered(session->recording, session->flight_around,
                                  session->flight_profiles);
    if (!session_is_attributing(session))
        session_set_attribution(session, session->wants_attribution);
}

bool session_set_trigger(struct session *session, const char *formula, struct trigger_rows rows,
                         struct error *err)
{
    if (session->replay && session->interactive)
        return replay_set_trigger(session->replay, formula, rows, err);
    if (!formula && is_flight_recorder(session))
        return error_set(err, "the recording keeps only what the trigger marks; stop it first");
    if (!watch_trigger(session, formula, err))
        return false;
    trigger_set(&session->trigger, formula, rows);
    prepare_flight(session);
    return true;
}

const char *session_trigger(const struct session *session)
{
    return session->replay && session->interactive ? replay_status(session->replay).trigger
                                                   : session->trigger.formula;
}

bool session_is_triggered(const struct session *session)
{
    return !session->trigger.formula || session->is_triggered;
}

void session_set_flight(struct session *session, size_t around, bool profiles)
{
    session->flight_around = around;
    session->flight_profiles = profiles;
}

const struct timeline *session_timeline(const struct session *session)
{
    return session->replay ? replay_timeline(session->replay) : session->timeline;
}

void session_keep_rows(struct session *session, enum group_by by)
{
    if (session->replay)
        replay_keep_rows(session->replay, by);
    else
        timeline_keep_rows(session->timeline, by);
}

bool session_open_recording(struct session *session, const char *path, unsigned flags,
                            struct error *err)
{
    session->recording = recording_open(path, flags, err);
    prepare_flight(session);
    return session->recording != NULL;
}

void session_record_command_lines(struct session *session, bool on)
{
    session->records_command_lines = on;
}

bool session_start_recording(struct session *session, struct error *err)
{
    session->is_recording = session->recording != NULL;
    if (!session->recording || recording_attach(session->recording, session->source, err))
        return true;
    struct error ignored;
    session_stop_recording(session, &ignored);
    return false;
}

bool session_stop_recording(struct session *session, struct error *err)
{
    struct recording *recording = session->recording;
    session->recording = NULL;
    session->is_recording = false;
    return recording_stop(recording, err);
}

const struct recording *session_recording(const struct session *session)
{
    return session->recording;
}

bool session_check_recording(struct session *session, struct error *err)
{
    if (!session->recording_failed)
        return true;
    session->recording_failed = false;
    *err = session->recording_error;
    return false;
}
