#include "cli/session.h"

#include "base/number.h"
#include "cli/options/requests.h"
#include "session/target_cost.h"

static bool parse_pids(const char *list, struct target *target, struct error *err)
{
    struct strlist words = {0};
    strlist_split(&words, list, ", \n");
    bool valid = words.count > 0;
    vec_each(word, &words) {
        uint64_t pid = 0;
        valid &= number_parse(*word, &pid) && pid > 0 && pid <= INT32_MAX;
        *vec_add(&target->pids) = (pid_t)pid;
    }
    strlist_free(&words);
    return valid || error_usage(err, "-p takes process ids, such as 1234,5678, not '%s'", list);
}

static bool parse_cpus(const char *list, struct target *target, struct error *err)
{
    if (!cpuset_parse(&target->cpus, list, err))
        return error_prefix(err, "-C");
    return cpuset_count(&target->cpus) ||
           error_usage(err, "-C takes a list of CPUs, such as 0-3,8");
}

static bool splits_by_cpu(const struct options *options)
{
    return options->split != SPLIT_NONE && options->split != SPLIT_PROCESS;
}

static enum target_kind kind_of_target(const struct options *options, const struct machine *machine)
{
    if (options->pids)
        return TARGET_PROCESSES;
    if (options->cgroup)
        return TARGET_CGROUP;
    if (options->all_cpus || options->cpus)
        return TARGET_CPUS;
    if (options->word_count)
        return TARGET_COMMAND;
    return machine->permission.cpu_wide || splits_by_cpu(options) ? TARGET_CPUS : TARGET_USER;
}

static bool parse_target(const struct options *options, const struct machine *machine,
                         struct target *target, struct error *err)
{
    if (options->pids && (options->all_cpus || options->cgroup))
        return error_usage(err, "-p counts processes, and cannot go with %s; choose one",
                           options->cgroup ? "-G" : "-a");
    target->kind = kind_of_target(options, machine);
    target->cgroup = options->cgroup;
    target->by_cpu = splits_by_cpu(options);
    return (!options->cpus || parse_cpus(options->cpus, target, err)) &&
           (!options->pids || parse_pids(options->pids, target, err));
}

static bool names_a_target(const struct options *options)
{
    return options->all_cpus || options->cpus || options->pids || options->cgroup ||
           options->word_count;
}

/* The monitor still has the catalog to show. */
static bool may_go_without_counting(const struct session *session, const struct options *options,
                                    const struct session_style *style)
{
    const bool impossible = !session->machine->kernel || !session->machine->permission.own_tasks;
    return impossible && style->interactive && !names_a_target(options);
}

static bool set_target(struct session *session, const struct options *options,
                       const struct session_style *style, struct target *target, struct error *err)
{
    if (!parse_target(options, session->machine, target, err))
        return false;
    if (may_go_without_counting(session, options, style))
        return true;
    if (!session->machine->kernel)
        return error_set(err,
                         "%s is a described machine, where nothing can be counted; leave out "
                         "--machine to count on this one",
                         options->machine);
    if (options->word_count) {
        session->has_child =
            child_prepare(&session->child, options->words, style->child_stdio, err);
        if (!session->has_child)
            return false;
    }
    if (target->kind == TARGET_COMMAND)
        *vec_add(&target->pids) = session->child.pid;
    if (style->interactive && !target->by_cpu)
        target->by_cpu = target_is_cheap_by_cpu(target, session->machine);
    return monitor_set_target(session->monitor, target,
                              style->interactive ? HISTORY_MOST_FRAMES : 1, err);
}

bool session_open(struct session *session, const struct invocation *call,
                  const struct session_style *style, struct error *err)
{
    const struct options *options = &call->options;
    *session = (struct session){.machine = cli_open_machine(call, err)};
    if (!session->machine)
        return false;
    session->catalogs = catalogs_open(session->machine, &options->catalog, err);
    if (!session->catalogs)
        return false;
    struct monitor *monitor = session->monitor =
        monitor_create(session->machine, session->catalogs);

    struct target target = {0};
    const bool has_target = set_target(session, options, style, &target, err);
    vec_free(&target.pids);
    monitor->selection.quick = style->quick;
    if (!has_target ||
        !requests_apply(options, style->start_set, &monitor->selection, &session->set, err))
        return false;

    uint32_t interval_ms = style->interval_ms;
    if (interval_ms && session->set.interval_ms)
        interval_ms = session->set.interval_ms;
    monitor_set_interval(monitor,
                         options->interval_ms ? (uint32_t)options->interval_ms : interval_ms);
    return true;
}

bool session_release_child(struct session *session, struct error *err)
{
    session->child_released = session->has_child;
    return !session->has_child || child_release(&session->child, err);
}

void session_close(struct session *session)
{
    if (session->has_child && !session->child_released)
        child_abandon(&session->child);
    monitor_destroy(session->monitor);
    catalogs_close(session->catalogs);
    if (session->machine)
        machine_close(session->machine);
    set_free(&session->set);
}
