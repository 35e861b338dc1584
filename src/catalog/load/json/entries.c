#include "catalog/load/json/entries.h"

#include <strings.h>

#include "base/text.h"

const char *json_skip_blank(const char *text)
{
    for (;;) {
        text += strspn(text, JSON_BLANKS);
        if (text[0] != '#' && (text[0] != '/' || (text[1] != '/' && text[1] != '*')))
            return text;
        const bool is_block = text[0] == '/' && text[1] == '*';
        const char *closer = is_block ? "*/" : "\n";
        const char *end = strstr(text + 1 + is_block, closer);
        text = end ? end + strlen(closer) : text + strlen(text);
    }
}

/* A string that lacks its closing quote ends with its line, so the next entry is still found. */
static const char *skip_string(const char *at)
{
    for (at++;; at += at[1] ? 2 : 1) {
        at += strcspn(at, "\"\\\n");
        if (*at != '\\')
            return at + (*at == '"');
    }
}

static const char *skip_nested(const char *at)
{
    const char opener = *at;
    char previous = '\0';
    size_t depth = 0;
    do {
        at = json_skip_blank(at);
        /* An object that lacks its closing brace ends where the next one starts. */
        if (!*at || (*at == '{' && opener == '{' && depth == 1 && previous != ':'))
            break;
        depth += *at == '{' || *at == '[';
        depth -= *at == '}' || *at == ']';
        previous = *at;
        at = *at == '"' ? skip_string(at) : at + 1;
    } while (depth > 0);
    return at;
}

static const char *skip_value(const char *at)
{
    if (*at == '"')
        return skip_string(at);
    if (*at == '{' || *at == '[')
        return skip_nested(at);
    return *at ? at + 1 + strcspn(at + 1, ",]}{\n") : at;
}

static const char *skip_commas(const char *at)
{
    for (at = json_skip_blank(at); *at == ',';)
        at = json_skip_blank(at + 1);
    return at;
}

const char *json_find_member(const char *object, const char *key)
{
    if (*object != '{')
        return NULL;
    size_t length = strlen(key);
    for (const char *at = json_skip_blank(object + 1); *at == '"';) {
        bool wanted = strncasecmp(at + 1, key, length) == 0 && at[length + 1] == '"';
        at = json_skip_blank(skip_string(at));
        if (*at != ':')
            return NULL;
        at = json_skip_blank(at + 1);
        if (wanted)
            return at;
        at = skip_commas(skip_value(at));
    }
    return NULL;
}

struct json_walk json_walk_start(struct sink *sink, const char *file, const char *text,
                                 const char *array)
{
    return (struct json_walk){.sink = sink, .at = array + 1, .counted = text, .place = {file, 1}};
}

static struct place place_of(struct json_walk *walk, const char *at)
{
    const char *newline = NULL;
    while ((newline = memchr(walk->counted, '\n', (size_t)(at - walk->counted)))) {
        walk->place.line++;
        walk->counted = newline + 1;
    }
    walk->counted = at;
    return walk->place;
}

bool json_walk_next(struct json_walk *walk, struct json_span *entry)
{
    const char *start = skip_commas(walk->at);
    if (!*start) {
        walk->sink->lost_file_count++;
        sink_warn(walk->sink, place_of(walk, start),
                  "the file ends before its closing ]; entries may be missing");
    }
    if (*start == ']') {
        const char *rest = json_skip_blank(start + 1);
        if (*rest && *rest != ',' && *rest != '}')
            sink_warn(walk->sink, place_of(walk, rest), "text after the closing ] is skipped");
    }
    if (!*start || *start == ']')
        return false;
    walk->at = skip_value(start);
    *entry = (struct json_span){start, walk->at, place_of(walk, start)};
    return true;
}

char *json_span_text(const struct json_span *entry, const char *key, struct arena *arena)
{
    const char *value = json_find_member(entry->start, key);
    if (!value || *value != '"' || value >= entry->end)
        return NULL;
    return arena_strndup(arena, value + 1, strcspn(value + 1, "\"\n"));
}

char *json_span_name(const struct json_span *entry, struct arena *arena)
{
    char *name = json_span_text(entry, "EventName", arena);
    return name ? name : json_span_text(entry, "MetricName", arena);
}

static void warn_broken(const struct json_span *entry, struct sink *sink, size_t line,
                        const char *cause)
{
    struct arena arena = {0};
    struct place place = {entry->place.file, entry->place.line + line - 1};
    sink_skip(sink, place, json_span_name(entry, &arena), cause);
    arena_free(&arena);
}

/* The slower reading, which lets comments and trailing commas through. */
static json_t *parse_leniently(const struct json_span *entry, struct sink *sink)
{
    struct error err;
    char *text = mem_strndup(entry->start, (size_t)(entry->end - entry->start));
    json_t *value = json_parse(text, "", &err);
    free(text);
    if (!value) {
        size_t line = strtoul(err.text + 1, NULL, 10);
        const char *cause = strstr(err.text, ": ");
        warn_broken(entry, sink, line ? line : 1, cause ? cause + 2 : err.text);
    }
    return value;
}

json_t *json_span_parse(const struct json_span *entry, struct sink *sink)
{
    size_t size = (size_t)(entry->end - entry->start);
    if (*entry->start != '{') {
        warn_broken(entry, sink, 1, "an entry must be an object in braces");
        return NULL;
    }
    if (size > JSON_ENTRY_LIMIT) {
        warn_broken(entry, sink, 1, "longer than 256 KiB");
        return NULL;
    }
    json_t *value = json_loadb(entry->start, size, JSON_REJECT_DUPLICATES, NULL);
    return value ? value : parse_leniently(entry, sink);
}
