#include "selftest/measure.h"

#include "base/text.h"
#include "session/session.h"
#include "stats/thresholds/level_one.h"

struct sessions {
    VEC_OF(struct session *);
};

/* On a hybrid CPU a name stands for a watch on each core type. */
static bool is_wanted(const struct measure_request *request, const struct watch *watch)
{
    return !request->core_type || !watch->core_type ||
           text_equal(watch->core_type, request->core_type->name);
}

static bool choose(const struct measure_request *request, struct selection *selection,
                   struct error *err)
{
    vec_each(entry, &request->metrics) {
        struct metric metric = {0};
        metric_from_entry(catalogs_full(request->catalogs), *entry, selection_context(selection),
                          &metric);
        selection_adopt(selection, (*entry)->definition.name, watch_from_metric(&metric));
    }
    return !request->event || selection_add(selection, request->event, NULL, err);
}

static bool all_can_count(const struct measure_request *request, const struct selection *selection,
                          struct error *err)
{
    vec_each(watch, selection_watches(selection)) {
        if (is_wanted(request, *watch) && (*watch)->state != STATE_AVAILABLE)
            return error_set(err, "%s", (*watch)->reason);
    }
    return true;
}

static bool start(const struct measure_request *request, pid_t pid, struct session *session,
                  struct error *err)
{
    struct target target = {.kind = TARGET_PROCESSES};
    if (request->attributed)
        target.kind = request->machine->permission.cpu_wide ? TARGET_CPUS : TARGET_USER;
    else
        vec_push(&target.pids, pid);
    const bool has_target = session_open_live(
        session,
        &(struct session_settings){
            .machine = request->machine, .catalogs = request->catalogs, .target = &target},
        err);
    vec_free(&target.pids);

    struct selection *selection = session_selection(session);
    if (!has_target || !choose(request, selection, err) || !all_can_count(request, selection, err))
        return false;
    session_set_interval(session, 0);
    session_set_attribution(session, request->attributed);
    return session_start(session, COUNT_IN_CALLER, err) && all_can_count(request, selection, err);
}

/* Running a session lets it empty the buffers of attribution meanwhile. */
static bool run(const struct worker *worker, const struct sessions *sessions,
                struct work_done *usage, struct error *err)
{
    worker_release(worker);
    const bool ended =
        session_run(sessions->items[0], worker->fd, NULL, NULL, err) != SOURCE_WAITING;
    if (!worker_wait(worker, usage, err))
        return false;
    if (ended)
        return error_set(err, "the workload was killed; try again");
    vec_each(session, sessions)
        session_end_interval(*session);
    return true;
}

static bool take_row(struct results *results, const struct watch *watch, pid_t pid,
                     struct measurement *measurement, struct value *value, struct error *err)
{
    struct task_totals *per_task = results_shown_tasks(results);
    const char *unattributed_reason = evaluator_unattributed_reason(per_task, watch);
    if (unattributed_reason)
        return error_set(err, "%s", unattributed_reason);
    measurement->total = value->number;
    value->number = 0;
    task_totals_gather(per_task, TASKS_BY_PROCESS, false);
    struct evaluator evaluator;
    evaluator_bind(&evaluator, results_shown_history(results), watch);
    vec_each(row, &per_task->rows) {
        const struct value share = evaluator_share(&evaluator, per_task, row, true);
        measurement->sum_of_rows += share.number;
        if (row->entry->kind == TASK_UNATTRIBUTED)
            measurement->unattributed += share.number;
        else if (row->entry->kind == TASK_THREAD && row->entry->pid == pid)
            value->number = share.number;
    }
    return true;
}

static bool take_value(const struct measure_request *request, struct results *results,
                       const struct watch *watch, pid_t pid, struct measurement *measurement,
                       struct error *err)
{
    struct evaluator evaluator;
    evaluator_bind(&evaluator, results_shown_history(results), watch);
    struct value value =
        evaluator_read(&evaluator, results_all(results), results_shown_frame(results));
    if (!state_has_value(value.state) && value.state != STATE_UNDEFINED) {
        const char *reason = evaluator_reason(&evaluator);
        return error_set(err, "%s", reason ? reason : "the kernel gave no count; try again");
    }
    if (request->attributed && !take_row(results, watch, pid, measurement, &value, err))
        return false;

    if (watch->kind == KIND_METRIC)
        value.number = level_one_percent(watch, value.number);
    vec_push(&measurement->values, (struct measured){value.state, value.number, value.coverage});
    return true;
}

static bool take_values(const struct measure_request *request, const struct sessions *sessions,
                        pid_t pid, struct measurement *measurement, struct error *err)
{
    error_set(err, "this core type has no such event");
    vec_each(session, sessions) {
        vec_each(watch, selection_watches(session_selection(*session))) {
            if (is_wanted(request, *watch) &&
                !take_value(request, session_results(*session), *watch, pid, measurement, err) &&
                !request->copies)
                return false;
        }
    }
    return measurement->values.count > 0;
}

bool measure(const struct measure_request *request, struct measurement *measurement,
             struct error *err)
{
    *measurement = (struct measurement){0};
    const struct workload workload = {request->workload, request->amount,
                                      request->core_type ? &request->core_type->cpus : NULL};
    struct worker worker;
    if (!worker_start(&worker, &workload, err))
        return false;

    struct sessions sessions = {0};
    bool done = true;
    do {
        struct session *session = session_create();
        vec_push(&sessions, session);
        done = start(request, worker.pid, session, err);
    } while (done && sessions.count < request->copies);
    done = done && run(&worker, &sessions, &measurement->usage, err) &&
           take_values(request, &sessions, worker.pid, measurement, err);

    vec_each(session, &sessions)
        session_close(*session);
    vec_free(&sessions);
    worker_stop(&worker);
    if (!done)
        measurement_free(measurement);
    return done;
}

void measurement_free(struct measurement *measurement)
{
    vec_free(&measurement->values);
}
