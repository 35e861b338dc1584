#include "catalog/load/json/entries.h"

#include "base/json_comments.h"
#include "base/text.h"

enum {
    ENTRY_SIZE_LIMIT = 256 * KIB
};

char *entries_read_file(struct sink *sink, const char *path)
{
    char *text = sink_read(sink, path);
    if (text)
        json_blank_comments(text);
    return text;
}

/* Parses one value and steps past it, or past the fault in it. */
static json_t *take_value(const char **at, const char *end, json_error_t *fault)
{
    const size_t left = (size_t)(end - *at);
    json_t *value =
        json_loadb(*at, left < ENTRY_SIZE_LIMIT ? left : ENTRY_SIZE_LIMIT,
                   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, fault);
    *at += fault->position;
    return value;
}

const char *entries_find_array(const char *text, const char *key)
{
    const char *at = text + strspn(text, JSON_BLANKS), *end = at + strlen(at);
    bool found = !key;
    if (key && *at++ != '{')
        return NULL;
    for (bool is_key = true; !found; is_key = !is_key) {
        json_error_t fault;
        json_t *value = take_value(&at, end, &fault);
        if (!value)
            return NULL;
        found = is_key && text_equal_any_case(json_string_value(value), key);
        json_decref(value);
        at += strspn(at, JSON_BLANKS ":,");
    }
    return *at == '[' ? at : NULL;
}

struct entries entries_start(struct sink *sink, const char *file, const char *text,
                             const char *array)
{
    return (struct entries){.place = {file, 1},
                            .sink = sink,
                            .at = array + 1,
                            .end = array + strlen(array),
                            .line = text,
                            .counted = text};
}

static void count_lines(struct entries *entries)
{
    for (const char *newline;
         (newline = memchr(entries->counted, '\n', (size_t)(entries->at - entries->counted)));) {
        entries->place.line++;
        entries->counted = entries->line = newline + 1;
    }
    entries->counted = entries->at;
}

/* The first brace from the fault on, but for those of objects that are indented deeper than the
 * broken entry, which belong to it. Failing that, the array's end. */
static const char *after_broken(const struct entries *entries, const char *start)
{
    const char *from = entries->at > start + 1 ? entries->at - 1 : start + 1;
    const size_t column = (size_t)(start - entries->line);
    for (const char *brace = from; (brace = strchr(brace, '{')); brace++) {
        const char *before = brace - 1;
        while (before > start && strchr(" \t", *before))
            before--;
        if (*before == '\n' ? (size_t)(brace - before - 1) <= column
                            : *before == ',' || brace == from)
            return brace;
    }
    const char *closer = strrchr(from, ']');
    return closer ? closer : entries->end;
}

/* The name that a broken entry seems to have, for the caller to free; or NULL. */
static char *guess_name(const char *start, const char *end)
{
    static const char *const keys[] = {"\"EventName\"", "\"MetricName\""};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *name = memmem(start, (size_t)(end - start), keys[i], strlen(keys[i]));
        if (name) {
            name += strlen(keys[i]);
            name += strspn(name, ": \t\"");
            return mem_strndup(name, strcspn(name, "\"\n"));
        }
    }
    return NULL;
}

static void skip_broken(struct entries *entries, const char *start, const json_error_t *fault)
{
    struct error cause;
    if (fault->position >= ENTRY_SIZE_LIMIT)
        error_set(&cause, "longer than %d KiB", ENTRY_SIZE_LIMIT / KIB);
    else
        error_set(&cause, "not valid JSON: %s", fault->text);
    entries->at = after_broken(entries, start);
    char *name = guess_name(start, entries->at);
    const struct place place = {entries->place.file, entries->place.line + (size_t)fault->line - 1};
    sink_skip(entries->sink, place, name, cause.text);
    free(name);
}

static void check_end(struct entries *entries)
{
    if (!*entries->at) {
        entries->sink->lost_file_count++;
        sink_warn(entries->sink, entries->place,
                  "the file ends before its closing ]; entries may be missing");
        return;
    }
    entries->at += 1 + strspn(entries->at + 1, JSON_BLANKS);
    count_lines(entries);
    if (!strchr(",}", *entries->at))
        sink_warn(entries->sink, entries->place, "text after the closing ] is skipped");
}

bool entries_next(struct entries *entries)
{
    for (;;) {
        json_decref(entries->object);
        entries->object = NULL;
        entries->at += strspn(entries->at, JSON_BLANKS ",");
        count_lines(entries);
        const char *start = entries->at;
        if (!*start || *start == ']') {
            check_end(entries);
            return false;
        }
        json_error_t fault;
        entries->object = take_value(&entries->at, entries->end, &fault);
        if (json_is_object(entries->object))
            return true;
        if (entries->object)
            sink_skip(entries->sink, entries->place, NULL, "an entry must be an object in braces");
        else
            skip_broken(entries, start, &fault);
    }
}
