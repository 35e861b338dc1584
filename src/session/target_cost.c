#include "session/target_cost.h"

#include "proc/proc.h"

/* With the eight events of the overview this stays under the usual hard limit of 4,096. */
enum {
    MOST_GROUPS = 256
};

bool target_is_cheap_by_cpu(const struct target *target, const struct machine *machine)
{
    struct pids tids = {0};
    vec_each(pid, &target->pids)
        proc_threads(*pid, &tids);
    const size_t threads = tids.count;
    vec_free(&tids);
    return threads && threads * cpuset_count(&machine->topology.present) <= MOST_GROUPS;
}
