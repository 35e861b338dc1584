/* At any size, panes and heat cells neither overlap nor leave their area. */
#include "support/counting.h"
#include "term/app/layout.h"

enum {
    MOST_COLUMNS = 300,
    MOST_LINES = 100,
    MOST_CPUS = 1024,
    MOST_PANES = 64,
    WISHES_PER_SIZE = 64
};

static bool lies_in(struct rect part, struct rect whole)
{
    return part.x >= whole.x && part.y >= whole.y && part.x + part.width <= whole.x + whole.width &&
           part.y + part.height <= whole.y + whole.height;
}

/* Each pane on show starts where the last one ended, or starts the next line, and together they
 * fill the area: so none can overlap another. */
static bool panes_tile(const struct layout *layout, int chosen)
{
    const struct rect area = layout->area;
    const int first_line = layout_scroll(layout, chosen % 3, chosen);
    struct rect last = {area.x + area.width, area.y, 0, 0};
    for (int pane = 0; pane < layout->panes; pane++) {
        const struct rect box = layout_pane(layout, first_line, pane);
        if (box.width <= 0 || box.height <= 0) {
            if (pane == chosen)
                return false;
            continue;
        }
        const bool follows =
            last.x + last.width == area.x + area.width
                ? box.x == area.x && box.y == last.y + last.height
                : box.x == last.x + last.width && box.y == last.y && box.height == last.height;
        if (!follows || !lies_in(box, area))
            return false;
        last = box;
    }
    return last.x + last.width == area.x + area.width &&
           last.y + last.height == area.y + area.height;
}

/* Every size meets every number of panes. The CPUs go round with a step that is prime to both, so
 * that every number of them meets every number of panes too, at many sizes. */
static void panes_tile_the_area(void **state)
{
    int turn = 0;
    for (int size = 0; size < MOST_COLUMNS * MOST_LINES; size++) {
        const struct rect area = {1, 2, 1 + size % MOST_COLUMNS, 1 + size / MOST_COLUMNS};
        for (int panes = 1; panes <= MOST_PANES; panes++, turn++) {
            const int wide = (size * 389 + panes * 17) % MOST_CPUS;
            const int cpus = 1 + (turn % 3 ? wide : wide % 16);
            const struct layout_request request = {area, panes, cpus, min_int(cpus, turn % 5),
                                                   turn % 7 == 0};
            const struct layout layout = layout_plan(&request);
            if (!panes_tile(&layout, size % panes))
                fail_msg("%dx%d, %d panes, %d CPUs", area.width, area.height, panes, cpus);
        }
    }
}

static bool cells_fit(int sections, int section_rows, int width, int height)
{
    const struct heat_grid grid = layout_heat(sections, section_rows, width, height);
    if (grid.per_line < 1 || grid.cell_width < 1 || grid.cell_height < 1 || grid.fold < 1)
        return false;
    const int runs = grid.by_section ? sections : 1;
    const int cells = divide_up(section_rows * sections / runs, grid.fold);
    return grid.per_line * grid.cell_width <= width &&
           runs * divide_up(cells, grid.per_line) * grid.cell_height <= height;
}

static void every_cpu_has_a_cell_inside_the_map(void **state)
{
    for (int size = 0; size < MOST_COLUMNS * MOST_LINES; size++) {
        const int width = 1 + size % MOST_COLUMNS, height = 1 + size / MOST_COLUMNS;
        for (int turn = 0; turn < WISHES_PER_SIZE; turn++) {
            const int cpus = 1 + turn * (MOST_CPUS / WISHES_PER_SIZE) + size % 17 % 16;
            const int sections = min_int(cpus, 1 + (size / 7 + turn) % 8);
            if (!cells_fit(sections, divide_up(cpus, sections), width, height))
                fail_msg("%dx%d, %d CPUs in %d sections", width, height, cpus, sections);
        }
    }
}

static void rows_become_a_map_when_they_stop_fitting(void **state)
{
    struct layout_request request = {.area = {0, 0, 80, 21}, .panes = 1, .rows = 19, .sections = 1};
    assert_false(layout_plan(&request).heat);
    request.rows++;
    assert_true(layout_plan(&request).heat);
    assert_int_equal(layout_heat(2, 128, 80 - 4 - HEAT_LABEL_WIDTH, 4).fold, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(panes_tile_the_area),
        cmocka_unit_test(every_cpu_has_a_cell_inside_the_map),
        cmocka_unit_test(rows_become_a_map_when_they_stop_fitting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
