/* generate man|markdown TEMPLATE: prints the template, with the program's own tables in place of
 * its lines @COMMANDS@, @OPTIONS@ and @KEYS@. */
#include <stdio.h>

#include "base/files/file.h"
#include "base/text.h"
#include "cli/options/option_table.h"
#include "cli/output/console.h"
#include "term/app/keys.h"

/* A list is a heading, then terms with their meanings. */
struct markup {
    void (*heading)(struct strbuf *out, const char *title);
    void (*list)(struct strbuf *out, const char *what);
    void (*item)(struct strbuf *out, const char *term, const char *meaning);
};

static void add_roff(struct strbuf *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (*at == '-')
            strbuf_add(out, "\\-");
        else if (*at == '\\')
            strbuf_add(out, "\\e");
        else if (*at == '\'')
            strbuf_add(out, "\\(aq");
        else
            strbuf_add_char(out, *at);
    }
}

static void man_heading(struct strbuf *out, const char *title)
{
    strbuf_add(out, ".SS ");
    add_roff(out, title);
    strbuf_add_char(out, '\n');
}

static void man_list(struct strbuf *out, const char *what)
{
    strbuf_addf(out, ".\\\" %s\n", what);
}

static void man_item(struct strbuf *out, const char *term, const char *meaning)
{
    strbuf_add(out, ".TP\n\\fB");
    add_roff(out, term);
    strbuf_add(out, "\\fR\n");
    add_roff(out, meaning);
    strbuf_add(out, ".\n");
}

static void markdown_heading(struct strbuf *out, const char *title)
{
    strbuf_addf(out, "\n## %s\n", title);
}

static void markdown_list(struct strbuf *out, const char *what)
{
    strbuf_addf(out, "\n| %s | Meaning |\n|---|---|\n", what);
}

static void markdown_item(struct strbuf *out, const char *term, const char *meaning)
{
    strbuf_add(out, "| `");
    for (const char *at = term; *at; at++)
        strbuf_addf(out, "%s%c", *at == '|' ? "\\" : "", *at);
    strbuf_add(out, "` | ");
    /* A table's row cannot go on in the next line. */
    for (const char *at = meaning; *at; at++)
        strbuf_add_char(out, *at == '\n' ? ' ' : *at);
    strbuf_add(out, " |\n");
}

/* A line such as "show NAME    Show a set" is a subcommand. */
static void add_subcommands(struct strbuf *out, const struct markup *markup, const char *word,
                            const char *more)
{
    struct strlist lines = {0};
    struct strbuf term = {0};
    strlist_split(&lines, more, "\n");
    vec_each(line, &lines) {
        char *gap = strstr(*line, "  ");
        strbuf_truncate(&term, 0);
        strbuf_addf(&term, "pmtop %s %.*s", word, (int)(gap - *line), *line);
        markup->item(out, term.text, text_trim(gap));
    }
    strbuf_free(&term);
    strlist_free(&lines);
}

static void add_commands(struct strbuf *out, const struct markup *markup)
{
    markup->list(out, "Command");
    for (const struct command_spec *spec = command_specs; spec < command_specs + COMMAND_COUNT;
         spec++) {
        if (spec->more && strstr(spec->more, "  ")) {
            add_subcommands(out, markup, spec->word, spec->more);
            continue;
        }
        struct strbuf term = {0}, meaning = {0};
        strbuf_addf(&term, "pmtop %s%s%s", spec->word, *spec->word ? " " : "", spec->arguments);
        strbuf_add(&meaning, spec->summary);
        if (spec->more)
            strbuf_addf(&meaning, ". %.*s", (int)strlen(spec->more) - 1, spec->more);
        markup->item(out, term.text, meaning.text);
        strbuf_free(&term);
        strbuf_free(&meaning);
    }
}

/* "For the monitor, stat and sets", "For every command but capture" */
static void name_commands(struct strbuf *out, const struct option_spec *spec)
{
    const int served = __builtin_popcount(spec->commands);
    const bool by_exception = served >= COMMAND_COUNT - 1;
    int left = by_exception ? COMMAND_COUNT - served : served;
    strbuf_add(out, by_exception ? "For every command" : "For");
    const char *joint = by_exception ? " but " : " ";
    for (enum command_id id = 0; id < COMMAND_COUNT; id++) {
        if (option_serves(spec, id) == by_exception)
            continue;
        strbuf_addf(out, "%s%s", joint, id ? command_specs[id].word : "the monitor");
        joint = --left == 1 ? " and " : ", ";
    }
}

static void add_option(struct strbuf *out, const struct markup *markup,
                       const struct option_spec *spec)
{
    struct strbuf term = {0};
    if (spec->letter)
        strbuf_addf(&term, "-%c, ", spec->letter);
    strbuf_addf(&term, "--%s", spec->name);
    if (spec->alias)
        strbuf_addf(&term, ", --%s", spec->alias);
    if (spec->value)
        strbuf_addf(&term, " %s", spec->value);
    markup->item(out, term.text, spec->help);
    strbuf_free(&term);
}

/* Options that serve the same commands stand together, where the first of them does. */
static void add_options(struct strbuf *out, const struct markup *markup)
{
    const struct option_spec *end = option_specs + option_spec_count;
    for (const struct option_spec *leader = option_specs; leader < end; leader++) {
        const struct option_spec *spec = option_specs;
        while (spec->commands != leader->commands)
            spec++;
        if (spec != leader || !leader->name)
            continue;
        struct strbuf title = {0};
        name_commands(&title, leader);
        markup->heading(out, title.text);
        strbuf_free(&title);
        markup->list(out, "Option");
        for (; spec < end; spec++)
            if (spec->commands == leader->commands)
                add_option(out, markup, spec);
    }
}

static void add_keys(struct strbuf *out, const struct markup *markup)
{
    for (const struct binding *binding = bindings; binding < bindings + binding_count; binding++) {
        if (binding->section) {
            markup->heading(out, binding->section);
            markup->list(out, "Key");
        }
        struct strbuf keys = {0};
        binding_name_keys(binding, &keys);
        markup->item(out, keys.text, binding->help);
        strbuf_free(&keys);
    }
}

static void add_line(struct strbuf *out, const struct markup *markup, const char *line)
{
    if (text_equal(line, "@COMMANDS@"))
        add_commands(out, markup);
    else if (text_equal(line, "@OPTIONS@"))
        add_options(out, markup);
    else if (text_equal(line, "@KEYS@"))
        add_keys(out, markup);
    else
        strbuf_addf(out, "%s\n", text_equal(line, "@PROMPT_KEYS@") ? prompt_keys_help : line);
}

int main(int argc, char **argv)
{
    static const struct markup man = {man_heading, man_list, man_item};
    static const struct markup markdown = {markdown_heading, markdown_list, markdown_item};
    if (argc != 3) {
        fputs("usage: generate man|markdown TEMPLATE\n", stderr);
        return EXIT_USAGE;
    }
    struct error err;
    char *template = file_read_text(argv[2], MIB, &err);
    if (!template)
        return console_fail(&err);

    struct strbuf out = {0};
    char *cursor = template;
    for (const char *line; (line = text_next_line(&cursor));)
        add_line(&out, text_equal(argv[1], "man") ? &man : &markdown, line);
    const int status = console_print(&out);
    strbuf_free(&out);
    free(template);
    return status;
}
