#include "term/app/layout.h"

enum {
    NARROWEST_PANE = 38,
    BORDER_LINES = 2,
    BORDER_COLUMNS = 4,
    HEAT_EXTRA_LINES = 2, /* the total above the map, the worst below */
    BEST_ASPECT = 5,      /* columns for each line, at which a graph reads best */
    NAMED_CELL = 9,       /* wide enough for "cpu123 P" under it */
};

static int lines_of_map(int sections, int section_rows, int per_line)
{
    return sections * divide_up(section_rows, max_int(per_line, 1));
}

/* Whole eights, so that the eye can count along a line. */
static int cells_across(int width, int cell_width)
{
    const int cells = width / cell_width;
    return cells > 8 ? cells / 8 * 8 : max_int(cells, 1);
}

static int pane_height(const struct layout_request *request, int columns, bool heat)
{
    if (!heat)
        return request->rows + BORDER_LINES;
    const int width = request->area.width / columns - BORDER_COLUMNS - HEAT_LABEL_WIDTH;
    return BORDER_LINES + HEAT_EXTRA_LINES +
           lines_of_map(request->sections, divide_up(request->rows, request->sections),
                        cells_across(width, 1));
}

/* `lines` is 0 when not even one line of panes fits whole. */
static struct layout try_columns(const struct layout_request *request, int columns, bool heat)
{
    const int fitting = request->area.height / pane_height(request, columns, heat);
    return (struct layout){request->area, request->panes, columns,
                           min_int(fitting, divide_up(request->panes, columns)), heat};
}

static int panes_shown(const struct layout *layout)
{
    return min_int(layout->panes, layout->columns * layout->lines);
}

/* 1 for panes of the best shape, and more the further they are from it. */
static double distortion(const struct layout *layout)
{
    const double aspect = (double)layout->area.width * layout->lines /
                          ((double)layout->columns * layout->area.height * BEST_ASPECT);
    const double ragged = layout->panes % layout->columns ? 1.3 : 1;
    return ragged * (aspect > 1 ? aspect : 1 / aspect);
}

static struct layout best_of_style(const struct layout_request *request, bool heat)
{
    struct layout best = try_columns(request, 1, heat);
    const int most_columns = min_int(request->area.width / NARROWEST_PANE, request->panes);
    for (int columns = 2; columns <= most_columns; columns++) {
        const struct layout other = try_columns(request, columns, heat);
        const int gain = panes_shown(&other) - panes_shown(&best);
        if (gain > 0 || (!gain && other.lines && distortion(&other) < distortion(&best)))
            best = other;
    }
    return best;
}

struct layout layout_plan(const struct layout_request *request)
{
    const bool may_map = request->sections > 0;
    struct layout layout = best_of_style(request, may_map && request->heat);
    if (may_map && panes_shown(&layout) < request->panes) {
        const struct layout maps = best_of_style(request, true);
        if (panes_shown(&maps) > panes_shown(&layout) || !layout.lines)
            layout = maps;
    }
    layout.lines = max_int(layout.lines, 1);
    return layout;
}

int layout_scroll(const struct layout *layout, int first_line, int pane)
{
    const int line = pane / layout->columns;
    const int last_first = divide_up(layout->panes, layout->columns) - layout->lines;
    return clamp_int(clamp_int(first_line, line - layout->lines + 1, line), 0, last_first);
}

/* The edge between parts `index - 1` and `index` of `length` cut into `parts`. */
static int cut_at(int length, int parts, int index)
{
    return length * index / parts;
}

struct rect layout_pane(const struct layout *layout, int first_line, int pane)
{
    const struct rect area = layout->area;
    const int line = pane / layout->columns - first_line, column = pane % layout->columns;
    if (line < 0 || line >= layout->lines)
        return (struct rect){area.x, area.y, 0, 0};
    const int across = min_int(layout->columns, layout->panes - (pane - column));
    const int left = cut_at(area.width, across, column),
              top = cut_at(area.height, layout->lines, line);
    return (struct rect){area.x + left, area.y + top, cut_at(area.width, across, column + 1) - left,
                         cut_at(area.height, layout->lines, line + 1) - top};
}

/* The fewest cells a line that need no more lines, so that the last line is not a stub. */
static int balance(int cells, int per_line)
{
    const int even = divide_up(cells, divide_up(cells, per_line));
    return min_int(even > 8 ? divide_up(even, 8) * 8 : even, per_line);
}

struct heat_grid layout_heat(int sections, int section_rows, int width, int height)
{
    /* Named cells, then a grid with gaps, then as dense as can be. */
    static const struct {
        int width, height;
    } sizes[] = {{NAMED_CELL, 2}, {2, 1}, {1, 1}};

    height = max_int(height, 1);
    struct heat_grid grid = {.by_section = sections <= height};
    if (!grid.by_section) {
        section_rows *= sections;
        sections = 1;
    }
    for (int i = 0; i < (int)(sizeof(sizes) / sizeof(sizes[0])); i++) {
        grid.cell_width = sizes[i].width;
        grid.cell_height = sizes[i].height;
        grid.per_line = cells_across(width, grid.cell_width);
        if (grid.cell_width <= width &&
            lines_of_map(sections, section_rows, grid.per_line) * grid.cell_height <= height)
            break;
    }
    grid.fold = divide_up(section_rows, grid.per_line * (height / sections));
    grid.per_line = balance(divide_up(section_rows, grid.fold), grid.per_line);
    return grid;
}
