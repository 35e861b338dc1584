/* The rows of a pane: each CPU, core, socket, node or process that a watch has a value for. */
#ifndef PMTOP_TERM_WIDGETS_ROWS_H
#define PMTOP_TERM_WIDGETS_ROWS_H

#include "term/app/app.h"
#include "term/widgets/graph.h"

enum {
    ROW_LABEL_SIZE = 48
};

struct pane_row {
    const struct aggr_group *group;
    struct value value;
    enum standing standing;
    double number; /* as shown; NaN without a value */
    double rank;   /* what the rows are sorted by, rising */
    int section;   /* in a heat map */
};

/* Keep one and fill it again, so that a steady tick allocates nothing. */
struct pane_rows {
    VEC_OF(struct pane_row);
    VEC(struct trace) traces;
};

void rows_free(struct pane_rows *rows);

enum row_choice {
    ROWS_OF_WATCH,
    ROWS_OF_ANY_WATCH, /* the evaluator only decides their order */
};

/* In the user's order; processes come busiest first. */
void rows_collect(struct pane_rows *rows, const struct app *app, const struct evaluator *evaluator,
                  enum row_choice choice);

/* How many rows_collect() would give at most, without reading any value. */
int rows_count(const struct app *app, const struct watch *watch);

/* Fills `traces` with that many frames of the rows from `first` up to `end`. Returns the greatest
 * rate in them: the scale that their graphs share. */
double rows_read_traces(struct pane_rows *rows, size_t first, size_t end, const struct app *app,
                        const struct evaluator *evaluator, int frames);

/* By rising rank, and then by number. */
void rows_sort(struct pane_rows *rows);

/* Whether a user's own processes are counted one by one. Then they are the rows of any watch but
 * one from the kernel's accounts, which has the CPUs. */
bool rows_can_be_processes(const struct app *app);
bool rows_are_processes(const struct app *app, const struct watch *watch);

/* The row of a group, with its value as the user wants it. */
struct pane_row rows_read(const struct app *app, const struct evaluator *evaluator,
                          const struct aggr_group *group);

/* The number that fills a graph or tops a heat map, where `peak` is the greatest in it. */
double rows_scale(const struct watch *watch, double peak);

/* "cpu3", with its core type on a hybrid CPU: "cpu3 P"; "core3"; "make 4711". Returns `out`. */
const char *rows_label(char out[static ROW_LABEL_SIZE], const struct app *app,
                       const struct aggr_group *group);

/* The width of the widest, and at least that of "all". */
int rows_label_width(const struct pane_rows *rows, const struct app *app);

/* The rank of the group's core type on a hybrid CPU, P first, and its short name; else 0 and "". */
int rows_core_type(const struct app *app, const struct aggr_group *group, const char **tag);

#endif
