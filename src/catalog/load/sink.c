#include "catalog/load/sink.h"

#include <ctype.h>

#include "catalog/load/table_file.h"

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
    arena_free(&sink->scratch);
}

/* A fresh chunk for each entry would cost more than reading the entry does. */
struct arena *sink_scratch(struct sink *sink)
{
    if (sink->scratch.used > sink->scratch.size / 2)
        arena_free(&sink->scratch);
    return &sink->scratch;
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

void sink_reserve(struct sink *sink, const struct definition *definition)
{
    AUTO_FREE(strlist) names = {0};
    struct definition spelling = *definition;
    strlist_add(&names, definition->name);
    strlist_split(&names, definition->aliases, ",");
    vec_each(name, &names) {
        spelling.name = *name;
        is_new(sink, &spelling);
    }
}

/* NULL for a name that can be typed after -e. */
static const char *fault_in_name(const struct definition *definition)
{
    if (strlen(definition->name) > CATALOG_NAME_LIMIT)
        return "the name is longer than 255 bytes";
    for (const char *at = definition->name; *at; at++) {
        if (iscntrl((unsigned char)*at))
            return "the name holds a control character";
    }
    if (definition->kind == KIND_EVENT && strpbrk(definition->name, " ,/{}"))
        return "an event's name cannot hold a blank, a comma, a slash or a brace";
    return NULL;
}

/* An East Asian keyboard's letters and digits, U+FF00 to U+FF7F. They look like ASCII's. */
static bool has_full_width(const char *text)
{
    return text && (strstr(text, "\xef\xbc") || strstr(text, "\xef\xbd"));
}

/* NULL unless a word that pmtop matches, or a number that it reads, would pass for another. */
static const char *fault_in_words(const struct definition *definition)
{
    const struct metric_definition *metric = &definition->metric;
    const char *scale = definition->scale_unit;
    if (has_full_width(definition->name) || has_full_width(scale) ||
        (definition->kind == KIND_METRIC &&
         (has_full_width(metric->groups) || has_full_width(metric->no_group) ||
          has_full_width(metric->constraint) || has_full_width(metric->threshold) ||
          has_full_width(metric->parent))))
        return "a name, a group or a number in it has full-width characters; type them in ASCII";
    if (scale && isdigit((unsigned char)*scale) && scale[strspn(scale, "0123456789")] == ',')
        return "its ScaleUnit has a comma in the number; write 0.5 or 1000";
    return NULL;
}

void sink_add(struct sink *sink, struct definition *definition, struct place place)
{
    if (sink->filter.passes && !sink->filter.passes(sink->filter.context, definition))
        return;
    const char *fault = fault_in_name(definition);
    if (!fault)
        fault = fault_in_words(definition);
    if (fault) {
        sink_skip(sink, place, definition->name, fault);
    } else if (sink->count >= CATALOG_ENTRY_LIMIT) {
        sink_fail(sink, place, "more than %d entries for one CPU", CATALOG_ENTRY_LIMIT);
    } else {
        const struct table_load *load = sink->load;
        const bool fresh = is_new(sink, definition);
        struct error err;
        definition->other_cpu = sink->other_cpu;
        if (load->inspect && !load->inspect(load->context, definition, !fresh, &err))
            sink_warn(sink, place, "%s: %s", definition->name, err.text);
        sink->count += fresh;
        if (fresh)
            load->add(load->context, definition);
    }
}

PRINTF_LIKE(2, 0) static char *with_place(struct place place, const char *format, va_list arguments)
{
    char *text = mem_vprintf(format, arguments);
    if (!place.file)
        return text;
    char *message = place.line ? mem_printf("%s:%zu: %s", place.file, place.line, text)
                               : mem_printf("%s: %s", place.file, text);
    free(text);
    return message;
}

void sink_warn(struct sink *sink, struct place place, const char *format, ...)
{
    if (!sink || ++sink->warning_count > CATALOG_WARNING_LIMIT || !sink->load->warnings)
        return;
    va_list arguments;
    va_start(arguments, format);
    vec_push(sink->load->warnings, with_place(place, format, arguments));
    va_end(arguments);
}

void sink_skip(struct sink *sink, struct place place, const char *name, const char *cause)
{
    sink_warn(sink, place, "%.*s%s%s; the entry is skipped", CATALOG_NAME_LIMIT, name ? name : "",
              name ? ": " : "", cause);
}

void sink_lose(struct sink *sink, struct place place, const char *cause)
{
    if (sink)
        sink->lost_file_count++;
    sink_warn(sink, place, "%s; it is skipped", cause);
}

void sink_fail(struct sink *sink, struct place place, const char *format, ...)
{
    if (sink->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *message = with_place(place, format, arguments);
    va_end(arguments);
    sink->failed = true;
    error_set(&sink->failure, "%s", message);
    free(message);
}

void sink_forgive(struct sink *sink)
{
    if (sink->failed)
        sink_warn(sink, (struct place){0}, "%s", sink->failure.text);
    sink->failed = false;
}

char *sink_read(struct sink *sink, const char *path)
{
    /* Opening a pipe that someone left in a tree would wait for ever. */
    if (file_exists(path) && !file_is_regular(path)) {
        sink_lose(sink, (struct place){path, 0}, "not a regular file");
        return NULL;
    }
    struct error err;
    char *text = table_file_read(path, CATALOG_FILE_LIMIT, &err);
    if (!text)
        sink_lose(sink, (struct place){0}, err.text);
    return text;
}
