#include "cli/stat/events.h"

#include "base/text.h"

/* A name that is there already would give a second row with the same count. */
static bool add_new(struct selection *selection, const char *list, struct error *err)
{
    AUTO_FREE(strlist) names = {0};
    strlist_split(&names, list, ",");
    bool added = true;
    vec_each(name, &names) {
        bool is_there = false;
        vec_each(watch, selection_watches(selection))
            is_there |= text_equal_any_case((*watch)->name, *name);
        added = added && (is_there || selection_add(selection, *name, NULL, err));
    }
    return added;
}

static bool add_details(struct selection *selection, unsigned detail, struct error *err)
{
    static const char *const levels[] = {
        "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
        ("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
         "iTLB-load-misses"),
        "L1-dcache-prefetches,L1-dcache-prefetch-misses",
    };
    for (size_t i = 0; i < detail && i < COUNT_OF(levels); i++) {
        if (!add_new(selection, levels[i], err))
            return false;
    }
    return true;
}

/* Intel's are also known without their "cpu_". */
static const char *find_core_type(const struct machine *machine, const char *wanted,
                                  struct error *err)
{
    AUTO_FREE(strlist) known = {0};
    const char *found = NULL;
    vec_each(pmu, &machine->pmus) {
        if (pmu->class != PMU_CORE)
            continue;
        strlist_add(&known, pmu->name);
        if (text_equal_any_case(pmu->name, wanted) ||
            (text_starts_with(pmu->name, "cpu_") &&
             text_equal_any_case(pmu->name + strlen("cpu_"), wanted)))
            found = pmu->name;
    }
    char *names = strlist_join(&known, ", ");
    if (!found)
        error_usage(err, "--cputype: there is no core type '%s'; this machine has %s", wanted,
                    known.count ? names : "no core PMU");
    free(names);
    return found;
}

/* As in perf, an event that names its own PMU stays. */
static bool keep_core_type(struct session *session, const char *wanted, struct error *err)
{
    const char *core_type = find_core_type(session_machine(session), wanted, err);
    const struct watch_list *watches = selection_watches(session_selection(session));
    for (size_t i = watches->count; core_type && i-- > 0;) {
        const struct watch *watch = watches->items[i];
        if (watch->core_type && !text_equal(watch->core_type, core_type) &&
            !text_starts_with(watch->name, watch->core_type))
            session_remove(session, i);
    }
    return core_type != NULL;
}

bool events_adjust(struct session *session, const struct options *options, struct error *err)
{
    const struct stat_options *stat = &options->stat;
    struct selection *selection = session_selection(session);
    const bool times_command =
        session_target(session)->kind == TARGET_COMMAND && options->split == SPLIT_NONE;
    if (stat->is_null && !options->requests.count &&
        !add_new(selection, times_command ? "duration_time,user_time,system_time" : "duration_time",
                 err))
        return false;
    if (!stat->is_null && !add_details(selection, stat->detail, err))
        return false;
    return !stat->cputype || keep_core_type(session, stat->cputype, err);
}
