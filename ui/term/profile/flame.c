#include "term/profile/flame.h"

#include <math.h>

#include "term/widgets/list.h"

struct flame_frame {
    uint32_t stack;
    int depth, x, width;
};

static int depth_of(const struct scene *scene, uint32_t stack)
{
    int depth = -1;
    for (; stack != PROFILE_NONE; stack = scene_stack(scene, stack)->caller)
        depth++;
    return depth;
}

/* Edges are rounded, and not widths, so that callees never reach past their caller. */
static void lay_out(struct flame *flame, const struct scene *scene, uint32_t first, int depth,
                    double x, double columns_per_weight)
{
    const struct branch *branches = scene->summary.branches;
    for (uint32_t stack = first; stack != PROFILE_NONE; stack = branches[stack].next) {
        const double width = (double)branches[stack].total * columns_per_weight;
        const int left = (int)lround(x), right = (int)lround(x + width);
        if (width < 0.5)
            return;
        if (right > left) {
            vec_push(&flame->frames, (struct flame_frame){stack, depth, left, right - left});
            lay_out(flame, scene, branches[stack].first_callee, depth + 1, x, columns_per_weight);
        }
        x += width;
    }
}

static void lay_out_all(struct flame *flame, const struct scene *scene, int width)
{
    const struct summary *summary = &scene->summary;
    flame->frames.count = 0;
    if (!flame->is_zoomed) {
        lay_out(flame, scene, summary->first_root, 0, 0, width / (double)summary->total.weight);
        return;
    }
    const int top = depth_of(scene, flame->zoom);
    int depth = top;
    for (uint32_t at = flame->zoom; at != PROFILE_NONE; at = scene_stack(scene, at)->caller)
        vec_push(&flame->frames, (struct flame_frame){at, depth--, 0, width});
    lay_out(flame, scene, summary->branches[flame->zoom].first_callee, top + 1, 0,
            width / (double)summary->branches[flame->zoom].total);
}

static const struct flame_frame *frame_of(const struct flame *flame, uint32_t stack)
{
    return vec_find(frame, &flame->frames, frame->stack == stack);
}

static const struct flame_frame *settle_cursor(const struct flame *flame, struct scene *scene)
{
    uint32_t stack = scene->stack;
    while (stack != PROFILE_NONE && !frame_of(flame, stack))
        stack = scene_stack(scene, stack)->caller;
    const struct flame_frame *frame =
        stack == PROFILE_NONE ? flame->frames.items : frame_of(flame, stack);
    scene->stack = frame->stack;
    scene->function = scene_stack(scene, frame->stack)->function;
    return frame;
}

/* A function keeps its shade wherever it stands. */
static enum style colour_of(const struct scene *scene, uint32_t number)
{
    const struct function *function = scene_function(scene, number);
    unsigned hash = 0;
    for (const char *letter = function->name; *letter; letter++)
        hash = hash * 31 + (unsigned char)*letter;
    if (!scene_matches(scene, number) || function->kind > FUNCTION_KERNEL)
        return ROLE_FLAME_PLAIN;
    if (function->kind == FUNCTION_USER)
        return ROLE_FLAME_USER + hash % FLAME_USER_SHADES;
    return (function->kind == FUNCTION_LIBC ? ROLE_FLAME_LIBC : ROLE_FLAME_KERNEL) + hash % 2;
}

static void draw_frame(const struct scene *scene, struct canvas *canvas, struct rect field,
                       uint32_t stack)
{
    const uint32_t function = scene_stack(scene, stack)->function;
    const bool is_chosen = stack == scene->stack;
    const enum style style = is_chosen ? ROLE_CURSOR | BOLD : colour_of(scene, function);
    canvas_fill(canvas, field, ' ', style);
    canvas_write(canvas, &field, is_chosen ? canvas->glyphs->pointer : canvas->glyphs->frame_edge,
                 style);
    char room[DEMANGLED_SIZE];
    if (field.width >= 3)
        canvas_write(canvas, &field,
                     scene_short_name(room, scene_function(scene, function), field.width), style);
    if (field.width >= 9)
        canvas_printf(canvas, &field, style & ROLE_MASK, "  %.1f%%",
                      100 * summary_share(&scene->summary, scene->summary.branches[stack].total));
}

static void draw_legend(struct canvas *canvas, struct rect box)
{
    if (box.width < 76)
        return;
    struct rect edge = canvas_bottom_edge(box);
    canvas_title(canvas, &edge, "program", ROLE_FLAME_USER);
    canvas_title(canvas, &edge, "C library", ROLE_FLAME_LIBC);
    canvas_title(canvas, &edge, "kernel", ROLE_FLAME_KERNEL);
}

void flame_draw(struct flame *flame, struct scene *scene, struct canvas *canvas, struct rect box)
{
    const struct rect inside = rect_inset(box, 1, 1);
    lay_out_all(flame, scene, inside.width);
    if (!flame->frames.count || !inside.height)
        return;
    const int cursor = settle_cursor(flame, scene)->depth, margin = inside.height / 3;
    int deepest = 0;
    vec_each(frame, &flame->frames)
        deepest = max_int(deepest, frame->depth);
    flame->lowest = clamp_int(flame->lowest, cursor + margin + 1 - inside.height, cursor - margin);
    flame->lowest = clamp_int(flame->lowest, 0, deepest + 1 - inside.height);
    for (size_t i = 0; i < flame->frames.count; i++) {
        const struct flame_frame *frame = &flame->frames.items[i];
        const int line = frame->depth - flame->lowest;
        if (line < 0 || line >= inside.height)
            continue;
        const struct rect field = {inside.x + frame->x, inside.y + inside.height - 1 - line,
                                   frame->width, 1};
        draw_frame(scene, canvas, field, frame->stack);
        canvas_hot_item(canvas, field, (int)i);
    }
    list_draw_scrollbar(canvas, rect_inset(box, 0, 1), deepest + 1 - inside.height - flame->lowest,
                        deepest + 1);
    draw_legend(canvas, box);
}

void flame_click(const struct flame *flame, struct scene *scene, int item)
{
    if ((size_t)item < flame->frames.count)
        scene_choose_stack(scene, flame->frames.items[item].stack);
}

/* Frames are listed from the left, and a frame's first callee is its largest. */
static const struct flame_frame *neighbour(const struct flame *flame, const struct scene *scene,
                                           const struct flame_frame *from, enum action action)
{
    const struct flame_frame *found = NULL;
    vec_each(frame, &flame->frames) {
        const bool is_level = frame->depth == from->depth;
        if ((action == DO_UP && scene_stack(scene, frame->stack)->caller == from->stack) ||
            (action == DO_DOWN && scene_stack(scene, from->stack)->caller == frame->stack) ||
            (action == DO_RIGHT && is_level && frame->x > from->x))
            return frame;
        if (action == DO_LEFT && is_level && frame->x < from->x)
            found = frame;
    }
    return found;
}

bool flame_act(struct flame *flame, struct scene *scene, enum action action)
{
    const struct flame_frame *frame = frame_of(flame, scene->stack);
    if (!frame)
        return false;
    if (action == DO_TOGGLE || (action == DO_BACK && flame->is_zoomed)) {
        flame->is_zoomed =
            action == DO_TOGGLE && !(flame->is_zoomed && flame->zoom == frame->stack);
        flame->zoom = frame->stack;
        scene->has_moved = true;
        return true;
    }
    const int step = list_step(action, 8);
    if (!step && action != DO_LEFT && action != DO_RIGHT)
        return false;
    const enum action direction = step < 0 ? DO_UP : step > 0 ? DO_DOWN : action;
    for (int left = max_int(abs(step), 1); left && frame; left--) {
        scene_choose_stack(scene, frame->stack);
        frame = neighbour(flame, scene, frame, direction);
    }
    if (frame)
        scene_choose_stack(scene, frame->stack);
    return true;
}
