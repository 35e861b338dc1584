#include "proc/command_line.h"

#include "base/text.h"

#define BLANKS " \t\n"

static bool needs_shell(const char *line, char character, struct error *err)
{
    AUTO_FREE(strbuf) quoted = {0};
    text_add_shell_word(&quoted, line);
    error_usage(err,
                "no shell runs the command, so its %c would not work; quote that, or give the "
                "command as: sh -c %s",
                character, quoted.text);
    return false;
}

static bool read_word(const char *line, const char **cursor, struct strbuf *word, struct error *err)
{
    const char *at = *cursor;
    char quote = '\0';
    if (*at == '~')
        return needs_shell(line, *at, err);
    for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
        if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("$`\"\\\n", at[1])))) {
            if (*++at != '\n')
                strbuf_add_char(word, *at);
        } else if (quote ? *at == quote : *at == '\'' || *at == '"') {
            quote = (char)(quote ? '\0' : *at);
        } else if (!quote && strchr("|&;<>()$`", *at)) {
            return needs_shell(line, *at, err);
        } else {
            strbuf_add_char(word, *at);
        }
    }
    *cursor = at;
    return !quote || error_usage(err, "a %c is not closed in the command: %s", quote, line);
}

static const char *skip_blanks(const char *at)
{
    for (at += strspn(at, BLANKS); text_starts_with(at, "\\\n"); at += strspn(at, BLANKS))
        at += strlen("\\\n");
    return at;
}

bool command_line_split(const char *line, struct strlist *words, struct error *err)
{
    for (const char *at = skip_blanks(line); *at; at = skip_blanks(at)) {
        struct strbuf word = {0};
        const bool is_read = read_word(line, &at, &word, err);
        vec_push(words, strbuf_take(&word));
        if (!is_read)
            return false;
    }
    vec_reserve(words, words->count + 1);
    words->items[words->count] = NULL;
    return words->count || error_usage(err, "a command is empty; give each as one argument, such "
                                            "as './program input'");
}
