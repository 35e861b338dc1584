#include "session/replay.h"

#include "base/text.h"
#include "session/stored/checkpoint.h"
#include "session/stored/replay_source.h"
#include "stats/baseline.h"

enum {
    PROGRESS_STEP = 4 * MIB
};

struct replay {
    struct replay_source base;
    struct frame_reader *reader;
    struct machine *own_machine;
    struct catalogs *catalogs;
    struct checkpoints checkpoints;

    uint64_t frames_fed; /* the position is one less */
    uint64_t frame_count, time_ns, length_ns;
    bool loaded, has_tasks;
    char *warning; /* stands for the reader's */
};

/* A PMU needs a CPU, and which are its own is not known, so it gets one that no row will show. */
static void describe_core_pmu(json_t *files, const char *name)
{
    char *type = mem_printf(PMU_FOLDER "/%s/type", name);
    char *cpus = mem_printf(PMU_FOLDER "/%s/cpus", name);
    json_object_set_new(files, type, json_string("0"));
    json_object_set_new(files, cpus, json_sprintf("%d", CPU_LIMIT - 1));
    free(type);
    free(cpus);
}

/* Of the machine behind a log only the core types in its rows are known, and this one's facts
 * must not stand in. */
static json_t *describe_logged_machine(const struct record_header *header)
{
    json_t *files = json_object();
    for (size_t i = 0; i < json_array_size(header->selection); i++) {
        const json_t *inputs = json_object_get(json_array_get(header->selection, i), "inputs");
        const char *core_type = json_member_text(json_array_get(inputs, 0), "core_type");
        if (!core_type || core_type[strspn(core_type, "abcdefghijklmnopqrstuvwxyz0123456789_")])
            continue;
        describe_core_pmu(files, core_type);
        /* Intel's PMUs have such names only where there are at least these two. */
        if (text_starts_with(core_type, "cpu_")) {
            describe_core_pmu(files, "cpu_core");
            describe_core_pmu(files, "cpu_atom");
        }
    }
    return json_pack("{s:s, s:o}", "arch", "unknown", "files", files);
}

static struct machine *open_machine(const struct frame_reader *reader, struct error *err)
{
    json_t *description = reader->file.machine ? json_incref(reader->file.machine)
                                               : describe_logged_machine(&reader->file.header);
    struct reader *described = reader_from_json(description, reader->file.lines.name, err);
    json_decref(description);
    return described ? machine_open(described, NULL) : NULL;
}

static bool follow(struct replay *replay, bool afresh, struct error *err)
{
    return replay_source_follow(&replay->base, &replay->reader->file.header, afresh, err) ||
           lines_blame(&replay->reader->file.lines, err);
}

static enum source_step next(struct frame_source *source, int stop_fd, const struct frame **frame,
                             struct error *err)
{
    (void)stop_fd;
    struct replay *replay = (struct replay *)source;
    if (replay->loaded && replay->frames_fed == replay->frame_count)
        return SOURCE_END;
    const enum read_result result = frame_reader_next(replay->reader, err);
    if (result != READ_FRAME)
        return result == READ_END ? SOURCE_END : SOURCE_FAILED;
    if (!follow(replay, false, err))
        return SOURCE_FAILED;

    const struct frame *read = *frame = &replay->reader->file.store.frame;
    struct task_totals *tasks = results_tasks(source->results);
    if (!read->has_tasks && tasks->frame_count)
        task_totals_restart(tasks, tasks->aggr_ids.items, tasks->aggr_ids.count);
    replay->has_tasks |= read->has_tasks;
    replay->time_ns = read->time_ns;
    if (++replay->frames_fed > replay->frame_count) {
        replay->frame_count = replay->frames_fed;
        replay->length_ns = read->time_ns;
    }
    return SOURCE_FRAME;
}

/* A new watch has its counters already, and their past. */
static void apply(struct frame_source *source)
{
    for (size_t i = 0; i < selection_count_all(&source->selection); i++)
        baseline_align(selection_watch_at(&source->selection, i), results_history(source->results));
}

static void close_replay(struct frame_source *source)
{
    struct replay *replay = (struct replay *)source;
    checkpoints_free(&replay->checkpoints);
    replay_source_free(&replay->base);
    catalogs_close(replay->catalogs);
    machine_close(replay->own_machine);
    frame_reader_close(replay->reader);
    free(replay->warning);
    free(replay);
}

static bool prepare(struct replay *replay, const char *path, const struct replay_options *options,
                    struct error *err)
{
    const struct machine *machine = options->machine;
    struct frame_reader *reader = replay->reader =
        frame_reader_open(path, machine ? &machine->topology : NULL, err);
    if (!reader)
        return false;
    if (options->seekable && !reader->file.size)
        return error_set(err, "%s is a stream, in which one cannot move; save it, or add --format",
                         reader->file.lines.name);
    if (reader->file.machine || !machine)
        machine = replay->own_machine = open_machine(reader, err);
    replay->catalogs = machine ? catalogs_open(machine, options->catalog, err) : NULL;
    if (!replay->catalogs)
        return false;
    static const struct source_ops ops = {next, apply, close_replay};
    source_init(&replay->base.source, &ops, machine, replay->catalogs,
                options->seekable ? HISTORY_MOST_FRAMES : 1);
    replay_source_init(&replay->base, reader->log != NULL);
    replay->base.source.selection.context.machine_is_unknown =
        reader->log && !reader_exists(machine->reader, "/sys/devices/system/cpu/online");
    if (reader->file.size && !reader->log && !text_equal(path, "-"))
        replay->base.recorded.path = path;
    return follow(replay, false, err);
}

struct replay *replay_open(const char *path, const struct replay_options *options,
                           struct error *err)
{
    struct replay *replay = mem_alloc(sizeof(*replay));
    if (prepare(replay, path, options, err))
        return replay;
    close_replay(&replay->base.source);
    return NULL;
}

struct frame_source *replay_as_source(struct replay *replay)
{
    return &replay->base.source;
}

void replay_choose(struct replay *replay)
{
    replay->base.chosen = true;
    selection_clear(&replay->base.source.selection);
}

static enum source_step add_next(struct replay *replay, struct error *err)
{
    const struct frame *frame = NULL;
    const enum source_step step = next(&replay->base.source, -1, &frame, err);
    if (step == SOURCE_FRAME)
        results_add(replay->base.source.results, frame);
    return step;
}

/* Seeking. A frame's numbers depend on all those before it, through the running totals, so loading
 * leaves checkpoints along the file: a position, the header in force there, and the totals so far.
 * To reach a frame, we return to the last checkpoint that lies a whole history before it, restore
 * the totals, and read on; from a position already between the two we just read on. When the
 * checkpoints outgrow their memory, every second one is dropped. */
static bool go_to(struct replay *replay, const struct checkpoint *checkpoint, struct error *err)
{
    if (!frame_reader_return(replay->reader, &checkpoint->mark, err) || !follow(replay, true, err))
        return false;
    checkpoint_restore(checkpoint, &replay->base.source);
    replay->frames_fed = checkpoint->frame;
    return true;
}

static bool run_to(struct replay *replay, uint64_t frame, struct error *err)
{
    while (replay->frames_fed <= frame) {
        const enum source_step step = add_next(replay, err);
        if (step != SOURCE_FRAME)
            return step == SOURCE_END && error_set(err, "%s has become shorter; open it again",
                                                   replay->reader->file.lines.name);
    }
    return true;
}

/* The history before the frame has to be read too. No checkpoint has per-task totals of some
 * aggregation ids. */
static const struct checkpoint *start_for(const struct replay *replay, uint64_t frame)
{
    if (results_tasks(replay->base.source.results)->aggr_ids.count)
        return checkpoints_before(&replay->checkpoints, 0);
    const struct checkpoint *near = checkpoints_before(&replay->checkpoints, frame);
    const struct history *history = results_history(replay->base.source.results);
    const bool same_depth = near->mark.header.aggr_ids.count == history->aggr_count;
    const uint64_t depth = same_depth ? history->depth : HISTORY_MOST_FRAMES;
    return checkpoints_before(&replay->checkpoints, frame < depth ? 0 : frame + 1 - depth);
}

bool replay_load(struct replay *replay, replay_progress *progress, void *data, struct error *err)
{
    const struct frame_reader *reader = replay->reader;
    enum source_step step = SOURCE_FRAME;
    for (uint64_t told = 0; step == SOURCE_FRAME && !replay->warning;) {
        checkpoints_offer(&replay->checkpoints, replay->frames_fed, reader, &replay->base.source);
        step = add_next(replay, err);
        const uint64_t offset = reader->file.lines.mark.offset;
        if (!progress || offset < told + PROGRESS_STEP)
            continue;
        told = offset;
        if (!progress(data, offset < reader->file.size ? offset : reader->file.size,
                      reader->file.size))
            replay->warning = mem_printf("only the start of %s was read", reader->file.lines.name);
    }
    if (!replay->frame_count)
        return step != SOURCE_FAILED &&
               error_set(err, "%s has no whole frame", reader->file.lines.name);
    replay->loaded = true;
    if (step != SOURCE_FAILED)
        return true;
    free(replay->warning);
    replay->warning = mem_printf("%s; the frames before it are shown", err->text);
    const uint64_t last = replay->frame_count - 1;
    return go_to(replay, start_for(replay, last), err) && run_to(replay, last, err);
}

bool replay_seek(struct replay *replay, int64_t frame, struct error *err)
{
    const uint64_t last = replay->frame_count - 1;
    const uint64_t wanted = frame < 0 ? 0 : (uint64_t)frame < last ? (uint64_t)frame : last;
    const struct checkpoint *start = start_for(replay, wanted);
    const bool is_on_the_way =
        replay->frames_fed <= wanted + 1 && replay->frames_fed >= start->frame;
    return (is_on_the_way || go_to(replay, start, err)) && run_to(replay, wanted, err);
}

bool replay_reread(struct replay *replay, struct error *err)
{
    const uint64_t frame = replay->frames_fed - 1;
    return go_to(replay, start_for(replay, frame), err) && run_to(replay, frame, err);
}

bool replay_seek_time(struct replay *replay, uint64_t time_ns, struct error *err)
{
    const struct checkpoint *near = checkpoints_before_time(&replay->checkpoints, time_ns);
    if ((replay->time_ns >= time_ns || replay->frames_fed < near->frame) &&
        !replay_seek(replay, (int64_t)near->frame, err))
        return false;
    while (replay->time_ns < time_ns && replay->frames_fed < replay->frame_count) {
        if (!run_to(replay, replay->frames_fed, err))
            return false;
    }
    return true;
}

struct replay_status replay_status(const struct replay *replay)
{
    const struct frame_reader *reader = replay->reader;
    return (struct replay_status){
        .path = reader->file.lines.name,
        .is_perf_log = reader->log != NULL,
        .has_intervals = reader->file.header.interval_ms > 0,
        .has_tasks = replay->has_tasks,
        .frame = replay->frames_fed ? replay->frames_fed - 1 : 0,
        .frame_count = replay->frame_count,
        .time_ns = replay->time_ns,
        .length_ns = replay->length_ns,
        .warning = replay->warning ? replay->warning : reader->file.warning,
    };
}

bool replay_has_entry(struct replay *replay, const struct entry *entry)
{
    struct recorded_events *recorded = &replay->base.recorded;
    if (entry->definition.kind == KIND_EVENT)
        return recorded_find(recorded, entry->definition.name, entry->core_type) != NULL;
    struct metric metric = {0};
    recorded->rebuilding = true;
    metric_from_entry(catalogs_at_hand(replay->catalogs), entry,
                      &replay->base.source.selection.context, &metric);
    recorded->rebuilding = false;
    const bool available = metric.state == STATE_AVAILABLE;
    metric_free(&metric);
    return available;
}
