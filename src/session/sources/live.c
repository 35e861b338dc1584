#include "session/sources/live.h"

#include "proc/proc.h"
#include "session/instances.h"

/* With the eight events of the overview this stays under the usual hard limit of 4,096. */
enum {
    MOST_GROUPS = 256
};

/* Whether each counted CPU has all its siblings counted too. */
static bool covers_whole_cores(const struct topology *topology, const struct cpuset *cpus)
{
    if (!topology->smt_active || !cpuset_count(cpus))
        return true;
    vec_each(counted, &topology->places) {
        vec_each(other, &topology->places) {
            if (other->core == counted->core && other->socket == counted->socket &&
                cpuset_has(cpus, counted->cpu) && !cpuset_has(cpus, other->cpu))
                return false;
        }
    }
    return true;
}

/* Counting tasks by CPU takes a descriptor for each thread, CPU and event. */
static bool is_cheap_by_cpu(const struct target *target, const struct machine *machine)
{
    struct pids tids = {0};
    vec_each(pid, &target->pids)
        proc_threads(*pid, &tids);
    const size_t threads = tids.count;
    vec_free(&tids);
    return threads && threads * cpuset_count(&machine->topology.present) <= MOST_GROUPS;
}

static void adopt_target(struct live *live, const struct target *target)
{
    target_copy(&live->source.target, target);

    struct metric_context *context = &live->source.selection.context;
    context->counts_cpus = target->kind == TARGET_CPUS;
    context->core_wide =
        context->counts_cpus && covers_whole_cores(&live->source.machine->topology, &target->cpus);
}

static bool needs_counters(const struct watch *watch)
{
    return watch->state == STATE_AVAILABLE && !watch->counters;
}

struct batch {
    VEC(const struct event *) events;
    VEC(uint32_t *) homes; /* where each one's id goes */
};

/* The CPUs through which an uncore event's units are read. */
static struct cpuset readers_of(const struct event *event)
{
    struct cpuset readers = {0};
    vec_each(part, &event->parts) {
        if (part->pmu)
            cpuset_unite(&readers, &part->pmu->cpus);
    }
    return readers;
}

/* Notes where a socket has several units. One whose CPU is not counted is read at another unit's
 * aggregation id, and units of different kinds do not pair up; both leave the rows to the sockets.
 */
static void count_units(const struct live *live, struct watch *watch)
{
    const struct topology *topology = &live->source.machine->topology;
    struct cpuset first = {0};
    vec_each(input, &watch->inputs) {
        if (input->class != PMU_UNCORE || input->per_package)
            continue;
        const struct cpuset readers = readers_of(input);
        const size_t count = cpuset_count(&readers);
        struct cpuset counted = readers;
        if (cpuset_count(&live->source.target.cpus))
            cpuset_intersect(&counted, &live->source.target.cpus);
        first = cpuset_count(&first) ? first : readers;
        if (count <= topology->socket_count)
            continue;
        input->per_core = count >= topology->core_count;
        if (input->per_core || (cpuset_equal(&counted, &readers) && cpuset_equal(&first, &readers)))
            input->units = (unsigned)count;
    }
}

static void add_to_batch(const struct live *live, struct batch *batch, struct watch *watch)
{
    count_units(live, watch);
    watch->counters = mem_array(watch->inputs.count, sizeof(*watch->counters));
    for (size_t i = 0; i < watch->inputs.count; i++) {
        if (watch->inputs.items[i].state != STATE_AVAILABLE)
            continue;
        *vec_add(&batch->events) = &watch->inputs.items[i];
        *vec_add(&batch->homes) = &watch->counters[i];
    }
}

/* Plans a metric's inputs together, and the events that were written in one pair of braces. */
static void plan_watch(struct live *live, size_t index)
{
    struct watch *watch = selection_watch_at(&live->source.selection, index);
    struct batch batch = {0};
    add_to_batch(live, &batch, watch);
    for (size_t i = index + 1; i < selection_count_all(&live->source.selection); i++) {
        struct watch *other = selection_watch_at(&live->source.selection, i);
        if (needs_counters(other) && watch_in_same_braces(watch, other))
            add_to_batch(live, &batch, other);
    }

    const size_t count = batch.events.count;
    uint32_t *ids = mem_array(count, sizeof(*ids));
    if (count)
        count_add(live->counting, batch.events.items, count, count > 1 && !watch->ungrouped, ids);
    for (size_t i = 0; i < count; i++) {
        *batch.homes.items[i] = ids[i];
        history_keep(results_history(live->source.results), ids[i]);
    }
    free(ids);
    vec_free(&batch.events);
    vec_free(&batch.homes);
}

void live_plan(struct live *live)
{
    for (size_t i = 0; live->counting && i < selection_count_all(&live->source.selection); i++) {
        if (needs_counters(selection_watch_at(&live->source.selection, i)))
            plan_watch(live, i);
    }
}

static void update_instance_rows(struct live *live)
{
    struct selection *selection = &live->source.selection;
    vec_each(watch, &selection->watches) {
        if (!live->has_instance_rows)
            grouping_free(&(*watch)->instance_rows);
        else if (!(*watch)->instance_rows.count)
            instances_add_rows(*watch, results_grouping(live->source.results, BY_SOCKET),
                               &live->source.machine->topology, &selection->view_watches);
    }
    for (size_t i = selection->view_watches.count; i-- > 0;) {
        struct watch *watch = selection->view_watches.items[i];
        if (!watch->instance || instances_have_row(selection, watch))
            continue;
        live_release(live, watch);
        selection_remove_view_watch(selection, watch);
    }
}

static void apply(struct frame_source *source)
{
    struct live *live = (struct live *)source;
    if (!live->counting)
        return;
    update_instance_rows(live);
    live_plan(live);
    if (live->started)
        count_commit(live->counting);
}

bool live_describes_tasks(const struct live *live)
{
    const struct selection *selection = &live->source.selection;
    return live->attributing &&
           (selection->for_screen || selection->prints_command_lines || live->is_recorded);
}

/* Births are numbered afresh, so what was known of the processes goes. */
static void restart_attribution(struct live *live)
{
    struct selection *selection = &live->source.selection;
    struct watch *cpu_time = results_cpu_time(live->source.results);
    process_table_free(results_processes(live->source.results));
    if (!cpu_time && live_describes_tasks(live)) {
        cpu_time = selection_make_builtin(selection, CPU_TIME_EVENT);
        if (cpu_time)
            vec_push(&selection->view_watches, cpu_time);
    } else if (cpu_time && !live_describes_tasks(live)) {
        live_release(live, cpu_time);
        selection_remove_view_watch(selection, cpu_time);
    }
    live_plan(live);
    count_set_attribution(live->counting, live->attributing);
    apply(&live->source);
}

bool live_set_target(struct live *live, const struct target *target, struct error *err)
{
    struct target split = *target;
    split.by_cpu |=
        live->source.selection.for_screen && is_cheap_by_cpu(target, live->source.machine);
    struct counting *counting =
        count_create(live->source.machine, &split, live->source.interval_ms, err);
    if (!counting)
        return false;
    if (live->started && !count_start(counting, COUNT_IN_BACKGROUND, err)) {
        count_destroy(counting);
        return false;
    }

    /* What can count, and even what a formula says, depends on the target. */
    AUTO_FREE(set) chosen = {0};
    selection_to_items(&live->source.selection, &chosen.items);
    count_destroy(live->counting);
    selection_free(&live->source.selection);
    vec_free(&live->source.target.pids);
    live->source.ended = false;
    live->source.selection.counting = live->counting = counting;
    adopt_target(live, &split);
    size_t aggr_count = 0;
    const struct aggr_id *aggr_ids = count_aggr_ids(counting, &aggr_count);
    results_restart(live->source.results, aggr_ids, aggr_count, live->source.most_frames);

    struct error past_limit;
    selection_add_set(&live->source.selection, &chosen, &past_limit);
    restart_attribution(live);
    return true;
}

static void take_outcome(const struct live *live, struct watch *watch)
{
    for (size_t i = 0; i < watch->value_input_count && watch->state == STATE_AVAILABLE; i++) {
        struct error reason;
        const enum state state = count_outcome(live->counting, watch->counters[i], &reason);
        if (state != STATE_AVAILABLE)
            watch_refuse_input(watch, i, state, reason.text);
    }
}

bool live_start(struct live *live, enum count_pace pace, struct error *err)
{
    if (!live->counting)
        return true;
    live_plan(live);
    live->pace = pace;
    live->started = count_start(live->counting, pace, err);
    for (size_t i = 0; live->started && pace == COUNT_IN_CALLER &&
                       i < selection_count_all(&live->source.selection);
         i++)
        take_outcome(live, selection_watch_at(&live->source.selection, i));
    return live->started;
}

static bool is_in_use(const struct live *live, uint32_t counter)
{
    for (size_t i = 0; i < selection_count_all(&live->source.selection); i++) {
        const struct watch *watch = selection_watch_at(&live->source.selection, i);
        for (size_t input = 0; watch->counters && input < watch->inputs.count; input++) {
            if (watch->counters[input] == counter)
                return true;
        }
    }
    return false;
}

void live_release(struct live *live, struct watch *watch)
{
    uint32_t *counters = watch->counters;
    watch->counters = NULL;
    for (size_t i = 0; live->counting && counters && i < watch->inputs.count; i++) {
        if (!counters[i])
            continue;
        count_remove(live->counting, &counters[i], 1);
        if (!is_in_use(live, counters[i]))
            history_forget(results_history(live->source.results), counters[i]);
    }
    free(counters);
}

void live_set_attribution(struct live *live, bool on)
{
    live->attributing = on;
    if (!live->counting)
        return;
    results_restart_tasks(live->source.results, NULL, 0);
    restart_attribution(live);
}

void live_set_interval(struct live *live, uint32_t interval_ms)
{
    live->source.interval_ms = interval_ms;
    if (live->counting)
        count_set_interval(live->counting, interval_ms);
}

void live_shorten_interval(struct live *live, uint32_t interval_ms)
{
    live->shortened = true;
    count_set_interval(live->counting, interval_ms);
}

void live_end(struct live *live)
{
    live->source.ended = true;
    count_set_interval(live->counting, 0);
}

void live_stop(struct live *live)
{
    count_destroy(live->counting);
    live->source.selection.counting = live->counting = NULL;
}

static enum source_step next(struct frame_source *source, int stop_fd, const struct frame **frame,
                             struct error *err)
{
    (void)err;
    struct live *live = (struct live *)source;
    /* Frames that were on their way at the end would keep the wake descriptor readable. */
    while (source->ended && count_take(live->counting))
        continue;
    if (source->ended)
        return SOURCE_END;
    *frame = live->pace == COUNT_IN_BACKGROUND ? count_take(live->counting)
                                               : count_wait(live->counting, stop_fd);
    if (*frame && live->shortened) {
        live->shortened = false;
        count_set_interval(live->counting, source->interval_ms);
    }
    return *frame ? SOURCE_FRAME : SOURCE_WAITING;
}

static void close_live(struct frame_source *source)
{
    struct live *live = (struct live *)source;
    count_destroy(live->counting);
    source_free(source);
    free(live);
}

struct live *live_create(const struct machine *machine, struct catalogs *catalogs,
                         size_t most_frames)
{
    static const struct source_ops ops = {next, apply, close_live};
    struct live *live = mem_alloc(sizeof(*live));
    source_init(&live->source, &ops, machine, catalogs, most_frames);
    return live;
}
