/* jansson keeps no positions, but it keeps the order: a value's line is found by counting the
 * keys and values before it, once in the tree and once in the text. */
#include "base/json_place.h"

#include <stdlib.h>
#include <string.h>

#include "base/vec.h"

struct level {
    json_t *container;
    void *member; /* the next one of an object */
    size_t index; /* the next one of an array */
};

static struct level level_of(const json_t *value)
{
    /* jansson's iterators take no const, though they change nothing. */
    const union {
        const json_t *given;
        json_t *iterable;
    } same = {value};
    return (struct level){same.iterable, json_object_iter(same.iterable), 0};
}

static const json_t *next_child(struct level *level, size_t *tokens)
{
    if (!level->member)
        return json_array_get(level->container, level->index++);
    const json_t *child = json_object_iter_value(level->member);
    level->member = json_object_iter_next(level->container, level->member);
    ++*tokens; /* its key */
    return child;
}

static size_t tokens_before(const json_t *root, const json_t *parent, const json_t *value)
{
    VEC(struct level) stack = {0};
    size_t tokens = 0;
    vec_push(&stack, level_of(root));
    while (stack.count) {
        struct level *level = &stack.items[stack.count - 1];
        const json_t *child = next_child(level, &tokens);
        if (!child) {
            stack.count--;
            continue;
        }
        tokens++;
        if (level->container == parent && child == value)
            break;
        vec_push(&stack, level_of(child));
    }
    vec_free(&stack);
    return tokens;
}

#define BETWEEN_TOKENS " \t\r\n,:]}"

/* `at` itself where no comment starts. */
static const char *skip_comment(const char *at)
{
    if (at[0] == '#' || (at[0] == '/' && at[1] == '/'))
        return at + strcspn(at, "\n");
    if (at[0] != '/' || at[1] != '*')
        return at;
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
}

/* Steps to the start of the next key or value. */
static const char *skip_filler(const char *at)
{
    for (;;) {
        at += strspn(at, BETWEEN_TOKENS);
        const char *end = skip_comment(at);
        if (end == at)
            return at;
        at = end;
    }
}

static const char *skip_token(const char *at)
{
    if (*at == '[' || *at == '{')
        return at + 1;
    if (*at != '"')
        return at + strcspn(at, " \t\r\n,]}/#");
    for (at++; *at && *at != '"'; at++) {
        if (at[0] == '\\' && at[1])
            at++;
    }
    return *at ? at + 1 : at;
}

static size_t line_of_token(const char *text, size_t token)
{
    const char *at = skip_filler(text);
    for (size_t i = 0; i < token; i++)
        at = skip_filler(skip_token(at));
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

bool json_fail_at(const struct json_document *document, const json_t *parent, const json_t *value,
                  struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = mem_vprintf(format, arguments);
    va_end(arguments);
    if (document->text) {
        size_t token = parent && value ? tokens_before(document->root, parent, value) : 0;
        error_set(err, "%s:%zu: %s", document->name, line_of_token(document->text, token), cause);
    } else {
        error_set(err, "%s: %s", document->name, cause);
    }
    free(cause);
    return false;
}

/* The next key or string, or the text's end. */
static const char *next_string(const char *at)
{
    while (*at && *at != '"')
        at = skip_comment(at) == at ? at + 1 : skip_comment(at);
    return at;
}

/* The start of the first line of `fresh` that has the string, or else of `fresh`. For the old
 * text's end, the end. */
static const char *line_with(const char *fresh, const char *string)
{
    if (!*string)
        return fresh + strlen(fresh);
    char *wanted = mem_strndup(string, (size_t)(skip_token(string) - string));
    const char *line = strstr(fresh, wanted);
    free(wanted);
    while (line && line > fresh && line[-1] != '\n')
        line--;
    return line ? line : fresh;
}

void json_add_with_comments(struct strbuf *out, const char *fresh, const char *old)
{
    const char *const opening = skip_filler(old);
    const char *first_on_line = NULL, *coming = opening, *anchor = NULL;
    for (const char *at = old; *at;) {
        const char *end = skip_comment(at);
        if (end == at) {
            if (*at == '\n' || (*at == '"' && !first_on_line))
                first_on_line = *at == '"' ? at : NULL;
            at = *at == '"' ? skip_token(at) : at + 1;
            continue;
        }
        coming = coming < at ? next_string(end) : coming;
        const char *string = first_on_line ? first_on_line : coming;
        if (at > opening && string != anchor) {
            const char *line = line_with(fresh, anchor = string);
            strbuf_add_bytes(out, fresh, (size_t)(line - fresh));
            fresh = line;
        }
        strbuf_repeat(out, ' ', strspn(fresh, " "));
        strbuf_add_bytes(out, at, (size_t)(end - at));
        strbuf_add_char(out, '\n');
        at = end;
    }
    strbuf_add(out, fresh);
}
