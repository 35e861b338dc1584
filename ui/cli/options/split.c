#include "cli/options/split.h"

enum group_by split_grouping(enum row_split split)
{
    static const enum group_by groupings[] = {
        [SPLIT_NONE] = BY_ALL,      [SPLIT_CPU] = BY_AGGR_ID, [SPLIT_CORE] = BY_CORE,
        [SPLIT_SOCKET] = BY_SOCKET, [SPLIT_NODE] = BY_NODE,   [SPLIT_CLUSTER] = BY_CLUSTER,
        [SPLIT_CACHE] = BY_CACHE,   [SPLIT_DIE] = BY_DIE,
    };
    return split_is_by_task(split) ? BY_ALL : groupings[split];
}

bool split_is_by_task(enum row_split split)
{
    return split >= SPLIT_PROCESS;
}

enum tasks_by split_tasks(enum row_split split)
{
    static const enum tasks_by gatherings[] = {
        [SPLIT_PROCESS] = TASKS_BY_PROCESS,
        [SPLIT_THREAD] = TASKS_BY_THREAD,
        [SPLIT_NAME] = TASKS_BY_NAME,
        [SPLIT_CGROUP] = TASKS_BY_CGROUP,
    };
    return gatherings[split];
}

struct trigger_rows split_trigger_rows(enum row_split split)
{
    return (struct trigger_rows){split_is_by_task(split), split_grouping(split),
                                 split_tasks(split)};
}
