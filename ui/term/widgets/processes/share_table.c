#include "term/widgets/processes/share_table.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "proc/cgroup_label.h"
#include "term/widgets/table.h"

/* Each width includes the blank before the column. */
enum {
    ID_WIDTH = 8,
    NARROW_USER_WIDTH = 10,
    WIDE_USER_WIDTH = 17,
    CPU_WIDTH = 8,
    WATCH_WIDTH = FIGURE_WIDTH + 1,
    CGROUP_WIDTH = 24,
    NAME_GAP = 2,
    LEAST_NAME_WIDTH = 8,

    /* How wide the table must be to have these. */
    ROOM_FOR_USER = 60,
    ROOM_FOR_CGROUP = 115,
    ROOM_FOR_WIDE_USER = 170,
};

static int fixed_width(const struct share_table *table)
{
    return table->id_width + table->user_width + table->cpu_width + table->cgroup_width;
}

static int user_width(const struct shares *shares, int width)
{
    if (width < ROOM_FOR_WIDE_USER)
        return NARROW_USER_WIDTH;
    int widest = NARROW_USER_WIDTH;
    vec_each(row, &shares->rows)
        widest = max_int(widest, columns_of(row->user) + 1);
    return min_int(widest, WIDE_USER_WIDTH);
}

/* The name keeps a third of the width. Where no watch fits beside that, the sorted one takes the
 * place of CPU time, and then of the id. */
void share_table_fit(struct share_table *table, const struct shares *shares, int width,
                     bool has_cpu_time)
{
    const int count = (int)shares->panes.count, chosen = shares->sorted_by - COLUMN_FIRST_WATCH;
    const bool has_cgroups = shares->has_cgroups && shares->by != TASKS_BY_CGROUP;
    table->shares = shares;
    table->id_width = ID_WIDTH;
    table->user_width =
        width >= ROOM_FOR_USER || shares->sorted_by == COLUMN_USER ? user_width(shares, width) : 0;
    table->cpu_width = has_cpu_time ? CPU_WIDTH : 0;
    table->cgroup_width = has_cgroups && width >= ROOM_FOR_CGROUP ? CGROUP_WIDTH : 0;
    const int name_width = max_int(width / 3, COMM_SIZE + NAME_GAP);
    table->watch_count =
        clamp_int((width - fixed_width(table) - name_width) / WATCH_WIDTH, 0, count);
    if (chosen >= 0 && chosen < count) {
        table->cpu_width = table->watch_count ? table->cpu_width : 0;
        table->watch_count = max_int(table->watch_count, 1);
        table->first_watch = clamp_int(table->first_watch, chosen - table->watch_count + 1, chosen);
    }
    table->first_watch = clamp_int(table->first_watch, 0, count - table->watch_count);
    if (width - fixed_width(table) - table->watch_count * WATCH_WIDTH < LEAST_NAME_WIDTH + NAME_GAP)
        table->id_width = 1; /* for the cursor */
}

static struct rect take_field(struct rect *line, int width)
{
    struct rect field = rect_take_left(line, width);
    rect_take_left(&field, 1);
    return field;
}

static void draw_heading(const struct share_table *table, struct app *app, struct rect field,
                         int column, const char *text)
{
    const struct glyphs *glyphs = app->canvas.glyphs;
    const bool is_sorted = column == table->shares->sorted_by;
    const bool is_number = column == COLUMN_ID || column == COLUMN_CPU;
    const char *mark = column == COLUMN_CPU ? glyphs->down_arrow : glyphs->up;
    const enum style style = is_sorted ? BOLD | UNDERLINED : ROLE_MUTED;
    const char *marked = TEXT_OF("%s %s", is_number ? mark : text, is_number ? text : mark);
    canvas_hot_item(&app->canvas, field, -1 - column);
    (is_number ? canvas_text_right : canvas_text)(&app->canvas, field, is_sorted ? marked : text,
                                                  style);
}

void share_table_draw_headings(const struct share_table *table, struct app *app, struct rect *area)
{
    static const char *const names[TASKS_BY_COUNT][2] = {
        [TASKS_BY_PROCESS] = {"pid", "command"},
        [TASKS_BY_NAME] = {"pid", "command"},
        [TASKS_BY_THREAD] = {"tid", "thread"},
        [TASKS_BY_CGROUP] = {"procs", "cgroup"},
    };
    const struct shares *shares = table->shares;
    const struct rect tall = rect_take_top(area, table->watch_count ? HEADING_LINES : 1);
    struct rect line = {tall.x, tall.y + tall.height - 1, tall.width, min_int(tall.height, 1)};
    draw_heading(table, app, take_field(&line, table->id_width), COLUMN_ID, names[shares->by][0]);
    draw_heading(table, app, take_field(&line, table->user_width), COLUMN_USER, "user");
    draw_heading(table, app, take_field(&line, table->cpu_width), COLUMN_CPU,
                 app->figures == AS_TOTAL ? "cpu s" : "cpu%");
    for (int i = table->first_watch; i < table->first_watch + table->watch_count; i++) {
        struct rect field = take_field(&line, WATCH_WIDTH);
        field.y = tall.y;
        field.height = tall.height;
        const int column = COLUMN_FIRST_WATCH + i;
        table_draw_heading(app, field, shares->panes.items[i],
                           column == table->shares->sorted_by ? app->canvas.glyphs->down_arrow
                                                              : NULL);
        canvas_hot_item(&app->canvas, field, -1 - column);
    }
    rect_take_left(&line, NAME_GAP);
    canvas_text(&app->canvas, rect_take_left(&line, table->cgroup_width), "cgroup", ROLE_MUTED);
    draw_heading(table, app, line, shares_name_column(shares), names[shares->by][1]);
}

/* Whole columns are partial at once. Their marks and the note under the table say so. */
static enum style value_style(struct value value, enum style flags)
{
    if (state_has_value(value.state) && value.number == 0)
        return ROLE_MUTED | flags;
    return (value.state == STATE_PARTIAL ? ROLE_PLAIN : figure_style(value)) | flags;
}

/* As in top, 100% is one CPU. */
static void draw_cpu_time(struct app *app, struct rect field, struct value value, enum style flags)
{
    const struct watch *watch = results_cpu_time(app->results);
    const double seconds = watch ? units_number(watch, value, app->figures) : NAN;
    const double number = app->figures == AS_TOTAL ? seconds : 100 * seconds;
    const int decimals = app->figures == AS_TOTAL ? 2 : 1;
    const char *text = isnan(number)
                           ? "-"
                           : TEXT_OF("%s%.*f", figure_mark(app->canvas.glyphs, watch, value.state),
                                     number < 1000 ? decimals : 0, number);
    canvas_text_right(&app->canvas, field, text, value_style(value, flags));
}

static void draw_watch(struct app *app, struct rect field, const struct watch *watch,
                       struct value value, enum style flags)
{
    char text[FIGURE_SIZE];
    if (evaluator_unattributed_reason(results_shown_tasks(app->results), watch))
        canvas_text_right(&app->canvas, field, watch_is_uncore(watch) ? "no owner" : "left out",
                          ROLE_MUTED | flags);
    else
        canvas_text_right(&app->canvas, field,
                          figure_short(text, app->canvas.glyphs, watch, value, app->figures),
                          value_style(value, flags));
}

/* "/usr/bin/python3 app.py" reads "python3 app.py". */
static const char *without_folder(const char *command)
{
    const char *slash =
        strchr("/.", command[0]) ? memrchr(command, '/', strcspn(command, " ")) : NULL;
    return slash ? slash + 1 : command;
}

/* The last column: a name that stands out, and what tells it from its namesakes. */
struct caption {
    char name[CGROUP_LABEL_SIZE];
    char gap[FIGURE_SIZE];
    const char *rest;
};

static void write_caption(struct caption *caption, const struct shares *shares,
                          const struct app *app, const struct share_row *row)
{
    const char *command = shares_command(app, row);
    *caption = (struct caption){.gap = "  ", .rest = command ? without_folder(command) : ""};
    text_copy(caption->name, sizeof(caption->name), row->name[0] ? row->name : "(unknown)");
    if (row->kind != TASK_THREAD)
        return;
    if (shares->by == TASKS_BY_CGROUP) {
        const char *path = shares_cgroup(shares, row);
        if (strlen(path) > 1 && !text_equal(cgroup_label(caption->name, path), path + 1))
            caption->rest = path;
        else if (path[0])
            text_copy(caption->name, sizeof(caption->name), path);
    } else if (row->id != row->pid) {
        snprintf(caption->gap, sizeof(caption->gap), "  in %d ", (int)row->pid);
        caption->rest = command ? caption->rest : row->process_name;
    } else if (row->name[0] && text_starts_with(caption->rest, row->name)) {
        /* The kernel keeps only the start of a long name. */
        const size_t length = strlen(row->name);
        const size_t whole = length + strcspn(caption->rest + length, " ");
        text_copy(caption->name, whole < sizeof(caption->name) ? whole + 1 : sizeof(caption->name),
                  caption->rest);
        caption->rest += strlen(caption->name);
        caption->gap[0] = '\0';
    }
}

static void draw_caption(const struct share_table *table, struct app *app, struct rect field,
                         const struct share_row *row)
{
    struct caption caption;
    write_caption(&caption, table->shares, app, row);
    canvas_write(&app->canvas, &field, caption.name,
                 row->kind == TASK_THREAD ? ROLE_PLAIN : ROLE_MUTED);
    if (!caption.rest[0])
        return;
    canvas_write(&app->canvas, &field, caption.gap, ROLE_MUTED);
    canvas_write(&app->canvas, &field, caption.rest, ROLE_MUTED);
}

void share_table_draw_row(const struct share_table *table, struct app *app, struct rect line,
                          const struct share_row *row)
{
    const struct shares *shares = table->shares;
    struct canvas *canvas = &app->canvas;
    const bool is_total = row == &shares->total;
    const enum style flags = is_total ? BOLD : 0;
    char text[CGROUP_LABEL_SIZE] = "";
    if (row->id)
        snprintf(text, sizeof(text), "%d", (int)row->id);
    else if (row->kind == TASK_THREAD && !is_total)
        snprintf(text, sizeof(text), "%s%zu", canvas->glyphs->times, row->process_count);
    canvas_text_right(canvas, take_field(&line, table->id_width), text,
                      row->id ? ROLE_MUTED : ROLE_ACCENT);
    canvas_text(canvas, take_field(&line, table->user_width), row->user, ROLE_PLAIN);
    draw_cpu_time(app, take_field(&line, table->cpu_width), shares_value(shares, row, COLUMN_CPU),
                  flags);
    for (int i = table->first_watch; i < table->first_watch + table->watch_count; i++)
        draw_watch(app, take_field(&line, WATCH_WIDTH), pane_watch(app, shares->panes.items[i]),
                   shares_value(shares, row, COLUMN_FIRST_WATCH + i), flags);
    rect_take_left(&line, NAME_GAP);
    struct rect cgroup = rect_take_left(&line, table->cgroup_width);
    rect_take_right(&cgroup, NAME_GAP);
    canvas_text(canvas, cgroup, cgroup_label(text, shares_cgroup(shares, row)), ROLE_ACCENT);
    if (is_total)
        canvas_text(canvas, line, "total", BOLD);
    else
        draw_caption(table, app, line, row);
}

void share_table_draw_rest(const struct share_table *table, struct app *app, struct rect *edge,
                           const struct share_row *row, int width)
{
    char label[CGROUP_LABEL_SIZE];
    if (!table->cgroup_width && table->shares->by != TASKS_BY_CGROUP)
        canvas_title(&app->canvas, edge, cgroup_label(label, shares_cgroup(table->shares, row)),
                     ROLE_ACCENT);
    struct caption caption;
    write_caption(&caption, table->shares, app, row);
    const int room = width - fixed_width(table) - table->watch_count * WATCH_WIDTH - NAME_GAP;
    const char *command = shares_command(app, row);
    if (caption.rest[0] &&
        columns_of(caption.name) + columns_of(caption.gap) + columns_of(caption.rest) > room)
        canvas_title(&app->canvas, edge, command ? without_folder(command) : caption.rest,
                     ROLE_MUTED);
}

void share_table_draw_position(const struct share_table *table, struct app *app, struct rect edge)
{
    const int count = (int)table->shares->panes.count, first = table->first_watch + 1;
    char text[FIGURE_SIZE] = "> for events";
    if (table->watch_count == 1)
        snprintf(text, sizeof(text), "event %d of %d", first, count);
    else if (table->watch_count)
        snprintf(text, sizeof(text), "events %d-%d of %d", first, first + table->watch_count - 1,
                 count);
    if (table->watch_count < count && columns_of(text) + 2 <= edge.width)
        canvas_title_right(&app->canvas, &edge, text, ROLE_MUTED);
}
