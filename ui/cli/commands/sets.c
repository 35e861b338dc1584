#include "cli/commands/sets.h"

#include "base/text.h"
#include "cli/commands/sets_print.h"
#include "cli/options/requests.h"
#include "cli/output/console.h"
#include "session/perf_command.h"

/* What an action works with. Only actions that ask have a selection, which starts empty. */
struct job {
    const struct options *options;
    const char *name;
    struct selection *selection;
    struct set set;
};

static int list_sets(struct job *job)
{
    AUTO_FREE(set_listings) listings = {0};
    set_list(&listings);
    return sets_print_list(&listings, job->options->json);
}

/* Selects every item, also those of a preset that cannot count. */
static bool select_whole_set(struct job *job, struct error *err)
{
    if (!set_load(&job->set, job->name, err))
        return false;
    struct set whole = job->set;
    whole.is_preset = false;
    return selection_add_set(job->selection, &whole, err);
}

static int show_set(struct job *job)
{
    struct error err;
    if (!select_whole_set(job, &err))
        return console_fail(&err);
    return sets_print_set(&job->set, job->selection, job->options->json);
}

/* Turns the last set that -s loaded, whose other keys are kept, into the one to save. */
static void compose(struct job *job)
{
    struct set *set = &job->set;
    free(set->name);
    set->name = mem_strdup(job->name);
    set->is_preset = false;
    if (job->options->description) {
        free(set->description);
        set->description = mem_strdup(job->options->description);
    }
    if (job->options->interval_ms)
        set->interval_ms = (uint32_t)job->options->interval_ms;
    set_items_free(&set->items);
    selection_to_items(job->selection, &set->items);
}

static int save_set(struct job *job)
{
    struct error err;
    if (!job->options->requests.count) {
        error_usage(&err, "say what the set holds, with -e, -M or -s");
        return console_fail(&err);
    }
    if (!requests_apply(job->options, NULL, job->selection, &job->set, &err))
        return console_fail(&err);
    compose(job);
    if (!set_save(&job->set, job->options->force, &err))
        return console_fail(&err);
    if (job->options->json)
        return sets_print_set(&job->set, job->selection, true);

    vec_each(watch, selection_watches(job->selection)) {
        if ((*watch)->state != STATE_AVAILABLE)
            console_say("%s is saved, but cannot count here: %s", (*watch)->name, (*watch)->reason);
    }
    return 0;
}

static int delete_set(struct job *job)
{
    struct error err;
    if (!set_delete(job->name, &err))
        return console_fail(&err);
    if (job->options->json)
        return console_print_json(json_pack("{s:o}", "deleted", json_text(job->name)));
    return 0;
}

static void explain_left_out(const struct selection *selection, const struct strlist *left_out)
{
    vec_each(item, selection_watches(selection)) {
        const struct watch *watch = *item;
        if (strlist_has(left_out, watch->name))
            console_say("%s is left out: %s", watch->name,
                        watch->reason ? watch->reason : "perf has no spelling for it");
    }
}

static int print_command(const struct job *job, const char *command, const struct strlist *left_out)
{
    if (job->options->json)
        return console_print_json(json_pack("{s:o, s:o}", "command", json_text(command), "left_out",
                                            json_texts(left_out)));
    struct strbuf line = {0};
    text_add_printable(&line, command);
    strbuf_add_char(&line, '\n');
    return console_print(&line);
}

static int print_perf(struct job *job)
{
    struct error err;
    if (!set_load(&job->set, job->name, &err) ||
        !selection_add_set(job->selection, &job->set, &err))
        return console_fail(&err);
    uint32_t interval_ms =
        job->options->interval_ms ? (uint32_t)job->options->interval_ms : job->set.interval_ms;
    AUTO_FREE(strbuf) command = {0};
    AUTO_FREE(strlist) left_out = {0};
    bool any = perf_command_write(&command, job->selection, interval_ms, &left_out);
    explain_left_out(job->selection, &left_out);
    if (!any)
        error_set(&err, "perf could count nothing of the set '%s' here", job->set.name);
    return any ? print_command(job, strbuf_text(&command), &left_out) : console_fail(&err);
}

static const struct action {
    const char *word;
    bool takes_name, selects;
    int (*run)(struct job *job);
} actions[] = {
    {"list", false, false, list_sets}, {"show", true, true, show_set},
    {"save", true, true, save_set},    {"delete", true, false, delete_set},
    {"perf", true, true, print_perf},
};

static bool check_call(const struct action *action, const struct options *options,
                       struct error *err)
{
    size_t words = action->takes_name ? 2 : 1;
    if (action->takes_name && options->word_count < words)
        return error_usage(err, "write 'pmtop sets %s NAME'", action->word);
    if (options->word_count > words)
        return error_usage(err, "'%s' is one word too many for 'pmtop sets %s'",
                           options->words[words], action->word);
    if (action->run != save_set && (options->requests.count || options->description))
        return error_usage(err, "-e, -M, -s and --description go with 'pmtop sets save'");
    return true;
}

static const struct action *find_action(const struct options *options, struct error *err)
{
    const char *word = options->word_count ? options->words[0] : "list";
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (text_equal(actions[i].word, word))
            return check_call(&actions[i], options, err) ? &actions[i] : NULL;
    }
    error_usage(err, "sets takes list, show, save, delete or perf, not '%s'", word);
    return NULL;
}

static int run_with_selection(const struct invocation *call, const struct action *action,
                              struct job *job)
{
    struct error err;
    struct machine *machine = cli_open_machine(call, &err);
    struct catalogs *catalogs =
        machine ? catalogs_open(machine, &call->options.catalog, &err) : NULL;
    job->selection = selection_create(catalogs);
    int status = catalogs ? action->run(job) : console_fail(&err);
    selection_destroy(job->selection);
    if (catalogs) {
        console_warn(catalogs_warnings(catalogs));
        catalogs_close(catalogs);
    }
    machine_close(machine);
    return status;
}

int command_sets(const struct invocation *call)
{
    struct error err;
    const struct action *action = find_action(&call->options, &err);
    if (!action)
        return console_fail(&err);
    struct job job = {.options = &call->options,
                      .name = action->takes_name ? call->options.words[1] : NULL};
    int status = action->selects ? run_with_selection(call, action, &job) : action->run(&job);
    set_free(&job.set);
    return status;
}
