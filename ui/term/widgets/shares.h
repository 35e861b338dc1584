/* The per-task totals as a table: a row for each task and a value for each counting watch. */
#ifndef PMTOP_TERM_WIDGETS_SHARES_H
#define PMTOP_TERM_WIDGETS_SHARES_H

#include "term/app/app.h"

enum {
    OWNER_NAME_SIZE = 160
};

struct share_row {
    enum task_kind kind;
    pid_t pid, id; /* `id` is the thread's by thread, and 0 by cgroup */
    char name[OWNER_NAME_SIZE];
    size_t first_value;
    double rank;
};

struct shares {
    VEC(struct share_row) rows;
    VEC(struct value) values;
    size_t columns;
    struct share_row total; /* of every row, those that the filter hides too */
};

/* In rates, a task stays for a few frames after its last count, so that a process that lived
 * for a moment can be read. `filter` matches names and numbers in any case. */
void shares_build(struct shares *shares, const struct app *app, enum tasks_by by,
                  const char *filter);

/* Highest first by that watch; by name with -1, by number with -2. Idle and unattributed go last.
 */
void shares_sort(struct shares *shares, int column);

enum {
    SORT_BY_NUMBER = -2,
    SORT_BY_NAME = -1
};

struct value shares_value(const struct shares *shares, const struct share_row *row, int column);

void shares_free(struct shares *shares);

#endif
