#include "cli/commands/sets_print.h"

#include "base/text.h"
#include "cli/output/console.h"

enum {
    NAME_WIDTH_LIMIT = 40,
};

static size_t widen(size_t width, const char *name)
{
    size_t own = text_width(name);
    return own > width && own <= NAME_WIDTH_LIMIT ? own : width;
}

/* It has the form that it has in a set's file. */
static json_t *item_json(const struct set_item *item)
{
    json_t *name = json_text(item->name);
    if (item->filter)
        return json_pack("{s:o, s:o}", "event", name, "filter", json_text(item->filter));
    return item->formula
               ? json_pack("{s:o, s:o}", "name", name, "formula", json_text(item->formula))
               : name;
}

static json_t *set_json(const struct set *set)
{
    json_t *events = json_array();
    vec_each(item, &set->items)
        json_array_append_new(events, item_json(item));
    return json_pack("{s:o, s:b, s:o, s:o, s:o}", "name", json_text(set->name), "preset",
                     set->is_preset, "description", json_text(set->description), "interval_ms",
                     set->interval_ms ? json_integer(set->interval_ms) : json_null(), "events",
                     events);
}

static void add_listing(struct strbuf *out, const struct set_listing *listing, size_t width)
{
    const struct set *set = &listing->set;
    size_t start = out->length;
    text_add_padded(out, set->name, width);
    const char *words = listing->problem ? listing->problem : set->description;
    if (listing->problem)
        strbuf_add(out, "  unreadable        ");
    else
        strbuf_addf(out, "  %-6s  %4zu item%s", set->is_preset ? "preset" : "saved",
                    set->items.count, set->items.count != 1 ? "s" : (words ? " " : ""));
    strbuf_add(out, words ? "  " : "\n");
    if (words)
        console_add_wrapped(out, words, text_width(out->text + start), console_width());
}

int sets_print_list(const struct set_listings *listings, bool as_json)
{
    if (as_json) {
        json_t *array = json_array();
        vec_each(listing, listings) {
            json_t *object = set_json(&listing->set);
            json_object_set_new(object, "problem", json_text(listing->problem));
            json_array_append_new(array, object);
        }
        return console_print_json(array);
    }
    size_t width = 0;
    vec_each(listing, listings)
        width = widen(width, listing->set.name);
    struct strbuf text = {0};
    vec_each(listing, listings)
        add_listing(&text, listing, width);
    return console_print(&text);
}

static json_t *states_json(const struct selection *selection)
{
    json_t *states = json_array();
    vec_each(item, selection_watches(selection)) {
        const struct watch *watch = *item;
        json_array_append_new(
            states, json_pack("{s:o, s:o, s:s, s:o}", "name", json_text(watch->name), "pmu",
                              json_text(watch->core_type), "state", state_name(watch->state),
                              "reason", json_text(watch->reason)));
    }
    return states;
}

static char *watch_title(const struct watch *watch)
{
    return watch->core_type ? mem_printf("%s (%s)", watch->name, watch->core_type)
                            : mem_strdup(watch->name);
}

static void add_watch(struct strbuf *out, const struct watch *watch, size_t width)
{
    size_t start = out->length;
    char *title = watch_title(watch);
    strbuf_add(out, "  ");
    text_add_padded(out, title, width);
    strbuf_addf(out, "  %s", state_label(watch->state));
    free(title);
    const char *more = watch->is_users ? watch->formula : watch_filter(watch);
    if (more) {
        strbuf_add(out, watch->is_users ? "  = " : "  if ");
        console_add_wrapped(out, more, text_width(out->text + start), console_width());
    } else {
        strbuf_add_char(out, '\n');
    }
}

/* A metric's reason is that of an input, after "needs INPUT: ". */
static const char *root_cause(const char *reason)
{
    const char *rest = text_starts_with(reason, "needs ") ? strstr(reason, ": ") : NULL;
    return rest ? rest + strlen(": ") : reason;
}

/* Says each cause once, with the first item that it stops. */
static void add_reasons(struct strbuf *out, const struct selection *selection)
{
    AUTO_FREE(strlist) said = {0};
    vec_each(item, selection_watches(selection)) {
        const struct watch *watch = *item;
        if (!watch->reason || strlist_has(&said, root_cause(watch->reason)))
            continue;
        strlist_add(&said, root_cause(watch->reason));
        char *line = mem_printf("%s: %s", watch->name, watch->reason);
        strbuf_add(out, "  ");
        console_add_wrapped(out, line, 2, console_width());
        free(line);
    }
}

static void add_watches(struct strbuf *out, const struct selection *selection)
{
    size_t width = 0, available = 0;
    vec_each(watch, selection_watches(selection)) {
        char *title = watch_title(*watch);
        width = widen(width, title);
        free(title);
        available += (*watch)->state == STATE_AVAILABLE;
    }
    vec_each(watch, selection_watches(selection))
        add_watch(out, *watch, width);
    strbuf_addf(out, "\n%zu of %zu can count here.\n", available,
                selection_watches(selection)->count);
    add_reasons(out, selection);
}

int sets_print_set(const struct set *set, const struct selection *selection, bool as_json)
{
    if (as_json) {
        json_t *object = set_json(set);
        json_object_set_new(object, "states", states_json(selection));
        return console_print_json(object);
    }
    struct strbuf text = {0};
    text_add_printable(&text, set->name);
    strbuf_add(&text, set->is_preset ? " (preset)" : "");
    if (set->interval_ms)
        strbuf_addf(&text, ", every %u ms", (unsigned)set->interval_ms);
    strbuf_add_char(&text, '\n');
    if (set->description)
        console_add_wrapped(&text, set->description, 0, console_width());
    strbuf_add_char(&text, '\n');
    add_watches(&text, selection);
    return console_print(&text);
}
