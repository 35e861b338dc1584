/* Drawing the rows of the Processes view: who, how much, and the command in the width that is left.
 */
#ifndef PMTOP_TERM_WIDGETS_PROCESSES_SHARE_TABLE_H
#define PMTOP_TERM_WIDGETS_PROCESSES_SHARE_TABLE_H

#include "term/widgets/processes/shares.h"

/* A zeroed one shows the first watches. A width of 0 leaves that column out. */
struct share_table {
    const struct shares *shares;
    int id_width, user_width, cpu_width, cgroup_width;
    int first_watch, watch_count; /* those on screen, by their position in the shares' panes */
};

/* Shares out `width` columns, and scrolls so that the sorted column shows. */
void share_table_fit(struct share_table *table, const struct shares *shares, int width,
                     bool has_cpu_time);

/* Takes its lines off the top of `area`. Each heading is a hotspot with the item -1 less its
 * column. */
void share_table_draw_headings(const struct share_table *table, struct app *app, struct rect *area);

void share_table_draw_row(const struct share_table *table, struct app *app, struct rect line,
                          const struct share_row *row);

/* Writes into a box's edge what a row that is `width` wide has no room for. */
void share_table_draw_rest(const struct share_table *table, struct app *app, struct rect *edge,
                           const struct share_row *row, int width);

/* Writes into a box's edge which of the watches are on screen, unless all are. */
void share_table_draw_position(const struct share_table *table, struct app *app, struct rect edge);

#endif
