#include "catalog/sources/sink.h"

#include "base/text.h"

void sink_open(struct sink *sink, const struct table_load *load)
{
    *sink = (struct sink){.load = load, .seen.any_case = true};
}

void sink_close(struct sink *sink)
{
    if (sink->warning_count > CATALOG_WARNING_LIMIT && sink->load->warnings)
        strlist_addf(sink->load->warnings, "%zu more faults are not shown",
                     sink->warning_count - CATALOG_WARNING_LIMIT);
    strmap_free(&sink->seen);
    arena_free(&sink->keys);
    strbuf_free(&sink->key);
}

static bool is_new(struct sink *sink, const struct definition *definition)
{
    const char *parts[] = {definition->name, definition->pmu, definition->compat};
    strbuf_truncate(&sink->key, 0);
    strbuf_add_char(&sink->key, definition->kind == KIND_EVENT ? 'e' : 'm');
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        strbuf_add(&sink->key, parts[i] ? parts[i] : "");
        strbuf_add_char(&sink->key, '\n');
    }
    if (strmap_get(&sink->seen, sink->key.text))
        return false;
    char *key = arena_strdup(&sink->keys, sink->key.text);
    strmap_put(&sink->seen, key, key);
    return true;
}

static void inspect(struct sink *sink, const struct definition *definition, bool repeated,
                    struct place place)
{
    struct error err;
    if (sink->load->inspect &&
        !sink->load->inspect(sink->load->context, definition, repeated, &err))
        sink_warn(sink, place, "%s: %s", definition->name, err.text);
}

bool sink_add(struct sink *sink, struct definition *definition, struct place place)
{
    if (sink->count >= CATALOG_ENTRY_LIMIT) {
        if (sink->count++ == CATALOG_ENTRY_LIMIT)
            sink_warn(sink, place, "more than %d entries; the rest are skipped",
                      CATALOG_ENTRY_LIMIT);
        return true;
    }
    bool fresh = is_new(sink, definition);
    definition->other_cpu = sink->other_cpu;
    inspect(sink, definition, !fresh, place);
    if (!fresh)
        return false;
    sink->count++;
    sink->load->add(sink->load->context, definition);
    return true;
}

void sink_warn(struct sink *sink, struct place place, const char *format, ...)
{
    struct strlist *warnings = sink->load->warnings;
    if (++sink->warning_count > CATALOG_WARNING_LIMIT || !warnings)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    if (place.file && place.line)
        strlist_addf(warnings, "%s:%zu: %s", place.file, place.line, text);
    else if (place.file)
        strlist_addf(warnings, "%s: %s", place.file, text);
    else
        strlist_add(warnings, text);
    free(text);
}

char *sink_read(struct sink *sink, const char *path)
{
    /* Opening a pipe that someone left in a tree would wait for ever. */
    if (file_exists(path) && !file_is_regular(path)) {
        sink_warn(sink, (struct place){path, 0}, "not a regular file; skipped");
        return NULL;
    }
    struct error err;
    char *text = file_read_text(path, CATALOG_FILE_LIMIT, &err);
    if (!text)
        sink_warn(sink, (struct place){0}, "%s; the file is skipped", err.text);
    return text;
}
