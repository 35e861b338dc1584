#include "cli/options/requests.h"

static bool apply(const struct request *request, struct selection *selection, struct set *last_set,
                  struct error *err)
{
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
    if (!options->requests.count && fallback)
        return apply(&(struct request){.kind = REQUEST_SET, .text = fallback}, selection, last_set,
                     err);
    vec_each(request, &options->requests) {
        if (request->kind == REQUEST_METRICS)
            selection_declare_metrics(selection, request->text);
    }
    vec_each(request, &options->requests) {
        if (!apply(request, selection, last_set, err))
            return false;
    }
    return true;
}
