#include "cli/options/requests.h"

#include "session/instances.h"

static bool apply(const struct options *options, const struct request *request,
                  struct selection *selection, struct set *last_set, struct error *err)
{
    if (request->kind == REQUEST_TOPDOWN)
        return selection_add_topdown(selection, (unsigned)options->topdown_levels, err);
    if (request->kind == REQUEST_EVENTS)
        return selection_add_filtered(selection, request->text, request->filter, err);
    if (request->kind == REQUEST_METRICS)
        return selection_add_metrics(selection, request->text, err);
    set_free(last_set);
    *last_set = (struct set){0};
    return set_load(last_set, request->text, err) && selection_add_set(selection, last_set, err);
}

bool requests_apply(const struct options *options, const char *fallback,
                    struct selection *selection, struct set *last_set, struct error *err)
{
    const struct request instead = {.kind = REQUEST_SET, .text = fallback};
    if (!options->requests.count && fallback && !apply(options, &instead, selection, last_set, err))
        return false;
    vec_each(request, &options->requests) {
        if (request->kind == REQUEST_METRICS)
            selection_declare_metrics(selection, request->text);
    }
    vec_each(request, &options->requests) {
        if (!apply(options, request, selection, last_set, err))
            return false;
    }
    return !options->no_merge || instances_replace_watches(selection, err);
}
