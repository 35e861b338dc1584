/* What each of the options that split the rows asks of the results. */
#ifndef PMTOP_CLI_OPTIONS_SPLIT_H
#define PMTOP_CLI_OPTIONS_SPLIT_H

#include "cli/options/options.h"
#include "session/recording/trigger.h"
#include "stats/grouping.h"
#include "stats/tasks/task_totals.h"

/* BY_ALL for a split by task. */
enum group_by split_grouping(enum row_split split);

/* Whether the rows come from the per-task totals, and if so how those are gathered. */
bool split_is_by_task(enum row_split split);
enum tasks_by split_tasks(enum row_split split);

/* A trigger is tried on the rows that are asked for. */
struct trigger_rows split_trigger_rows(enum row_split split);

#endif
