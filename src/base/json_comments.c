#include "base/json_comments.h"

#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

/* Of the string that starts at `quote`, with both quotes. One that is never closed ends with its
 * line, so that the strings after it are still known as such. */
static size_t string_length(const char *quote)
{
    size_t length = 1;
    for (; !strchr("\"\n", quote[length]); length++)
        length += quote[length] == '\\' && quote[length + 1];
    return length + (quote[length] == '"');
}

/* 0 where no comment starts. One that is never closed takes the rest of the text. */
static size_t comment_length(const char *at)
{
    if (at[0] == '#' || (at[0] == '/' && at[1] == '/'))
        return strcspn(at, "\n");
    if (at[0] != '/' || at[1] != '*')
        return 0;
    const char *close = strstr(at + 2, "*/");
    return close ? (size_t)(close + 2 - at) : strlen(at);
}

void json_blank_comments(char *text)
{
    char *comma = NULL;
    for (char *at = text; *at; at += *at == '"' ? string_length(at) : 1) {
        const size_t length = comment_length(at);
        if (length && at[1] == '*' && at[0] == '/' && !strstr(at + 2, "*/"))
            return; /* for jansson to refuse */
        for (size_t i = 0; i < length; i++)
            at[i] = at[i] == '\n' ? '\n' : ' ';
        if (comma && (*at == ']' || *at == '}'))
            *comma = ' ';
        if (!strchr(" \t\r\n", *at))
            comma = *at == ',' ? at : NULL;
    }
}

/* The first of the characters in `wanted` that is outside comments, or the text's end. */
static const char *next_of(const char *at, const char *wanted)
{
    while (!strchr(wanted, *at))
        at += comment_length(at) ? comment_length(at) : 1;
    return at;
}

/* The start of the first line of `fresh` that has the string, or else of `fresh`. For the old
 * text's end, the end. */
static const char *line_with(const char *fresh, const char *string)
{
    if (!*string)
        return fresh + strlen(fresh);
    char *wanted = mem_strndup(string, string_length(string));
    const char *line = strstr(fresh, wanted);
    free(wanted);
    while (line && line > fresh && line[-1] != '\n')
        line--;
    return line ? line : fresh;
}

void json_add_with_comments(struct strbuf *out, const char *fresh, const char *old)
{
    const char *const opening = next_of(old, "{[");
    const char *first_on_line = NULL, *coming = opening, *anchor = NULL;
    for (const char *at = old; *at;) {
        const char *end = at + comment_length(at);
        if (end == at) {
            if (*at == '\n' || (*at == '"' && !first_on_line))
                first_on_line = *at == '"' ? at : NULL;
            at += *at == '"' ? string_length(at) : 1;
            continue;
        }
        coming = coming < at ? next_of(end, "\"") : coming;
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
