#include "term/profile/function_list.h"

#include <math.h>

#include "term/widgets/graph.h"

static int compare_totals(const void *left, const void *right)
{
    const struct function_sum *a = left, *b = right;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return (a->function < b->function) - (a->function > b->function);
}

void function_list_build(struct function_list *functions, struct scene *scene, bool must_be_listed)
{
    functions->rows.count = 0;
    vec_each(row, &scene->summary.rows) {
        if (scene_matches(scene, row->function))
            vec_push(&functions->rows, *row);
    }
    if (functions->by_total)
        vec_sort(&functions->rows, compare_totals);
    functions->list.cursor = 0;
    for (size_t i = 0; scene->has_moved && i < functions->rows.count; i++) {
        if (functions->rows.items[i].function == scene->function) {
            functions->list.cursor = (int)i;
            return;
        }
    }
    if (scene->has_moved && !must_be_listed)
        return;
    /* [idle] may well be the top row, and has nothing more to tell. */
    const struct function_sum *rows = functions->rows.items;
    for (size_t i = 0; i < functions->rows.count; i++) {
        if (scene_function(scene, rows[i].function)->kind != FUNCTION_GAP) {
            functions->list.cursor = (int)i;
            break;
        }
    }
    scene_choose_function(scene, functions->rows.count ? rows[functions->list.cursor].function
                                                       : PROFILE_NONE);
}

static int bar_width(int room)
{
    return room < 50 ? 0 : clamp_int(room / 7, 8, 20);
}

static void draw_headings(const struct function_list *functions, struct canvas *canvas,
                          struct rect line)
{
    const int bar = bar_width(line.width);
    rect_take_left(&line, 1);
    for (int total = 0; total <= 1; total++) {
        const bool sorts = total == functions->by_total;
        const char *text =
            TEXT_OF("%s%s", sorts ? canvas->glyphs->down_arrow : "", total ? "total" : "self");
        const struct rect field = rect_take_left(&line, SHARE_WIDTH);
        canvas_text_right(canvas, field, text, sorts ? ROLE_ACCENT | BOLD : ROLE_MUTED);
        canvas_hot_key(canvas, field, total ? K_RIGHT : K_LEFT);
    }
    scene_take_bar(&line, bar);
    scene_draw_function(canvas, line, 0, NULL);
}

void function_list_draw(struct function_list *functions, const struct scene *scene,
                        struct canvas *canvas, struct rect box)
{
    struct rect inside = rect_inset(box, 1, 1);
    draw_headings(functions, canvas, rect_take_top(&inside, 1));
    struct list *list = &functions->list;
    const int end = list_open(canvas, list, (int)functions->rows.count,
                              (struct rect){box.x, inside.y, box.width, inside.height});
    if (!functions->rows.count)
        return;
    /* The top row's bar is full, unless that would make little look like much. */
    const struct function_sum *top = functions->rows.items;
    const double full = fmax(
        summary_share(&scene->summary, functions->by_total ? top->total : top->self.weight), 0.1);
    for (int i = list->top; i < end; i++) {
        const struct function_sum *row = &functions->rows.items[i];
        const struct function *function = scene_function(scene, row->function);
        const double self = summary_share(&scene->summary, row->self.weight);
        const double total = summary_share(&scene->summary, row->total);
        const struct rect whole = rect_take_top(&inside, 1);
        struct rect line = whole;
        rect_take_left(&line, 1);
        scene_draw_share(canvas, &line, self, functions->by_total ? ROLE_MUTED : BOLD);
        scene_draw_share(canvas, &line, total, functions->by_total ? BOLD : ROLE_MUTED);
        graph_draw_bar(canvas, scene_take_bar(&line, bar_width(whole.width)),
                       (functions->by_total ? total : self) / full, scene_bar_style(function));
        scene_draw_function(canvas, line, 0, function);
        list_finish_row(canvas, list, whole, i);
    }
}

void function_list_click(struct function_list *functions, struct scene *scene, int item)
{
    if ((size_t)item >= functions->rows.count)
        return;
    functions->list.cursor = item;
    scene_choose_function(scene, functions->rows.items[item].function);
    scene->has_moved = true;
}

bool function_list_act(struct function_list *functions, struct scene *scene, enum action action)
{
    if (action == DO_LEFT || action == DO_RIGHT) {
        functions->by_total = action == DO_RIGHT;
        scene->has_moved = false;
        function_list_build(functions, scene, true);
        return true;
    }
    if (!list_move(&functions->list, action))
        return false;
    function_list_click(functions, scene, functions->list.cursor);
    return true;
}
