#include "term/profile/call_tree.h"

#include "term/widgets/graph.h"

/* Until the user folds or unfolds it, a branch is open from the first share on, and shows its
 * callees from the second. */
static const double open_share = 0.05, shown_share = 0.005;

struct call_row {
    uint32_t stack;
    int depth;
    bool is_open, has_more; /* some callee is not shown */
};

enum mark {
    ABOVE_CURSOR = 1,
    ABOVE_MATCH = 2,
    IN_MATCH = 4, /* it matches, or a caller does */
};

static uint8_t *mark_stacks(const struct scene *scene)
{
    const uint32_t count = (uint32_t)scene->summary.profile->stacks.count;
    uint8_t *marks = mem_array(count, 1);
    for (uint32_t i = 0; i < count; i++) {
        const struct stack *stack = scene_stack(scene, i);
        const bool matches = scene_matches(scene, stack->function);
        if (matches || (stack->caller != PROFILE_NONE && marks[stack->caller] & IN_MATCH))
            marks[i] |= IN_MATCH;
        const uint8_t above = (i == scene->stack ? ABOVE_CURSOR : 0) |
                              (matches && scene->filter[0] ? ABOVE_MATCH : 0);
        for (uint32_t at = stack->caller; at != PROFILE_NONE && above & ~marks[at];
             at = scene_stack(scene, at)->caller)
            marks[at] |= above;
    }
    return marks;
}

/* Returns whether any was left out. */
static bool add_rows(struct call_tree *tree, const struct scene *scene, const uint8_t marks[],
                     uint32_t first, int depth, double least_share)
{
    const struct branch *branches = scene->summary.branches;
    bool left_out = false;
    for (uint32_t stack = first; stack != PROFILE_NONE; stack = branches[stack].next) {
        const double share = summary_share(&scene->summary, branches[stack].total);
        const bool is_wanted = marks[stack] & ABOVE_CURSOR || stack == scene->stack;
        if (!(marks[stack] & (ABOVE_MATCH | IN_MATCH)) || (share < least_share && !is_wanted)) {
            left_out = true;
            continue;
        }
        size_t open = marks[stack] & ABOVE_MATCH || share >= open_share;
        const bool is_users = index_find(&tree->folds, stack, &open);
        const bool shows_all = (is_users && open) || marks[stack] & ABOVE_MATCH;
        open |= marks[stack] & ABOVE_CURSOR;
        const size_t row = tree->rows.count;
        if (stack == scene->stack)
            tree->list.cursor = (int)row;
        vec_push(&tree->rows, (struct call_row){stack, depth, open != 0, true});
        if (open && !add_rows(tree, scene, marks, branches[stack].first_callee, depth + 1,
                              shows_all ? 0 : shown_share))
            tree->rows.items[row].has_more = false;
    }
    return left_out;
}

void call_tree_build(struct call_tree *tree, struct scene *scene)
{
    uint8_t *marks = mark_stacks(scene);
    tree->rows.count = 0;
    tree->list.cursor = 0;
    add_rows(tree, scene, marks, scene->summary.first_root, 0, 0);
    free(marks);
    if (tree->rows.count && tree->rows.items[tree->list.cursor].stack != scene->stack)
        scene_choose_stack(scene, tree->rows.items[0].stack);
}

/* Deep rows would leave no room for their names, so the tree slides left with the cursor. */
static int hidden_depth(const struct call_tree *tree, int room)
{
    return tree->rows.count ? max_int(tree->rows.items[tree->list.cursor].depth - room / 4, 0) : 0;
}

void call_tree_draw(struct call_tree *tree, const struct scene *scene, struct canvas *canvas,
                    struct rect box)
{
    struct rect inside = rect_inset(box, 1, 1), heading = rect_take_top(&inside, 1);
    const int bar = inside.width < 70 ? 0 : clamp_int(inside.width / 10, 6, 16);
    rect_take_left(&heading, 1);
    canvas_text_right(canvas, rect_take_left(&heading, SHARE_WIDTH), "self", ROLE_MUTED);
    canvas_text_right(canvas, rect_take_left(&heading, SHARE_WIDTH), "total", ROLE_MUTED);
    scene_take_bar(&heading, bar);
    scene_draw_function(canvas, heading, 0, NULL);

    struct list *list = &tree->list;
    const int end = list_open(canvas, list, (int)tree->rows.count,
                              (struct rect){box.x, inside.y, box.width, inside.height});
    const int hidden = hidden_depth(tree, heading.width);
    for (int i = list->top; i < end; i++) {
        const struct call_row *row = &tree->rows.items[i];
        const struct stack *stack = scene_stack(scene, row->stack);
        const struct branch *branch = &scene->summary.branches[row->stack];
        const struct function *function = scene_function(scene, stack->function);
        const double total = summary_share(&scene->summary, branch->total);
        const struct rect whole = rect_take_top(&inside, 1);
        struct rect line = whole;
        rect_take_left(&line, 1);
        scene_draw_share(canvas, &line, summary_share(&scene->summary, stack->self.weight),
                         ROLE_MUTED);
        scene_draw_share(canvas, &line, total, BOLD);
        graph_draw_bar(canvas, scene_take_bar(&line, bar), total, scene_bar_style(function));
        const int indent = clamp_int(row->depth - hidden, 0, line.width / 2);
        scene_draw_function(canvas, line, indent + 2, function);
        rect_take_left(&line, indent);
        if (branch->first_callee != PROFILE_NONE)
            canvas_text(canvas, line,
                        row->is_open ? canvas->glyphs->unfolded : canvas->glyphs->folded,
                        row->has_more ? ROLE_ACCENT : ROLE_BORDER);
        list_finish_row(canvas, list, whole, i);
    }
}

void call_tree_click(struct call_tree *tree, struct scene *scene, int item)
{
    if ((size_t)item >= tree->rows.count)
        return;
    tree->list.cursor = item;
    scene_choose_stack(scene, tree->rows.items[item].stack);
}

static void fold(struct call_tree *tree, struct scene *scene, enum action action)
{
    const struct call_row *row = &tree->rows.items[tree->list.cursor];
    const uint32_t caller = scene_stack(scene, row->stack)->caller;
    const bool has_callees = scene->summary.branches[row->stack].first_callee != PROFILE_NONE;
    scene_choose_stack(scene, row->stack);
    if (action == DO_LEFT && !(row->is_open && has_callees) && caller != PROFILE_NONE)
        scene_choose_stack(scene, caller);
    else
        index_add(&tree->folds, row->stack,
                  action == DO_TOGGLE ? !row->is_open : action == DO_RIGHT);
    call_tree_build(tree, scene);
}

bool call_tree_act(struct call_tree *tree, struct scene *scene, enum action action)
{
    if (tree->rows.count && (action == DO_LEFT || action == DO_RIGHT || action == DO_TOGGLE)) {
        fold(tree, scene, action);
        return true;
    }
    if (!list_move(&tree->list, action))
        return false;
    call_tree_click(tree, scene, tree->list.cursor);
    return true;
}

void call_tree_free(struct call_tree *tree)
{
    vec_free(&tree->rows);
    index_free(&tree->folds);
}
