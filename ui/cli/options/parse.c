#include "cli/options/parse.h"

#include <getopt.h>

#include "base/text.h"
#include "cli/options/option_table.h"
#include "cli/options/perf_advice.h"

enum {
    OPTION_LIMIT = 96,
    FIRST_LONG_CODE = 256,
    TYPO_LIMIT = 2
};

struct getopt_table {
    char letters[2 * OPTION_LIMIT];
    struct option names[2 * OPTION_LIMIT];
};

static bool takes_words(enum command_id command)
{
    return command != COMMAND_INFO && command != COMMAND_SELFTEST && command != COMMAND_CAPTURE &&
           command != COMMAND_CPUMF;
}

static void build_table(struct getopt_table *table, enum command_id command)
{
    *table = (struct getopt_table){0};
    /* With '+', what follows the first plain word belongs to the user's COMMAND. */
    const bool runs_a_command = command == COMMAND_MONITOR || option_words_are_a_command(command);
    char *letter = stpcpy(table->letters, runs_a_command ? "+:" : ":");
    struct option *name = table->names;
    for (size_t i = 0; i < option_spec_count; i++) {
        const struct option_spec *spec = &option_specs[i];
        if (!option_serves(spec, command))
            continue;
        const int code = FIRST_LONG_CODE + (int)i;
        *name++ = (struct option){spec->name, spec->value != NULL, NULL, code};
        if (spec->alias)
            *name++ = (struct option){spec->alias, spec->value != NULL, NULL, code};
        if (spec->letter)
            *letter++ = spec->letter;
        if (spec->letter && spec->value)
            *letter++ = ':';
    }
}

static const struct option_spec *spec_of_code(int code, enum command_id command)
{
    return code >= FIRST_LONG_CODE ? &option_specs[code - FIRST_LONG_CODE]
                                   : option_by_letter(code, command);
}

static bool fail_with_help(enum command_id command, struct error *err)
{
    const char *word = command_specs[command].word;
    return error_usage(err, "%s; see 'pmtop %s%s--help'", err->text, word, *word ? " " : "");
}

/* `written` is "-z" or "--name". */
static bool unknown_option(const char *written, enum command_id command, struct error *err)
{
    const bool is_long = written[1] == '-';
    if (command == COMMAND_STAT && perf_advice_on_flag(written, err))
        return false;
    error_usage(err, "unknown option %s", written);
    for (size_t i = 0; i < option_spec_count; i++) {
        const struct option_spec *spec = &option_specs[i];
        const bool same =
            is_long ? text_equal(spec->name, written + 2) : spec->letter == written[1];
        if (same && !option_serves(spec, command)) {
            error_usage(err, "%s is an option of 'pmtop %s', and not of this command", written,
                        command_specs[__builtin_ctz(spec->commands & ~1U)].word);
            break;
        }
        if (is_long && option_serves(spec, command) &&
            text_distance(spec->name, written + 2, TYPO_LIMIT) <= TYPO_LIMIT)
            return error_usage(err, "unknown option %s; did you mean --%s?", written, spec->name);
    }
    return fail_with_help(command, err);
}

static bool needs_value(const struct option_spec *spec, enum command_id command, struct error *err)
{
    if (spec->letter)
        error_usage(err, "-%c (--%s) needs a value: %s", spec->letter, spec->name, spec->value);
    else
        error_usage(err, "--%s needs a value: %s", spec->name, spec->value);
    return fail_with_help(command, err);
}

static bool refuse_option(const char *argument, enum command_id command, struct error *err)
{
    const struct option_spec *spec = spec_of_code(optopt, command);
    if (spec && spec->value)
        return needs_value(spec, command, err);
    if (spec)
        return error_usage(err, "--%s takes no value", spec->name);

    char written[64] = {'-', (char)optopt};
    if (!optopt)
        text_copy(written, sizeof(written), argument);
    written[2 + strcspn(written + 2, "=")] = '\0';
    return unknown_option(written, command, err);
}

static bool refuse_word(const char *word, struct error *err)
{
    if (command_by_word(word, 0) != COMMAND_MONITOR)
        return error_usage(err, "options follow the command word: write 'pmtop %s OPTIONS'", word);
    if (perf_advice_on_command(word, err))
        return false;
    const enum command_id near = command_by_word(word, strlen(word) > 4 ? TYPO_LIMIT : 1);
    if (near != COMMAND_MONITOR)
        return error_usage(err, "unknown command '%s'; did you mean '%s'?", word,
                           command_specs[near].word);
    error_usage(err, "unknown command '%s'; to watch a program, write 'pmtop -- %s'", word, word);
    return fail_with_help(COMMAND_MONITOR, err);
}

static bool take_options(struct options *options, int argc, char **argv, struct error *err)
{
    struct getopt_table table;
    build_table(&table, options->command);
    opterr = 0;
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, table.letters, table.names, NULL)) != -1;) {
        const struct option_spec *spec = spec_of_code(code, options->command);
        if (!spec)
            return refuse_option(argv[optind - 1], options->command, err);
        if (spec->value && text_is_empty(optarg))
            return needs_value(spec, options->command, err);
        if (!spec->take(options, spec, spec->value ? optarg : NULL, err))
            return false;
    }
    options->words = argv + optind;
    options->word_count = (size_t)(argc - optind);
    if (options->command == COMMAND_MONITOR && options->word_count &&
        !text_equal(argv[optind - 1], "--"))
        return refuse_word(options->words[0], err);
    const char *word = command_specs[options->command].word;
    return !options->word_count || takes_words(options->command) || options->help ||
           options->version ||
           error_usage(err, "%s takes only options, not '%s'; see 'pmtop %s --help'", word,
                       options->words[0], word);
}

bool options_parse(struct options *options, int argc, char **argv, struct error *err)
{
    *options = (struct options){0};
    if (argc > 1 && text_equal(argv[1], "help")) {
        options->help = true;
        options->command = argc > 2 ? command_by_word(argv[2], 0) : COMMAND_MONITOR;
        return true;
    }
    options->command = argc > 1 ? command_by_word(argv[1], 0) : COMMAND_MONITOR;
    const int skipped = options->command != COMMAND_MONITOR;
    return take_options(options, argc - skipped, argv + skipped, err);
}

void options_free(struct options *options)
{
    vec_each(request, &options->requests)
        free(request->filter);
    vec_free(&options->requests);
    strlist_free(&options->limits);
    strlist_free(&options->catalog.paths);
}
