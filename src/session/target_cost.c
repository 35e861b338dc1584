#include "session/target_cost.h"

#include "base/file.h"

/* With the eight events of the overview this stays under the usual hard limit of 4,096. */
enum {
    MOST_GROUPS = 256
};

static size_t count_threads(pid_t pid)
{
    struct strlist threads = {0};
    char *folder = mem_printf("/proc/%d/task", (int)pid);
    file_list(folder, &threads);
    const size_t count = threads.count;
    free(folder);
    strlist_free(&threads);
    return count;
}

bool target_is_cheap_by_cpu(const struct target *target, const struct machine *machine)
{
    size_t threads = 0;
    vec_each(pid, &target->pids)
        threads += count_threads(*pid);
    return threads && threads * cpuset_count(&machine->topology.present) <= MOST_GROUPS;
}
