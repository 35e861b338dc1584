#include "session/recording/firing_profile.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/time_of_day.h"
#include "profile/profile_json.h"
#include "session/profiling.h"
#include "session/recording/trigger.h"
#include "session/sources/source.h"

enum {
    FUNCTIONS_WITH_LINES = 8
};

/* The programs may be gone or rebuilt when the recording is read, so lines are looked up now. */
static void find_lines(struct profiler *profiler, struct profile *profile)
{
    uint64_t *weights = mem_array(profile->functions.count, sizeof(*weights));
    vec_each(spot, &profile->spots)
        weights[spot->function] += spot->weight;
    for (size_t round = 0; round < FUNCTIONS_WITH_LINES && profile->functions.count; round++) {
        uint32_t top = 0;
        for (uint32_t i = 0; i < profile->functions.count; i++)
            top = weights[i] > weights[top] ? i : top;
        if (weights[top])
            profiler_find_lines(profiler, profile, top, LINES_QUICK_LIMIT);
        weights[top] = 0;
    }
    free(weights);
}

static json_t *to_json(struct profile *profile)
{
    json_t *json = profile_to_json(profile);
    json_object_set_new(json, "wall_ns", json_integer((json_int_t)time_of_day_now()));
    profile_free(profile);
    return json;
}

json_t *firing_profile_finish(struct firing_profile *sampling)
{
    if (!sampling->profiler)
        return NULL;
    struct profile profile = {0};
    profiler_stop(sampling->profiler);
    profiler_take(sampling->profiler, &profile);
    find_lines(sampling->profiler, &profile);
    profiler_destroy(sampling->profiler);
    sampling->profiler = NULL;
    return to_json(&profile);
}

/* In the frame that fired; a trial of the sampler's own would lose time. */
static double rate_of(const struct frame_source *source, const struct event *event)
{
    const struct history *history = results_history(source->results);
    vec_each(watch, &source->selection.view_watches) {
        for (size_t i = 0; trigger_owns(*watch) && i < (*watch)->value_input_count; i++) {
            if (!text_equal((*watch)->inputs.items[i].name, event->name))
                continue;
            struct evaluator evaluator;
            evaluator_bind(&evaluator, history, *watch);
            const struct value value = evaluator_input(&evaluator, i, results_all(source->results),
                                                       history->frame_count - 1);
            return state_has_value(value.state) && value.rate > 0 ? value.rate / event->scale : 0;
        }
    }
    return 0;
}

static struct profiler *start(const struct frame_source *source, struct error *err)
{
    AUTO_FREE(event_list) choices = {0};
    size_t at = 0;
    vec_each(watch, &source->selection.view_watches) {
        if (trigger_owns(*watch))
            profiling_add_watch(&choices, source->machine, *watch, &at, err);
    }
    struct profiler *profiler = NULL;
    if (choices.count ||
        profiling_add_default(&choices, source->machine, &source->selection, &at, err)) {
        struct profile_request request = {.target = &source->target,
                                          .rate = rate_of(source, choices.items)};
        profiling_choose(&choices, 0, &request);
        profiler = profiler_start(source->machine, &request, 0, err);
    }
    return profiler;
}

json_t *firing_profile_follow(struct firing_profile *sampling, const struct frame_source *source,
                              const struct frame *frame)
{
    const uint64_t since_ms =
        (frame->time_ns - sampling->began_ns + NS_PER_MS * INTERVAL_MIN_MS) / NS_PER_MS;
    if (sampling->profiler)
        return since_ms >= FIRING_PROFILE_MS || frame->is_last ? firing_profile_finish(sampling)
                                                               : NULL;
    if (!frame->is_firing || frame->is_last ||
        (sampling->has_begun && since_ms < FIRING_PROFILE_EVERY_MS))
        return NULL;
    struct error err;
    *sampling = (struct firing_profile){start(source, &err), true, frame->time_ns};
    if (sampling->profiler)
        return NULL;
    struct profile failed = {.event = "nothing", .scale = 1};
    strlist_addf(&failed.notes, "Nothing could be sampled: %s", err.text);
    return to_json(&failed);
}
