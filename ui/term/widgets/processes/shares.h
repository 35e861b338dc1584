/* The per-task totals as the rows of the Processes view: who each one is, and its values. */
#ifndef PMTOP_TERM_WIDGETS_PROCESSES_SHARES_H
#define PMTOP_TERM_WIDGETS_PROCESSES_SHARES_H

#include "term/app/app.h"

/* From left to right. After the watches' columns comes the last, that of the name. */
enum {
    COLUMN_ID,
    COLUMN_USER,
    COLUMN_CPU,
    COLUMN_FIRST_WATCH
};

enum {
    USER_NAME_SIZE = 33
};

/* A process or a thread, or else the processes of one name or cgroup. Texts are from outside. */
struct share_row {
    enum task_kind kind;
    pid_t pid, id;                 /* 0 for several processes; `id` is a thread's by thread */
    uint32_t process_birth, birth; /* of those two */
    size_t process_count;          /* of several: how many ran in the time that the values cover */
    char name[COMM_SIZE], process_name[COMM_SIZE]; /* empty by cgroup */
    char user[USER_NAME_SIZE];                     /* empty when not known */
    size_t cgroup_at, first_value;
    double rank;
};

struct shares {
    enum tasks_by by;
    int sorted_by; /* a column */
    VEC(struct share_row) rows;
    struct share_row total; /* of every row, those that the filter hides too */
    VEC(int) panes;         /* the watches that have a column */
    VEC(struct value) values;
    struct strbuf cgroups; /* the rows' paths, each with its NUL */
    bool has_cgroups;      /* some row is in one other than the root */
};

/* In rates, a task stays for a few frames after its last count, so that a process that lived for a
 * moment can be read. A `filter` that is some task's id keeps only its rows, and a process's
 * threads. Any other matches the start of an id, or any part of a name, user, command line or
 * cgroup, in any case. */
void shares_build(struct shares *shares, const struct app *app, enum tasks_by by,
                  const char *filter);

/* Values highest first, and the rest rising. Idle and unattributed go last. */
void shares_sort(struct shares *shares, int column);

static inline int shares_name_column(const struct shares *shares)
{
    return COLUMN_FIRST_WATCH + (int)shares->panes.count;
}

/* NULL for a column that has none. */
const struct watch *shares_watch(const struct shares *shares, const struct app *app, int column);

/* The column that shows this pane's watch; else COLUMN_CPU. */
int shares_column_of(const struct app *app, int pane);

/* Absent for a column that has no values. */
struct value shares_value(const struct shares *shares, const struct share_row *row, int column);

/* Empty when it is not known, or the row's tasks are in several. */
const char *shares_cgroup(const struct shares *shares, const struct share_row *row);

/* Of the row's one process; NULL when not known. It lasts until the next frame. */
const char *shares_command(const struct app *app, const struct share_row *row);

/* Adds those of the row's processes that still run. Not for a row by cgroup, or in a replay. */
void shares_list_running(const struct app *app, const struct share_row *row, struct pids *pids);

void shares_free(struct shares *shares);

#endif
