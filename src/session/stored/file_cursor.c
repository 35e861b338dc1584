#include "session/stored/file_cursor.h"

#include "stats/baseline.h"

static bool follow(struct file_cursor *cursor, bool afresh, struct error *err)
{
    struct open_file *file = &cursor->file->reader->file;
    return replay_source_follow(&cursor->base, &file->header, afresh, err) ||
           lines_blame(&file->lines, err);
}

bool file_cursor_init(struct file_cursor *cursor, struct shared_file *file,
                      const struct source_ops *ops, struct catalogs *catalogs, size_t most_frames,
                      struct error *err)
{
    const struct machine *machine = catalog_machine(catalogs_at_hand(catalogs));
    const struct frame_reader *reader = file->reader;
    shared_file_release(file);
    file->holder = cursor;
    cursor->file = file;
    source_init(&cursor->base.source, ops, machine, catalogs, most_frames);
    replay_source_init(&cursor->base, reader->log != NULL);
    cursor->base.source.selection.for_screen = most_frames > 1;
    cursor->base.source.selection.context.machine_is_unknown =
        reader->log && !reader_exists(machine->reader, "/sys/devices/system/cpu/online");
    return follow(cursor, false, err);
}

void file_cursor_free(struct file_cursor *cursor)
{
    if (cursor->file && cursor->file->holder == cursor)
        cursor->file->holder = NULL;
    replay_source_free(&cursor->base);
    record_header_free(&cursor->position.mark.header);
}

void shared_file_release(struct shared_file *file)
{
    if (file->holder)
        frame_reader_mark(file->reader, &file->holder->position.mark);
    file->holder = NULL;
}

bool file_cursor_hold(struct file_cursor *cursor, struct error *err)
{
    struct shared_file *file = cursor->file;
    if (file->holder == cursor)
        return true;
    shared_file_release(file);
    if (!frame_reader_return(file->reader, &cursor->position.mark, err))
        return false;
    file->holder = cursor;
    return true;
}

enum source_step file_cursor_next(struct file_cursor *cursor, const struct frame **frame,
                                  struct error *err)
{
    struct open_file *file = &cursor->file->reader->file;
    struct time_range *range = &cursor->file->range;
    const struct frame *read = &file->store.frame;
    *frame = NULL;
    const enum read_result result = frame_reader_next(cursor->file->reader, err);
    if (result != READ_FRAME)
        return result == READ_END ? SOURCE_END : SOURCE_FAILED;
    if (!range->is_settled && !time_range_settle(range, read, file->lines.name, err))
        return SOURCE_FAILED;
    if (time_range_is_after(range, read))
        return SOURCE_END;
    if (!cursor->position.frame && time_range_is_before(range, read))
        return SOURCE_FRAME;

    struct results *results = cursor->base.source.results;
    const bool retargets = file->header.target != cursor->base.header.target;
    if (!follow(cursor, false, err))
        return SOURCE_FAILED;
    if (retargets) {
        cursor->position.start = cursor->position.frame;
        history_go_to(results_history(results), cursor->position.frame, false);
        history_zero(results_history(results));
    }
    struct task_totals *tasks = results_tasks(results);
    if (!read->has_tasks && tasks->frame_count)
        task_totals_restart(tasks, tasks->aggr_ids.items, tasks->aggr_ids.count);
    cursor->position.frame++;
    *frame = read;
    return SOURCE_FRAME;
}

void file_cursor_tell(const struct file_cursor *cursor, struct file_position *position)
{
    position->frame = cursor->position.frame;
    position->start = cursor->position.start;
    frame_reader_mark(cursor->file->reader, &position->mark);
}

bool file_cursor_go_to(struct file_cursor *cursor, const struct file_position *position,
                       struct error *err)
{
    struct frame_source *source = &cursor->base.source;
    struct history *history = results_history(source->results);
    struct record_header *followed = &cursor->base.header;
    record_header_set_aggr_ids(followed, history->aggr_ids, history->aggr_count);
    const bool keeps = record_header_equal(followed, &position->mark.header);

    shared_file_release(cursor->file);
    if (!frame_reader_return(cursor->file->reader, &position->mark, err))
        return false;
    cursor->file->holder = cursor;
    cursor->position.frame = position->frame;
    cursor->position.start = position->start;
    if (!follow(cursor, !keeps, err))
        return false;
    history_go_to(history, position->frame, keeps);
    struct task_totals *tasks = results_tasks(source->results);
    task_totals_restart(tasks, tasks->aggr_ids.items, tasks->aggr_ids.count);
    for (size_t i = 0; i < selection_count_all(&source->selection); i++)
        baseline_drop(selection_watch_at(&source->selection, i));
    return true;
}
