/* One interval's rows, in the order in which they are printed. */
#ifndef PMTOP_CLI_OUTPUT_ROW_LIST_H
#define PMTOP_CLI_OUTPUT_ROW_LIST_H

#include "cli/options/options.h"
#include "session/session.h"
#include "stats/runs/repeats.h"

struct row {
    const char *scope;
    const char *comm;   /* the name of its process or thread; else "" */
    const char *cgroup; /* where each cgroup has its rows; else NULL */
    const struct watch *watch;
    const struct aggr_group *group; /* NULL in a row of tasks */
    const struct task_entry *entry; /* in a row of tasks; else NULL */
    struct value value;
    uint64_t running_ns;     /* of its counters; UINT64_MAX where not known, as for a task */
    const struct mean *mean; /* of which `value` is a copy, with -r; else NULL */
    enum mode mode;
    size_t watch_number; /* its place in the selection */
    size_t scope_number; /* the same for all the rows of one scope; below `scope_count` */
};

/* For formats with no room for doubt, where a suspect number would look like any other. */
static inline bool row_is_trusted(const struct row *row)
{
    return state_has_value(row->value.state) && row->value.state != STATE_SUSPECT;
}

/* A zeroed one is empty. It keeps its room from one interval to the next. */
struct row_list {
    VEC_OF(struct row);
    size_t scope_count;

    VEC(struct row_scope) scopes;
    struct index by_label;

    const struct repeats *repeats; /* if set, the rows have its means for their values */
    VEC(struct mean) means;        /* by row, before they are put in order */
};

/* Replaces the rows by those of the session's latest frame: watch by watch, or as --sort and --top
 * say. With `groups_first` the rows of a core, a socket or a node stand together. */
void row_list_fill(struct row_list *list, const struct options *options,
                   const struct session *session, bool groups_first);

/* Adds the rows of the session's latest frame to the repeats, as one run's. */
void row_list_add_run(const struct options *options, const struct session *session,
                      struct repeats *repeats);

/* Whether the rows come from the per-task totals. Several cgroups have theirs without them. */
bool row_list_is_by_task(const struct options *options, const struct session *session);

/* Whether --sort names the watch. */
bool row_list_sorts_by(const struct options *options, const struct watch *watch);

void row_list_free(struct row_list *list);

#endif
