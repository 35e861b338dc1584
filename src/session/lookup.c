#include "session/lookup.h"

#include "base/text.h"
#include "catalog/metrics/resolve.h"
#include "catalog/resolve.h"
#include "session/stored/recorded_lookup.h"

/* `*is_provisional` tells that a fuller catalog might answer otherwise. */
static bool look_in(const struct selection *selection, const struct catalog *catalog,
                    const struct lookup *lookup, struct watch_list *found, bool *is_provisional,
                    struct error *err)
{
    if (selection->recorded && !lookup->formula)
        recorded_look_up(selection->recorded, lookup->name, lookup->only_metrics, found);
    if (found->count)
        return true;

    struct metric_context context = selection->context;
    context.user_metrics = &selection->user_metrics;
    struct entry_list entries = {0};
    struct event_list events = {0};
    struct metric_list metrics = {0};
    const char *spelling = lookup->formula ? NULL : catalog_find(catalog, lookup->name, &entries);
    const bool is_event = entries.count && entries.items[0]->definition.kind == KIND_EVENT;
    bool known;
    if (lookup->formula)
        known = metric_define(catalog, lookup->name, lookup->formula, &context, &metrics, err);
    else if (lookup->only_metrics || (!is_event && metric_exists(catalog, lookup->name)))
        known = metric_resolve(catalog, lookup->name, &context, &metrics, err);
    else
        known = resolve_events(catalog, lookup->name, &events, err);

    /* A name that matched only in another case may be in a fuller catalog as it is. */
    *is_provisional = spelling && !text_equal(spelling, lookup->name);
    vec_each(event, &events) {
        *is_provisional |= event->provisional;
        vec_push(found, watch_from_event(event));
    }
    vec_each(metric, &metrics) {
        *is_provisional |= metric->provisional;
        vec_push(found, watch_from_metric(metric));
        found->items[found->count - 1]->is_users = lookup->formula != NULL;
    }
    vec_free(&entries);
    vec_free(&events);
    vec_free(&metrics);
    return known;
}

bool lookup_at_hand(const struct selection *selection, const struct lookup *lookup,
                    struct watch_list *found)
{
    struct error ignored;
    return look_in(selection, catalogs_at_hand(selection->catalogs), lookup, found, &(bool){false},
                   &ignored);
}

static bool find(const struct selection *selection, const struct lookup *lookup,
                 struct watch_list *found, struct error *err)
{
    const struct catalog *first = catalogs_at_hand(selection->catalogs);
    bool is_provisional = false;
    const bool known = look_in(selection, first, lookup, found, &is_provisional, err);
    if (known && (selection->quick || !is_provisional))
        return true;
    const struct catalog *full = catalogs_full(selection->catalogs);
    if (full == first)
        return known;
    watch_list_free(found);
    return look_in(selection, full, lookup, found, &is_provisional, err);
}

/* A file holds counts only under the filters that they were recorded with. A plain name gives the
 * filtered ones if there is nothing else. */
static void keep_recalled(struct watch_list *recalled, const char *filter)
{
    const bool has_plain = vec_any(watch, recalled, !watch_filter(*watch));
    for (size_t i = recalled->count; (filter || has_plain) && i-- > 0;) {
        if (text_equal(watch_filter(recalled->items[i]), filter))
            continue;
        watch_free(recalled->items[i]);
        vec_remove(recalled, i);
    }
}

bool lookup_watches(const struct selection *selection, const struct lookup *lookup,
                    struct watch_list *found, struct error *err)
{
    if (!find(selection, lookup, found, err))
        return false;
    if (selection->recorded)
        keep_recalled(found, lookup->filter);
    if (!lookup->filter)
        return true;
    if (selection->recorded)
        return found->count || error_set(err, "it was not recorded with that filter");
    vec_each(watch, found) {
        if ((*watch)->kind != KIND_EVENT || (*watch)->inputs.items[0].class != PMU_TRACEPOINT)
            return error_usage(err,
                               "a filter is for tracepoints, and %s is none; give the tracepoint "
                               "an -e of its own, with --filter right after it",
                               lookup->name);
        (*watch)->inputs.items[0].filter = mem_strdup(lookup->filter);
    }
    return true;
}

/* A task's software counts cannot be divided between core types unless they are taken by CPU. */
static void judge_core_type(const struct selection *selection, struct watch *watch)
{
    size_t aggr_count = 0;
    const struct aggr_id *aggr_ids = count_aggr_ids(selection->counting, &aggr_count);
    if (!watch->core_type || !aggr_count || aggr_ids[0].kind == AGGR_CPU)
        return;
    for (size_t i = 0; i < watch->value_input_count; i++) {
        const struct event *input = &watch->inputs.items[i];
        if (input->class != PMU_CORE && watch->state == STATE_AVAILABLE)
            watch_refuse(watch, STATE_UNSUPPORTED,
                         "it needs %s for one core type, which takes counting by CPU; add -A",
                         input->name);
    }
}

void lookup_judge(const struct selection *selection, struct watch *watch)
{
    vec_each(input, &watch->inputs)
        event_restrict_mode(input, selection->mode);
    if (selection->recorded)
        recorded_judge(selection->recorded, watch);
    if (!selection->counting || watch->state != STATE_AVAILABLE)
        return;
    for (size_t i = 0; i < watch->inputs.count; i++) {
        struct event *input = &watch->inputs.items[i];
        if (input->state == STATE_AVAILABLE)
            count_judge(selection->counting, input);
        if (input->state != STATE_AVAILABLE && i < watch->value_input_count &&
            watch->state == STATE_AVAILABLE)
            watch_refuse_input(watch, i, input->state, input->reason);
    }
    judge_core_type(selection, watch);
}
