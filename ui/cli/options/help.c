#include "cli/options/help.h"

#include "base/text.h"
#include "cli/options/option_table.h"
#include "cli/output/console.h"

enum {
    HELP_WIDTH = 80,
    OPTION_COLUMN = 30,
    COMMAND_COLUMN = 12
};

static void add_option(struct strbuf *out, const struct option_spec *spec)
{
    AUTO_FREE(strbuf) left = {0};
    if (spec->letter)
        strbuf_addf(&left, "  -%c, --%s", spec->letter, spec->name);
    else
        strbuf_addf(&left, "      --%s", spec->name);
    if (spec->value)
        strbuf_addf(&left, " %s", spec->value);
    /* One that reaches the column of the help gets a line to itself. */
    const bool is_long = text_width(left.text) >= OPTION_COLUMN;
    if (is_long)
        strbuf_addf(out, "%s\n", left.text);
    text_add_padded(out, is_long ? "" : left.text, OPTION_COLUMN);
    console_add_wrapped(out, spec->help, OPTION_COLUMN, HELP_WIDTH);
}

static void add_options(struct strbuf *out, enum command_id command)
{
    const char *heading = "Options";
    for (size_t i = 0; i < option_spec_count; i++) {
        const struct option_spec *spec = &option_specs[i];
        if (!spec->name)
            heading = spec->help;
        if (!option_serves(spec, command))
            continue;
        if (heading)
            strbuf_addf(out, "\n%s:\n", heading);
        heading = NULL;
        add_option(out, spec);
    }
}

static void add_commands(struct strbuf *out)
{
    strbuf_add(out, "\nCommands:\n");
    for (enum command_id id = COMMAND_STAT; id < COMMAND_COUNT; id++)
        strbuf_addf(out, "  %-*s%s\n", COMMAND_COLUMN - 2, command_specs[id].word,
                    command_specs[id].summary);
}

void help_write(struct strbuf *out, enum command_id command)
{
    const struct command_spec *spec = &command_specs[command];
    const bool is_main = command == COMMAND_MONITOR;
    strbuf_addf(out, "Usage: pmtop %s%s%s\n", spec->word, is_main ? "" : " ", spec->arguments);
    if (is_main)
        strbuf_add(out, "       pmtop WORD [OPTIONS]\n");
    strbuf_addf(out, "\n%s.\n", spec->summary);
    if (spec->more) {
        strbuf_add(out, "\n  ");
        console_add_wrapped(out, spec->more, 2, HELP_WIDTH);
    }
    if (is_main)
        add_commands(out);

    add_options(out, command);
    if (is_main)
        strbuf_add(out, "\nEach command has its own --help. In the monitor, ? shows the keys.\n");
}
