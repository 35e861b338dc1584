#include "cli/options/targets.h"

#include "base/number.h"
#include "cli/options/split.h"
#include "proc/cgroup.h"

static bool parse_ids(const struct options *options, struct target *target, struct error *err)
{
    const char *list = options->pids ? options->pids : options->tids;
    AUTO_FREE(strlist) words = {0};
    strlist_split(&words, list, ", \n");
    bool valid = words.count > 0;
    vec_each(word, &words) {
        uint64_t pid = 0;
        valid &= number_parse(*word, &pid) && pid > 0 && pid <= INT32_MAX;
        *vec_add(&target->pids) = (pid_t)pid;
    }
    return valid || error_usage(err, "%s ids, such as 1234,5678, not '%s'",
                                options->pids ? "-p takes process" : "-t takes thread", list);
}

static bool parse_cpus(const char *list, struct target *target, struct error *err)
{
    if (!cpuset_parse(&target->cpus, list, err))
        return error_prefix(err, "-C");
    return cpuset_count(&target->cpus) ||
           error_usage(err, "-C takes a list of CPUs, such as 0-3,8");
}

/* perf's rule for --for-each-cgroup: one such character makes all of them patterns. */
static bool has_patterns(const struct options *options)
{
    return options->each_cgroup && strpbrk(options->each_cgroup, "{}[]()|*+?^$");
}

/* To --for-each-cgroup, an empty name is the root. */
static bool add_each_cgroup(const struct options *options, struct strlist *paths, struct error *err)
{
    char *list = mem_strdup(options->cgroup ? options->cgroup : options->each_cgroup), *rest = list;
    bool added = true;
    for (const char *name; added && (name = strsep(&rest, ","));) {
        if (*name && has_patterns(options))
            added = cgroup_add_matches(paths, name, err);
        else
            added = cgroup_add_path(paths, *name || options->cgroup ? name : "/", err);
    }
    free(list);
    return added &&
           (paths->count || error_set(err,
                                      "no cgroup matches '%s'; /proc/PID/cgroup names a process's, "
                                      "and a pattern leaves out its first slash",
                                      options->each_cgroup));
}

/* A comma may be part of one cgroup's name. */
static bool parse_cgroups(const struct options *options, struct target *target,
                          struct strlist *paths, struct error *err)
{
    struct error not_one;
    target->cgroup = options->cgroup;
    if (options->cgroup && !strchr(options->cgroup, ','))
        return true;
    const bool is_known =
        paths->count || (options->cgroup && cgroup_add_path(paths, options->cgroup, &not_one));
    if (!is_known && !add_each_cgroup(options, paths, err))
        return false;
    if (options->cgroup && paths->count == 1) {
        target->cgroup = paths->items[0];
        return true;
    }
    target->kind = TARGET_CGROUPS;
    target->cgroup = NULL;
    target->cgroups = paths;
    return options->split == SPLIT_NONE || options->split == SPLIT_CGROUP ||
           error_usage(err, "several cgroups have a row each, which cannot be split further; name "
                            "one with -G");
}

static bool splits_by_cpu(const struct options *options)
{
    return options->split != SPLIT_NONE && !split_is_by_task(options->split);
}

static enum target_kind kind_of_target(const struct options *options, const struct machine *machine)
{
    if (options->pids)
        return TARGET_PROCESSES;
    if (options->tids)
        return TARGET_THREADS;
    if (options->cgroup || options->each_cgroup)
        return TARGET_CGROUP;
    if (options->all_cpus || options->cpus)
        return TARGET_CPUS;
    if (options->word_count)
        return TARGET_COMMAND;
    return machine->permission.cpu_wide || splits_by_cpu(options) ? TARGET_CPUS : TARGET_USER;
}

static bool check_one_target(const struct options *options, struct error *err)
{
    const char *other = options->cgroup        ? "-G"
                        : options->each_cgroup ? "--for-each-cgroup"
                        : options->all_cpus    ? "-a"
                                               : NULL;
    if (options->pids && (other || options->tids))
        return error_usage(err, "-p counts processes, and cannot go with %s; choose one",
                           other ? other : "-t");
    if (options->tids && other)
        return error_usage(err, "-t counts threads, and cannot go with %s; choose one", other);
    return !options->cgroup || !options->each_cgroup ||
           error_usage(err, "-G and --for-each-cgroup both name the cgroups; choose one");
}

bool targets_parse(const struct options *options, const struct machine *machine,
                   struct target *target, struct strlist *cgroups, struct error *err)
{
    if (!check_one_target(options, err))
        return false;
    target->kind = kind_of_target(options, machine);
    target->by_cpu = splits_by_cpu(options);
    target->no_inherit = options->stat.no_inherit;
    return (!options->cpus || parse_cpus(options->cpus, target, err)) &&
           ((!options->pids && !options->tids) || parse_ids(options, target, err)) &&
           (target->kind != TARGET_CGROUP || parse_cgroups(options, target, cgroups, err));
}

bool targets_are_named(const struct options *options)
{
    return options->all_cpus || options->cpus || options->pids || options->tids ||
           options->cgroup || options->each_cgroup || options->word_count;
}
