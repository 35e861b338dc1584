#include "config/set_format.h"

#include "base/containers/arena.h"
#include "base/containers/strmap.h"
#include "base/text.h"
#include "config/stored.h"

struct set_item *set_items_add(struct set_items *items, const char *name, const char *formula)
{
    vec_push(items, (struct set_item){.name = mem_strdup(name), .formula = mem_strdup(formula)});
    return &items->items[items->count - 1];
}

void set_items_free(struct set_items *items)
{
    vec_each(item, items) {
        free(item->name);
        free(item->formula);
        free(item->filter);
    }
    vec_free(items);
}

void set_free(struct set *set)
{
    free(set->name);
    free(set->description);
    set_items_free(&set->items);
    json_decref(set->original);
    *set = (struct set){0};
}

/* NULL for what is no string, or only blanks. */
static const char *trimmed(struct arena *arena, const json_t *value)
{
    char *copy = arena_strdup(arena, json_string_value(value));
    const char *text = copy ? text_trim(copy) : NULL;
    return text_is_empty(text) ? NULL : text;
}

static const char *item_name(struct arena *arena, const json_t *item)
{
    if (!json_is_object(item))
        return trimmed(arena, item);
    return trimmed(arena, json_member(item, json_member(item, "name") ? "name" : "event"));
}

static bool parse_item(struct set *set, const json_t *item, size_t number, struct error *err)
{
    AUTO_FREE(arena) arena = {0};
    const char *name = item_name(&arena, item);
    const json_t *written = json_member(item, "formula");
    const char *formula = trimmed(&arena, written);
    const json_t *written_filter = json_member(item, "filter");
    const char *filter = trimmed(&arena, written_filter);
    bool ok = true;
    if (!name)
        ok = error_set(err,
                       "item %zu of \"events\" must be a name in quotes, "
                       "{\"name\": ..., \"formula\": ...} or {\"event\": ..., \"filter\": ...}",
                       number);
    else if (written && !json_is_null(written) && !formula)
        ok = error_set(err, "the \"formula\" of %.200s must be a formula in quotes", name);
    else if (written_filter && !json_is_null(written_filter) && !filter)
        ok = error_set(err, "the \"filter\" of %.200s must be text in quotes, such as \"fd == 1\"",
                       name);
    else
        set_items_add(&set->items, name, formula)->filter = mem_strdup(filter);
    return ok;
}

static bool parse_items(struct set *set, const json_t *root, struct error *err)
{
    const json_t *events = json_member(root, "events");
    if (!json_is_array(events))
        return error_set(err, "a set needs a list of \"events\", such as [\"cycles\", \"ipc\"]");
    if (json_array_size(events) > SET_ITEM_LIMIT)
        return error_set(err, "a set may hold at most %d events; split it", SET_ITEM_LIMIT);
    for (size_t i = 0; i < json_array_size(events); i++) {
        if (!parse_item(set, json_array_get(events, i), i + 1, err))
            return false;
    }
    return true;
}

static bool parse_description(struct set *set, const json_t *root, struct error *err)
{
    const json_t *value = json_member(root, "description");
    if (value && !json_is_null(value) && !json_is_string(value))
        return error_set(err, "\"description\" must be text in quotes");
    AUTO_FREE(arena) arena = {0};
    set->description = mem_strdup(trimmed(&arena, value));
    return true;
}

static bool parse_document(struct set *set, const json_t *root, struct error *err)
{
    return parse_description(set, root, err) && stored_get_interval(root, &set->interval_ms, err) &&
           parse_items(set, root, err);
}

bool set_parse(struct set *set, const char *text, const char *place, struct error *err)
{
    *set = (struct set){.original = stored_parse(text, place, err)};
    if (!set->original)
        return false;
    if (parse_document(set, set->original, err))
        return true;
    set_free(set);
    return error_prefix(err, "%s", place);
}

static void copy_members(json_t *target, const json_t *source)
{
    json_t *copy = json_deep_copy(source);
    json_object_update(target, copy);
    json_decref(copy);
}

/* The items that earlier files wrote as objects, which may carry keys of a later version. */
struct old_items {
    struct strmap by_name; /* to the json_t that `owner` holds */
    json_t *owner;
    struct arena arena;
};

static void remember_items(struct old_items *old, const json_t *root)
{
    const json_t *events = json_member(root, "events");
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *item = json_array_get(events, i);
        const char *name = json_is_object(item) ? item_name(&old->arena, item) : NULL;
        if (!name)
            continue;
        json_t *merged = strmap_get(&old->by_name, name);
        if (!merged) {
            merged = json_object();
            json_array_append_new(old->owner, merged);
            strmap_put(&old->by_name, name, merged);
        }
        copy_members(merged, item);
    }
}

static json_t *item_to_json(const struct set_item *item, const json_t *old)
{
    json_t *object = old ? json_deep_copy(old) : json_object();
    stored_put(object, "name", item->filter ? NULL : json_text(item->name));
    stored_put(object, "event", item->filter ? json_text(item->name) : NULL);
    stored_put(object, "filter", item->filter ? json_text(item->filter) : NULL);
    stored_put(object, "formula", item->formula ? json_text(item->formula) : NULL);
    if (json_object_size(object) > 1)
        return object;
    json_decref(object);
    return json_text(item->name);
}

static json_t *items_to_json(const struct set *set, const json_t *replaced)
{
    struct old_items old = {.by_name.any_case = true, .owner = json_array()};
    remember_items(&old, replaced);
    remember_items(&old, set->original);
    json_t *events = json_array();
    vec_each(item, &set->items)
        json_array_append_new(events, item_to_json(item, strmap_get(&old.by_name, item->name)));
    strmap_free(&old.by_name);
    json_decref(old.owner);
    arena_free(&old.arena);
    return events;
}

json_t *set_to_json(const struct set *set, const json_t *replaced, struct error *err)
{
    json_t *root = json_object();
    copy_members(root, replaced);
    copy_members(root, set->original);
    stored_put(root, "version", json_integer(STORED_VERSION));
    if (set->description)
        stored_put(root, "description", json_text(set->description));
    if (set->interval_ms)
        stored_put(root, "interval_ms", json_integer(set->interval_ms));
    stored_put(root, "events", items_to_json(set, replaced));

    AUTO_FREE(set) check = {0};
    if (!parse_document(&check, root, err)) {
        error_prefix(err, "cannot save the set");
        json_decref(root);
        root = NULL;
    }
    return root;
}
