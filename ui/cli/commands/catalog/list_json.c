#include "cli/commands/catalog/list_json.h"

#include "base/text.h"

static json_t *aliases_of(const struct definition *definition, const char *name)
{
    AUTO_FREE(strlist) names = {0};
    json_t *others = json_array();
    strlist_add(&names, definition->name);
    strlist_split(&names, definition->aliases, ",");
    vec_each(other, &names) {
        if (!text_equal(*other, name))
            json_array_append_new(others, json_text(*other));
    }
    return others;
}

json_t *list_json_entry(const struct entry *entry, const char *name)
{
    const struct definition *definition = &entry->definition;
    return json_pack("{so so ss so so so sb so* ss ss so}", "name", json_text(name), "aliases",
                     aliases_of(definition, name), "kind",
                     definition->kind == KIND_EVENT ? "event" : "metric", "pmu",
                     json_text(entry->pmu), "topic",
                     json_text(definition->topic ? definition->topic : ""), "description",
                     json_text(definition->description ? definition->description : ""),
                     "deprecated", definition->deprecated, "replaced_by",
                     definition->replaced_by ? json_text(definition->replaced_by) : NULL, "source",
                     source_name(definition->source), "state", state_name(entry->state), "reason",
                     json_text(entry->reason));
}

void list_json_add(struct strbuf *out, size_t index, json_t *object)
{
    strbuf_add(out, index == 0 ? "[\n" : ",\n");
    json_add_line(out, object);
    json_decref(object);
}

void list_json_end(struct strbuf *out, size_t count)
{
    strbuf_add(out, count == 0 ? "[]\n" : "\n]\n");
}
