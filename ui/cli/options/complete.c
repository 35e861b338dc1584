#include "cli/options/complete.h"

#include "base/text.h"
#include "cli/options/complete_names.h"
#include "cli/options/option_table.h"
#include "cli/options/parse.h"
#include "cli/output/console.h"

struct completion {
    struct strlist words; /* unquoted; the last is at the cursor */
    const char *quoting;
    struct invocation call;            /* the options before the cursor */
    const struct option_spec *pending; /* the option that still waits for its value */
    const char *first_operand;
    size_t operand_count;
    bool options_ended;
    const char *kind;
    struct offers offers;
};

/* As a shell does, but nothing is expanded. */
static void split_line(struct completion *completion, const char *line)
{
    struct strbuf word = {0};
    char quote = 0;
    bool escaped = false;
    for (const char *at = line; *at; at++) {
        if (escaped) {
            strbuf_add_char(&word, *at);
            escaped = false;
        } else if (*at == '\\' && quote != '\'') {
            escaped = true;
        } else if (quote ? *at == quote : *at == '\'' || *at == '"') {
            quote = (char)(quote ? 0 : *at);
            strbuf_add(&word, "");
        } else if (quote || !strchr(" \t\n", *at)) {
            strbuf_add_char(&word, *at);
        } else if (word.text) {
            vec_push(&completion->words, strbuf_take(&word));
        }
    }
    vec_push(&completion->words, strbuf_take(&word));
    completion->quoting = quote ? "quoted" : "plain";
    if (escaped)
        completion->quoting = "escaped";
}

static bool is_named(const char *name, const char *written, size_t length)
{
    return name && strlen(name) == length && strncmp(name, written, length) == 0;
}

/* By the long name that `written` starts with. */
static const struct option_spec *find_option(enum command_id command, const char *written)
{
    const size_t length = strcspn(written, "=");
    for (size_t i = 0; i < option_spec_count; i++) {
        const struct option_spec *spec = &option_specs[i];
        if (option_serves(spec, command) &&
            (is_named(spec->name, written, length) || is_named(spec->alias, written, length)))
            return spec;
    }
    return NULL;
}

/* The option of `word` that takes a value, if any. `*value` is NULL unless the word holds it. */
static const struct option_spec *valued_option(enum command_id command, const char *word,
                                               const char **value)
{
    if (word[1] == '-') {
        const struct option_spec *spec = find_option(command, word + 2);
        const char *equals = strchr(word, '=');
        *value = equals ? equals + 1 : NULL;
        return spec && spec->value ? spec : NULL;
    }
    for (const char *letter = word + 1; *letter; letter++) {
        const struct option_spec *spec = option_by_letter(*letter, command);
        *value = letter[1] ? letter + 1 : NULL;
        if (spec && spec->value)
            return spec;
    }
    return NULL;
}

static void read_word(struct completion *completion, const char *word)
{
    struct options *options = &completion->call.options;
    const char *value = word;
    if (completion->pending) {
        /* The word is the value. */
    } else if (completion->options_ended || word[0] != '-') {
        if (completion->operand_count++ == 0)
            completion->first_operand = word;
        completion->options_ended |= option_words_are_a_command(options->command);
    } else if (text_equal(word, "--")) {
        completion->options_ended = true;
    } else {
        completion->pending = valued_option(options->command, word, &value);
    }
    if (completion->pending && value) {
        struct error ignored;
        completion->pending->take(options, completion->pending, value, &ignored);
        completion->pending = NULL;
    }
}

static void read_words(struct completion *completion)
{
    const struct strlist *words = &completion->words;
    const enum command_id command =
        words->count > 2 ? command_by_word(words->items[1], 0) : COMMAND_MONITOR;
    completion->call.options.command = command;
    for (size_t next = command == COMMAND_MONITOR ? 1 : 2; next + 1 < words->count; next++)
        read_word(completion, words->items[next]);
}

static const char *last_item(const char *list)
{
    const char *item = list + strlen(list);
    while (item > list && !strchr(",{", item[-1]))
        item--;
    return item;
}

static void complete_value(struct completion *completion, const struct option_spec *spec,
                           const char *value)
{
    struct offers *offers = &completion->offers;
    const bool is_set = text_equal(spec->name, "set"),
               is_machine = text_equal(spec->name, "machine");
    const bool is_list = text_equal(spec->value, "LIST") || text_equal(spec->value, "PIDS");
    const bool is_path = strchr(value, '/') || value[0] == '.' || value[0] == '~';
    offers->typed = is_list ? last_item(value) : value;

    if (text_equal(spec->name, "event")) {
        offer_entries(offers, &completion->call, OFFER_EVENTS | OFFER_METRICS);
    } else if (text_equal(spec->name, "metrics")) {
        offer_entries(offers, &completion->call, OFFER_METRICS | OFFER_GROUPS);
    } else if (is_set && !is_path) {
        offer_sets(offers, true);
    } else if (is_machine && !is_path) {
        offer_machines(offers);
    } else if (text_equal(spec->name, "model")) {
        offer_models(offers, &completion->call.options);
    } else if (text_equal(spec->name, "pid")) {
        offer_processes(offers);
    } else if (text_equal(spec->name, "format")) {
        for (enum output_format format = FORMAT_TABLE; format < FORMAT_PERF_CSV; format++) {
            const char *name = option_format_name(format, completion->call.options.command);
            if (name)
                offer(offers, name, NULL);
        }
    } else if (text_equal(spec->name, "source")) {
        for (enum source source = SOURCE_KERNEL; source <= SOURCE_USER; source++)
            offer(offers, source_name(source), NULL);
    }
    if (text_equal(spec->value, "FILE") || text_equal(spec->value, "PATH") ||
        ((is_set || is_machine) && offers->names.count == 0))
        completion->kind = "files";
}

static void offer_options(struct offers *offers, enum command_id command)
{
    AUTO_FREE(strbuf) name = {0};
    for (size_t i = 0; i < option_spec_count; i++) {
        const struct option_spec *spec = &option_specs[i];
        const char letter[] = {spec->letter, '\0'};
        const char *const spellings[] = {letter, spec->name, spec->alias};
        for (size_t n = 0; n < COUNT_OF(spellings) && option_serves(spec, command); n++) {
            if (text_is_empty(spellings[n]))
                continue;
            strbuf_truncate(&name, 0);
            strbuf_addf(&name, "%s%s", n ? "--" : "-", spellings[n]);
            offer(offers, name.text, spec->help);
        }
    }
    /* -a and -A are different options. */
    strbuf_truncate(&offers->any_case, 0);
}

/* Each line of the command's help is "WORD [ARGUMENT]  What it does". */
static void offer_subcommands(struct offers *offers, enum command_id command)
{
    AUTO_FREE(strlist) lines = {0};
    strlist_split(&lines, command_specs[command].more, "\n");
    vec_each(line, &lines) {
        const char *description = text_trim(strstr(*line, "  "));
        (*line)[strcspn(*line, " ")] = '\0';
        offer(offers, *line, description);
    }
}

static void complete_subcommand(struct completion *completion, enum command_id command)
{
    const char *word = completion->operand_count == 1 ? completion->first_operand : NULL;
    if (completion->operand_count == 0)
        offer_subcommands(&completion->offers, command);
    else if (command == COMMAND_SETS && word && !text_equal(word, "list"))
        offer_sets(&completion->offers, !text_equal(word, "delete"));
    else if (text_equal(word, "remove"))
        offer_catalogs(&completion->offers);
    else if (text_equal(word, "import") || text_equal(word, "check"))
        completion->kind = "files";
}

static void complete_operand(struct completion *completion)
{
    struct offers *offers = &completion->offers;
    const enum command_id command = completion->call.options.command;
    const bool asks_help =
        completion->words.count == 3 && text_equal(completion->first_operand, "help");
    if (command == COMMAND_MONITOR && (completion->words.count == 2 || asks_help)) {
        for (enum command_id id = COMMAND_STAT; id < COMMAND_COUNT; id++)
            offer(offers, command_specs[id].word, command_specs[id].summary);
    } else if (option_words_are_a_command(command) ||
               (command == COMMAND_MONITOR && completion->options_ended)) {
        completion->kind = "command";
    } else if (command == COMMAND_REPLAY && completion->operand_count == 0) {
        completion->kind = "files";
    } else if (command == COMMAND_LIST || command == COMMAND_DESCRIBE) {
        offer_entries(offers, &completion->call, OFFER_EVENTS | OFFER_METRICS | OFFER_GROUPS);
    } else if (command == COMMAND_SETS || command == COMMAND_CATALOG) {
        complete_subcommand(completion, command);
    } else if (!*offers->typed) {
        offer_options(offers, command);
    }
}

static void complete_word(struct completion *completion, const char *word)
{
    const enum command_id command = completion->call.options.command;
    completion->offers.typed = word;
    if (completion->pending) {
        complete_value(completion, completion->pending, word);
    } else if (word[0] == '-' && !completion->options_ended) {
        const char *value = NULL;
        const struct option_spec *spec = valued_option(command, word, &value);
        if (spec && value)
            complete_value(completion, spec, value);
        else
            offer_options(&completion->offers, command);
    } else {
        complete_operand(completion);
    }
}

int complete_line(const char *line, const struct host *host)
{
    struct completion completion = {.call.host = host, .kind = "names"};
    split_line(&completion, line);
    read_words(&completion);
    complete_word(&completion, completion.words.items[completion.words.count - 1]);

    const struct offers *offers = &completion.offers;
    struct strbuf answer = {0};
    strbuf_addf(&answer, "%s %s %zu\n", completion.kind, completion.quoting,
                completion.operand_count + 1);
    text_add_printable(&answer, offers->typed);
    strbuf_addf(&answer, "\n%s",
                strbuf_text(offers->exact.length ? &offers->exact : &offers->any_case));
    offers_free(&completion.offers);
    options_free(&completion.call.options);
    strlist_free(&completion.words);
    return console_print(&answer);
}
