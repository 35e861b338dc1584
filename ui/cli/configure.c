#include "cli/configure.h"

#include "cli/options/requests.h"
#include "cli/options/split.h"
#include "cli/options/targets.h"

/* Where nothing can be counted, the monitor still has the catalog to show. */
static bool open_on(struct session *session, const struct configuration *config,
                    const struct options *options, const struct command_style *style,
                    const struct target *target, struct error *err)
{
    const struct machine *machine = config->machine;
    const bool impossible =
        !machine->kernel || (!machine->permission.own_tasks && !target->accounts_only);
    const bool only_browses = impossible && style->interactive && !targets_are_named(options);
    if (!machine->kernel && !only_browses)
        return error_set(err,
                         "%s is a described machine, where nothing can be counted; leave out "
                         "--machine to count on this one",
                         options->machine);
    const struct session_settings settings = {
        .machine = machine,
        .catalogs = config->catalogs,
        .target = only_browses ? NULL : target,
        .command = options->word_count ? options->words : NULL,
        .command_stdio = style->child_stdio,
        .interactive = style->interactive,
    };
    session_record_command_lines(session, options->command_lines);
    if (!session_open_live(session, &settings, err))
        return false;
    selection_set_command_lines(session_selection(session), options->command_lines);
    return true;
}

static bool asks_only_for_accounts(const struct configuration *config,
                                   const struct options *options)
{
    struct selection *trial = selection_create(config->catalogs);
    AUTO_FREE(set) set = {0};
    struct error ignored;
    bool has_only_accounts = requests_apply(options, NULL, trial, &set, &ignored);
    vec_each(watch, selection_watches(trial))
        has_only_accounts &= watch_reads_accounts(*watch);
    selection_destroy(trial);
    return has_only_accounts;
}

/* Whole CPUs need no rights if nothing but the kernel's accounts is asked for. A monitor that may
 * count nothing else shows those too. */
static bool counts_only_accounts(const struct configuration *config, const struct options *options,
                                 const struct command_style *style, const struct target *target)
{
    const struct permission *permission = &config->machine->permission;
    if (!config->machine->kernel || permission->cpu_wide ||
        (target->kind != TARGET_CPUS && target->kind != TARGET_USER))
        return false;
    if (style->interactive && target->kind == TARGET_USER)
        return !permission->own_tasks && !options->record;
    return options->requests.count && asks_only_for_accounts(config, options);
}

/* Beside rows that are about tasks, the machine's load would be taken for theirs. */
static void drop_accounts_of_preset(struct session *session, const struct options *options,
                                    const struct set *set)
{
    const struct selection *selection = session_selection(session);
    if (!set->is_preset || options->requests.count > 1 ||
        (!split_is_by_task(options->split) && session_target(session)->kind != TARGET_USER))
        return;
    for (size_t i = selection_watches(selection)->count; i-- > 0;) {
        if (watch_reads_accounts(selection_watches(selection)->items[i]))
            session_remove(session, i);
    }
}

static bool configure_trigger(struct session *session, const struct options *options,
                              struct error *err)
{
    if ((options->profiles || options->around.is_given) && !(options->when && options->record))
        return error_usage(err, "%s is for a flight recorder; add --when FORMULA and --record FILE",
                           options->profiles ? "--profile" : "--around");
    if (options->around.number > FLIGHT_MOST_AROUND)
        return error_usage(err, "--around takes at most %d intervals", FLIGHT_MOST_AROUND);
    session_set_flight(
        session, options->around.is_given ? (size_t)options->around.number : FLIGHT_DEFAULT_AROUND,
        options->profiles);
    return !options->when ||
           session_set_trigger(session, options->when, split_trigger_rows(options->split), err);
}

bool configure_session(struct session *session, struct configuration *config,
                       const struct invocation *call, const struct command_style *style,
                       struct error *err)
{
    const struct options *options = &call->options;
    if (!config->machine)
        config->machine = cli_open_machine(call, err);
    if (config->machine && !config->catalogs)
        config->catalogs = catalogs_open(config->machine, &options->catalog, err);
    struct target target = {0};
    bool opened = config->machine && config->catalogs &&
                  targets_parse(options, config->machine, &target, &config->cgroups, err);
    target.accounts_only = opened && counts_only_accounts(config, options, style, &target);
    if (target.accounts_only)
        target.kind = TARGET_CPUS;
    opened = opened && open_on(session, config, options, style, &target, err);
    vec_free(&target.pids);
    if (!opened)
        return false;
    selection_set_quick(session_selection(session), style->quick);
    selection_set_mode(session_selection(session), options->stat.mode);
    if (!requests_apply(options, style->start_set, session_selection(session), &config->set, err))
        return false;
    if (!style->interactive)
        drop_accounts_of_preset(session, options, &config->set);

    uint32_t interval_ms = style->interval_ms;
    if (interval_ms && config->set.interval_ms)
        interval_ms = config->set.interval_ms;
    session_set_interval(session,
                         options->interval_ms ? (uint32_t)options->interval_ms : interval_ms);
    return configure_trigger(session, options, err);
}

void configuration_free(struct configuration *config)
{
    catalogs_close(config->catalogs);
    machine_close(config->machine);
    strlist_free(&config->cgroups);
    set_free(&config->set);
}
