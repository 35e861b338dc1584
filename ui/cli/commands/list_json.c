#include "cli/commands/list_json.h"

#include "base/json.h"
#include "base/text.h"

void list_json_key(struct strbuf *out, const char *key)
{
    strbuf_add(out, ", \"");
    strbuf_add(out, key);
    strbuf_add(out, "\": ");
}

void list_json_text(struct strbuf *out, const char *key, const char *text)
{
    list_json_key(out, key);
    if (text)
        json_add_quoted(out, text);
    else
        strbuf_add(out, "null");
}

void list_json_strings(struct strbuf *out, const char *key, const struct strlist *strings)
{
    list_json_key(out, key);
    strbuf_add_char(out, '[');
    for (size_t i = 0; i < strings->count; i++) {
        strbuf_add(out, i > 0 ? ", " : "");
        json_add_quoted(out, strings->items[i]);
    }
    strbuf_add_char(out, ']');
}

static void add_aliases(struct strbuf *out, const struct definition *definition, const char *name)
{
    struct strlist others = {0};

    strlist_add(&others, definition->name);
    strlist_split(&others, definition->aliases, ",");
    for (size_t i = 0; i < others.count; i++) {
        if (text_equal(others.items[i], name)) {
            free(others.items[i]);
            vec_remove(&others, i);
            break;
        }
    }
    list_json_strings(out, "aliases", &others);
    strlist_free(&others);
}

void list_json_open_entry(struct strbuf *out, size_t index, const struct entry *entry,
                          const char *name)
{
    const struct definition *definition = &entry->definition;

    strbuf_add(out, index == 0 ? "[\n{\"name\": " : ",\n{\"name\": ");
    json_add_quoted(out, name);
    add_aliases(out, definition, name);
    list_json_text(out, "kind", definition->kind == KIND_EVENT ? "event" : "metric");
    list_json_text(out, "pmu", entry->pmu);
    list_json_text(out, "topic", definition->topic ? definition->topic : "");
    list_json_text(out, "description", definition->description ? definition->description : "");
    list_json_key(out, "deprecated");
    strbuf_add(out, definition->deprecated ? "true" : "false");
    if (definition->replaced_by)
        list_json_text(out, "replaced_by", definition->replaced_by);
    list_json_text(out, "source", source_name(definition->source));
    list_json_text(out, "state", state_name(entry->state));
    list_json_text(out, "reason", entry->reason);
}

void list_json_end(struct strbuf *out, size_t count)
{
    strbuf_add(out, count == 0 ? "[]\n" : "\n]\n");
}
