#include "session/sources/replay.h"

#include "base/clock.h"
#include "base/text.h"
#include "profile/profile_json.h"
#include "session/stored/file_index.h"
#include "stats/baseline.h"

enum {
    FIRST_READ = 4 * MIB,
    FURTHER_READ = 256 * KIB,
    PROFILE_REACH_MS = 60 * 1000
};

struct replay {
    struct file_cursor cursor; /* the position is the frame before its own */
    struct shared_file file;
    struct machine *own_machine;
    struct catalogs *catalogs;

    bool is_seekable;
    struct file_index index;
    struct checkpoints nearby; /* from the last long way to a frame, for steps back from it */
    struct replay_needs needs;
    bool has_totals;
    char *warning; /* stands for the reader's */
};

/* A PMU needs a CPU, and which are its own is not known, so it gets one that no row will show. */
static void describe_core_pmu(json_t *files, const char *name)
{
    json_object_set_new(files, PATH_OF(PMU_FOLDER "/%s/type", name), json_string("0"));
    json_object_set_new(files, PATH_OF(PMU_FOLDER "/%s/cpus", name),
                        json_sprintf("%d", CPU_LIMIT - 1));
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

static enum source_step next(struct frame_source *source, int stop_fd, const struct frame **frame,
                             struct error *err)
{
    (void)stop_fd;
    struct replay *replay = (struct replay *)source;
    if (replay->is_seekable && replay->cursor.position.frame == replay->index.frame_count)
        return SOURCE_END;
    enum source_step step = file_cursor_hold(&replay->cursor, err) ? SOURCE_FRAME : SOURCE_FAILED;
    for (*frame = NULL; step == SOURCE_FRAME && !*frame;)
        step = file_cursor_next(&replay->cursor, frame, err);
    return step;
}

static void restart_index(struct replay *replay)
{
    struct error err;
    if (!file_index_restart(&replay->index, &replay->cursor.base, &err))
        replay->index.damage = err;
}

static bool lacks_timeline(const struct replay *replay)
{
    const struct frame_source *source = &replay->cursor.base.source;
    struct timeline_row row;
    return vec_any(watch, &source->selection.watches,
                   !timeline_frames(replay->index.timeline).end ||
                       ((*watch)->state == STATE_AVAILABLE &&
                        !timeline_find_row(replay->index.timeline, source->results, *watch,
                                           results_all(source->results), &row)));
}

/* A new watch has its counters already, and their past. */
static void apply(struct frame_source *source)
{
    struct replay *replay = (struct replay *)source;
    for (size_t i = 0; i < selection_count_all(&source->selection); i++)
        baseline_align(selection_watch_at(&source->selection, i), results_history(source->results));
    checkpoints_free(&replay->nearby);
    if (replay->is_seekable && replay_source_is_chosen(&replay->cursor.base) &&
        lacks_timeline(replay))
        restart_index(replay);
}

static void close_replay(struct frame_source *source)
{
    struct replay *replay = (struct replay *)source;
    checkpoints_free(&replay->nearby);
    file_index_free(&replay->index);
    file_cursor_free(&replay->cursor);
    catalogs_close(replay->catalogs);
    machine_close(replay->own_machine);
    frame_reader_close(replay->file.reader);
    free(replay->warning);
    free(replay);
}

static bool prepare(struct replay *replay, const char *path, const struct replay_options *options,
                    struct error *err)
{
    const struct machine *machine = options->machine;
    if (!time_range_init(&replay->file.range, options->from, options->to, err))
        return false;
    struct frame_reader *reader = replay->file.reader =
        frame_reader_open(path, machine ? &machine->topology : NULL, err);
    if (!reader)
        return false;
    if (options->seekable && !reader->file.size)
        return error_set(err, "%s is a stream, in which one cannot move; save it, or add --format",
                         reader->file.lines.name);
    if (reader->file.machine || !machine)
        machine = replay->own_machine = open_machine(reader, err);
    replay->catalogs = machine ? catalogs_open(machine, options->catalog, err) : NULL;
    static const struct source_ops ops = {next, apply, close_replay};
    if (!replay->catalogs ||
        !file_cursor_init(&replay->cursor, &replay->file, &ops, replay->catalogs,
                          options->seekable ? HISTORY_MOST_FRAMES : 1, err))
        return false;
    if (reader->file.size && !reader->log && !text_equal(path, "-"))
        replay->cursor.base.recorded.path = path;
    replay->is_seekable = options->seekable;
    replay->has_totals = true;
    replay->needs = (struct replay_needs){true, HISTORY_MOST_FRAMES};
    return !options->seekable ||
           file_index_init(&replay->index, &replay->file, replay->catalogs, err);
}

struct replay *replay_open(const char *path, const struct replay_options *options,
                           struct error *err)
{
    struct replay *replay = mem_alloc(sizeof(*replay));
    if (prepare(replay, path, options, err))
        return replay;
    close_replay(&replay->cursor.base.source);
    return NULL;
}

struct frame_source *replay_as_source(struct replay *replay)
{
    return &replay->cursor.base.source;
}

void replay_choose(struct replay *replay)
{
    replay->cursor.base.chosen = true;
    selection_clear(&replay->cursor.base.source.selection);
}

static struct history *history_of(const struct replay *replay)
{
    return results_history(replay->cursor.base.source.results);
}

static bool fail_shorter(const struct replay *replay, struct error *err)
{
    return error_set(err, "%s has become shorter; open it again",
                     replay->file.reader->file.lines.name);
}

static bool run_to(struct replay *replay, uint64_t wanted, struct error *err)
{
    struct frame_source *source = &replay->cursor.base.source;
    while (replay->cursor.position.frame <= wanted) {
        const struct frame *frame = NULL;
        const enum source_step step = next(source, -1, &frame, err);
        if (step != SOURCE_FRAME)
            return step == SOURCE_END && fail_shorter(replay, err);
        results_add(source->results, frame);
        if (replay->needs.totals && replay->cursor.position.frame < wanted &&
            !results_tasks(source->results)->aggr_ids.count)
            checkpoints_offer(&replay->nearby, &replay->cursor);
    }
    return true;
}

/* No checkpoint has per-task totals of only some aggregation ids. */
static const struct checkpoint *checkpoint_for(const struct replay *replay, uint64_t frame)
{
    if (results_tasks(replay->cursor.base.source.results)->aggr_ids.count)
        return checkpoints_before(&replay->index.checkpoints, 0);
    const struct checkpoint *far = checkpoints_before(&replay->index.checkpoints, frame);
    const struct checkpoint *near =
        replay->nearby.count ? checkpoints_before(&replay->nearby, frame) : far;
    return near->position.frame <= frame && near->position.frame > far->position.frame ? near : far;
}

/* Totals depend on all the frames before, so for them we start at a checkpoint, which has those so
 * far. Else a waypoint serves, of which there are many more. */
static bool reach(struct replay *replay, uint64_t frame, bool afresh, struct error *err)
{
    struct frame_source *source = &replay->cursor.base.source;
    const struct checkpoint *checkpoint =
        replay->needs.totals ? checkpoint_for(replay, frame) : NULL;
    const struct file_position start =
        checkpoint ? checkpoint->position : waypoints_before(&replay->index.waypoints, frame);
    const uint64_t here = replay->cursor.position.frame;
    if (!afresh && here && start.frame <= here && here <= frame + 1 &&
        (replay->has_totals || !checkpoint))
        return run_to(replay, frame, err);
    replay->has_totals = false;
    if (!file_cursor_go_to(&replay->cursor, &start, err))
        return false;
    if (checkpoint)
        checkpoint_restore(checkpoint, source);
    replay->has_totals = checkpoint != NULL;
    if (checkpoint == checkpoints_before(&replay->index.checkpoints, frame))
        checkpoints_free(&replay->nearby);
    return run_to(replay, frame, err);
}

/* Reads the frames before those that the history holds, as far back as they are needed. */
static bool fill_history(struct replay *replay, struct error *err)
{
    struct history *history = history_of(replay);
    struct frame_reader *reader = replay->file.reader;
    const uint64_t held = history_oldest(history), start = replay->cursor.position.start;
    const uint64_t needed =
        replay->needs.frames < history->depth ? replay->needs.frames : history->depth;
    const uint64_t first =
        history->frame_count - start > needed ? history->frame_count - needed : start;
    if (first >= held)
        return true;
    const struct file_position from = waypoints_before(&replay->index.waypoints, first);
    shared_file_release(&replay->file);
    if (!frame_reader_return(reader, &from.mark, err))
        return false;
    const struct frame *frame = &reader->file.store.frame;
    for (uint64_t number = from.frame; number < held;) {
        const enum read_result result = frame_reader_next(reader, err);
        if (result != READ_FRAME)
            return result == READ_END && fail_shorter(replay, err);
        if (!number && time_range_is_before(&replay->file.range, frame))
            continue;
        if (number >= first && frame->aggr_count != history->aggr_count)
            return error_set(err, "%s has changed; open it again", reader->file.lines.name);
        if (number >= first)
            history_fill(history, number, frame);
        number++;
    }
    history->held_from = first;
    return true;
}

static bool move_to(struct replay *replay, uint64_t frame, bool afresh, struct error *err)
{
    return reach(replay, frame, afresh, err) && fill_history(replay, err);
}

static uint64_t position_of(const struct replay *replay)
{
    return replay->cursor.position.frame ? replay->cursor.position.frame - 1 : 0;
}

static void read_index(struct replay *replay, uint64_t bytes)
{
    file_index_read(&replay->index, bytes);
    if (replay->index.damage.text[0] && !replay->warning)
        replay->warning =
            mem_printf("%s; the frames before it are shown", replay->index.damage.text);
}

bool replay_load(struct replay *replay, replay_progress *progress, void *data, struct error *err)
{
    const struct file_index *index = &replay->index;
    const struct open_file *file = &replay->file.reader->file;
    for (read_index(replay, FIRST_READ); !index->frame_count && !index->is_whole;
         read_index(replay, FIRST_READ)) {
        if (progress &&
            !progress(data, index->bytes_read < file->size ? index->bytes_read : file->size,
                      file->size))
            return error_set(err, "stopped before the time of --from was reached");
    }
    if (index->frame_count)
        return replay_seek(replay, INT64_MAX, err);
    *err = index->damage;
    if (index->damage.text[0])
        return false;
    return error_set(err, "%s has no %s", file->lines.name,
                     replay->file.range.is_settled ? "interval that ends in that time"
                                                   : "whole frame");
}

void replay_read_on(struct replay *replay)
{
    read_index(replay, FURTHER_READ);
}

void replay_keep_rows(struct replay *replay, enum group_by by)
{
    if (timeline_keep_rows(replay->index.timeline, by))
        restart_index(replay);
}

bool replay_set_trigger(struct replay *replay, const char *formula, struct trigger_rows rows,
                        struct error *err)
{
    struct watch_list watches = {0};
    if (formula && !trigger_build(&replay->cursor.base.source.selection, formula, &watches, err))
        return false;
    file_index_set_trigger(&replay->index, formula, rows, &watches);
    restart_index(replay);
    return true;
}

const struct timeline *replay_timeline(const struct replay *replay)
{
    return replay->index.timeline;
}

bool replay_seek(struct replay *replay, int64_t frame, struct error *err)
{
    const uint64_t last = replay->index.frame_count - 1;
    return move_to(replay,
                   frame < 0                ? 0
                   : (uint64_t)frame < last ? (uint64_t)frame
                                            : last,
                   false, err);
}

bool replay_provide(struct replay *replay, struct replay_needs needs, struct error *err)
{
    replay->needs = needs;
    return !replay->index.frame_count || move_to(replay, position_of(replay), false, err);
}

bool replay_reread(struct replay *replay, struct error *err)
{
    return move_to(replay, position_of(replay), true, err);
}

static uint64_t time_of(const struct replay *replay)
{
    const struct history *history = history_of(replay);
    return history->frame_count > history->held_from
               ? history_moment(history, history->frame_count - 1)->time_ns
               : 0;
}

bool replay_find_profile(struct replay *replay, struct profile *profile, uint64_t *wall_ns,
                         struct error *err)
{
    struct frame_reader *reader = replay->file.reader;
    const uint64_t now_ns = time_of(replay);
    uint64_t nearest_ns =
        (PROFILE_REACH_MS + (uint64_t)replay->cursor.base.source.interval_ms) * NS_PER_MS;
    const struct profile_mark *nearest = NULL;
    vec_each(mark, &reader->profiles) {
        const uint64_t apart_ns =
            mark->time_ns > now_ns ? mark->time_ns - now_ns : now_ns - mark->time_ns;
        nearest = apart_ns < nearest_ns ? mark : nearest;
        nearest_ns = apart_ns < nearest_ns ? apart_ns : nearest_ns;
    }
    if (!nearest)
        return error_set(err, "The file holds no profile of this moment. %s",
                         reader->profiles.count ? "n and N go to the firings, which have theirs."
                                                : "Record with --when and --profile to have some.");
    shared_file_release(&replay->file);
    json_t *json = frame_reader_profile(reader, nearest, err);
    const bool is_read =
        json && (profile_from_json(profile, json, err) || lines_blame(&reader->file.lines, err));
    *wall_ns = (uint64_t)json_integer_value(json_object_get(json, "wall_ns"));
    json_decref(json);
    return is_read;
}

struct replay_status replay_status(const struct replay *replay)
{
    const struct frame_reader *reader = replay->file.reader;
    const struct file_index *index = &replay->index;
    const bool is_reading = replay->is_seekable && !index->is_whole;
    return (struct replay_status){
        .path = reader->file.lines.name,
        .program = replay->cursor.base.source.program,
        .trigger = index->trigger.formula,
        .is_perf_log = reader->log != NULL,
        .has_profiles = reader->profiles.count > 0,
        .has_intervals = reader->file.header.interval_ms > 0,
        .frame = position_of(replay),
        .frame_count = replay->is_seekable ? index->frame_count : replay->cursor.position.frame,
        .time_ns = time_of(replay),
        .is_reading = is_reading,
        .share_read =
            is_reading ? fmin((double)index->bytes_read / (double)reader->file.size, 1) : 1,
        .warning = replay->warning ? replay->warning : reader->file.warning,
    };
}

bool replay_has_entry(struct replay *replay, const struct entry *entry)
{
    struct recorded_events *recorded = &replay->cursor.base.recorded;
    if (entry->definition.kind == KIND_EVENT)
        return recorded_find(recorded, entry->definition.name, entry->core_type) != NULL;
    AUTO_FREE(metric) metric = {0};
    recorded->rebuilding = true;
    metric_from_entry(catalogs_at_hand(replay->catalogs), entry,
                      &replay->cursor.base.source.selection.context, &metric);
    recorded->rebuilding = false;
    return metric.state == STATE_AVAILABLE;
}
