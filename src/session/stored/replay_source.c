#include "session/stored/replay_source.h"

#include "session/stored/baselines.h"
#include "session/stored/recorded_lookup.h"
#include "session/stored/target_json.h"

void replay_source_init(struct replay_source *replay, bool is_log)
{
    struct selection *selection = &replay->source.selection;
    replay->recorded = (struct recorded_events){.catalogs = selection->catalogs, .is_log = is_log};
    selection->recorded = &replay->recorded;
    selection->context.find_event = recorded_find_input;
    selection->context.data = &replay->recorded;
}

void replay_source_free(struct replay_source *replay)
{
    source_free(&replay->source);
    recorded_clear(&replay->recorded);
    record_header_free(&replay->header);
}

static bool is_recorded(const struct recorded_events *recorded, uint32_t counter)
{
    return vec_any(item, &recorded->events, item->counter == counter);
}

/* Every counter is kept, so that whatever is chosen later has its history. */
static bool keep_counters(struct replay_source *replay, struct error *err)
{
    struct history *history = results_history(replay->source.results);
    for (size_t i = history->series.count; i-- > 0;) {
        if (!is_recorded(&replay->recorded, history->series.items[i]->counter))
            history_forget(history, history->series.items[i]->counter);
    }
    vec_each(item, &replay->recorded.events) {
        history_keep(history, item->counter);
        if (history->series.count > RECORDING_COUNTER_LIMIT ||
            history->series.count * history->aggr_count > RECORDING_READING_LIMIT)
            return error_set(err, "there are more than %d counters or %d readings in a frame",
                             RECORDING_COUNTER_LIMIT, RECORDING_READING_LIMIT);
    }
    return true;
}

bool replay_source_is_chosen(const struct replay_source *replay)
{
    const struct selection *selection = &replay->source.selection;
    return replay->chosen || selection->last_choice != replay->own_choice ||
           selection->watches.count != replay->own_count;
}

static void rebuild_selection(struct replay_source *replay, const struct selection *like)
{
    struct selection *selection = &replay->source.selection;
    struct set chosen = {0};
    if (replay->chosen)
        selection_to_items(like, &chosen.items);
    selection_clear(selection);
    struct error past_limit;
    selection_add_set(selection, &chosen, &past_limit);
    set_free(&chosen);
    for (size_t i = 0; !replay->chosen && i < replay->recorded.selected_count; i++)
        selection_adopt(selection, replay->recorded.watches.items[i].choice,
                        recorded_copy_watch(&replay->recorded, i));
    replay->own_choice = selection->last_choice;
    replay->own_count = selection->watches.count;
}

void replay_source_choose_as(struct replay_source *replay, const struct selection *like)
{
    replay->chosen = replay->recorded.rebuilding = true;
    rebuild_selection(replay, like);
    replay->recorded.rebuilding = false;
}

static void rebuild_watches(struct replay_source *replay)
{
    struct frame_source *source = &replay->source;
    replay->chosen = replay_source_is_chosen(replay);
    AUTO_FREE(baselines) baselines = {0};
    baselines_save(&baselines, source);
    replay->recorded.rebuilding = true;
    rebuild_selection(replay, &source->selection);
    vec_each(view_watch, &source->selection.view_watches) {
        if ((*view_watch)->state == STATE_AVAILABLE)
            recorded_find_counters(&replay->recorded, *view_watch);
    }
    replay->recorded.rebuilding = false;
    baselines_restore(&baselines, source);
}

/* The per-task totals' choice of aggregation ids is the user's, and stays while it has a meaning.
 */
static void start_afresh(struct replay_source *replay, const struct record_header *header)
{
    struct frame_source *source = &replay->source;
    struct task_totals *tasks = results_tasks(source->results), kept = {0};
    if (header->aggr_ids.count == results_history(source->results)->aggr_count)
        task_totals_restart(&kept, tasks->aggr_ids.items, tasks->aggr_ids.count);
    results_restart(source->results, header->aggr_ids.items, header->aggr_ids.count,
                    source->most_frames);
    *tasks = kept;
    target_from_json(source, header->target);
}

bool replay_source_follow(struct replay_source *replay, const struct record_header *header,
                          bool afresh, struct error *err)
{
    const struct record_header *old = &replay->header;
    if (header->interval_ms)
        replay->source.interval_ms = header->interval_ms;
    const bool retargets = old->target != header->target;
    const bool reselects = retargets || old->selection != header->selection ||
                           old->view_watches != header->view_watches;
    if (!header->target || (!afresh && !reselects))
        return true;
    if (afresh || retargets)
        start_afresh(replay, header);
    record_header_copy(&replay->header, header);
    if ((reselects && !recorded_load(&replay->recorded, header, err)) ||
        !keep_counters(replay, err))
        return error_prefix(err, "the recording is damaged");
    if (reselects)
        rebuild_watches(replay);
    return true;
}
