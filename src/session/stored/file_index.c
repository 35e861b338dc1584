#include "session/stored/file_index.h"

#include "session/stored/recorded_lookup.h"

static void offer_points(struct file_index *index)
{
    waypoints_offer(&index->waypoints, &index->cursor);
    checkpoints_offer(&index->checkpoints, &index->cursor);
}

bool file_index_init(struct file_index *index, struct shared_file *file, struct catalogs *catalogs,
                     struct error *err)
{
    index->timeline = timeline_create(0);
    if (!file_cursor_init(&index->cursor, file, NULL, catalogs, 1, err))
        return false;
    offer_points(index);
    return true;
}

void file_index_free(struct file_index *index)
{
    file_cursor_free(&index->cursor);
    waypoints_free(&index->waypoints);
    checkpoints_free(&index->checkpoints);
    timeline_destroy(index->timeline);
    trigger_free(&index->trigger);
}

bool file_index_restart(struct file_index *index, const struct replay_source *like,
                        struct error *err)
{
    struct replay_source *own = &index->cursor.base;
    const struct file_position start = waypoints_before(&index->waypoints, 0);
    if (!file_cursor_go_to(&index->cursor, &start, err))
        return false;
    history_zero(results_history(own->source.results));
    if (replay_source_is_chosen(like))
        replay_source_choose_as(own, &like->source.selection);
    vec_each(watch, &own->source.selection.view_watches)
        recorded_find_counters(&own->recorded, *watch);
    timeline_clear(index->timeline);
    checkpoints_free(&index->checkpoints);
    offer_points(index);
    index->trigger.holds = index->is_whole = false;
    index->bytes_read = 0;
    return true;
}

void file_index_set_trigger(struct file_index *index, const char *formula, struct trigger_rows rows,
                            struct watch_list *watches)
{
    struct watch_list *own = &index->cursor.base.source.selection.view_watches;
    watch_list_free(own);
    *own = *watches;
    *watches = (struct watch_list){0};
    trigger_set(&index->trigger, formula, rows);
}

/* The first points move on with the frames that lie before the range, so that those are read once.
 */
static void pass_over(struct file_index *index)
{
    if (index->cursor.file->reader->file.header.spelled.starts.count)
        return;
    waypoints_free(&index->waypoints);
    checkpoints_free(&index->checkpoints);
    offer_points(index);
}

static enum source_step take_frame(struct file_index *index, struct error *err)
{
    struct frame_source *source = &index->cursor.base.source;
    const struct frame *frame = NULL;
    const enum source_step step = file_cursor_next(&index->cursor, &frame, err);
    if (step == SOURCE_FRAME && !frame)
        pass_over(index);
    if (!frame)
        return step;
    results_add(source->results, frame);
    struct frame marked = *frame;
    trigger_check(&index->trigger, source, &marked);
    timeline_add(index->timeline, source->results, &source->selection, marked.is_firing);
    offer_points(index);
    if (index->cursor.position.frame > index->frame_count)
        index->frame_count = index->cursor.position.frame;
    return step;
}

void file_index_read(struct file_index *index, uint64_t bytes)
{
    if (index->is_whole)
        return;
    struct error err;
    const struct lines *lines = &index->cursor.file->reader->file.lines;
    enum source_step step = file_cursor_hold(&index->cursor, &err) ? SOURCE_FRAME : SOURCE_FAILED;
    for (const uint64_t from = lines->mark.offset;
         step == SOURCE_FRAME && lines->mark.offset - from < bytes;)
        step = take_frame(index, &err);
    index->bytes_read = lines->mark.offset;
    index->is_whole = step != SOURCE_FRAME;
    if (step == SOURCE_FAILED)
        index->damage = err;
}
