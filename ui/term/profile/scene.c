#include "term/profile/scene.h"

#include <ctype.h>

bool scene_matches(const struct scene *scene, uint32_t function)
{
    const struct function *named = scene_function(scene, function);
    const char *filter = scene->filter;
    if (strpbrk(filter, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
        return strstr(named->name, filter) || strstr(named->module, filter);
    return strcasestr(named->name, filter) || strcasestr(named->module, filter);
}

void scene_choose_function(struct scene *scene, uint32_t function)
{
    scene->function = function;
    scene->stack = PROFILE_NONE;
    uint64_t largest = 0;
    for (uint32_t i = 0; i < scene->summary.profile->stacks.count; i++) {
        if (scene_stack(scene, i)->function == function &&
            scene->summary.branches[i].total > largest) {
            largest = scene->summary.branches[i].total;
            scene->stack = i;
        }
    }
}

void scene_choose_stack(struct scene *scene, uint32_t stack)
{
    scene->stack = stack;
    scene->function = scene_stack(scene, stack)->function;
    scene->has_moved = true;
}

/* Not the sign of an operator, nor that of Rust's <Type as Trait>::method. */
static bool opens_arguments(const char *name, const char *sign)
{
    const size_t word = strlen("operator"), before = (size_t)(sign - name);
    return before && (isalnum((unsigned char)sign[-1]) || sign[-1] == '_' || sign[-1] == ':') &&
           (before < word || memcmp(sign - word, "operator", word) != 0);
}

const char *scene_short_name(char out[static DEMANGLED_SIZE], const struct function *function,
                             int width)
{
    const char *name = function->name;
    if (columns_of(name) <= width || strlen(name) >= DEMANGLED_SIZE)
        return name;
    size_t length = 0, depth = 0;
    for (const char *at = name; *at; at++) {
        if (depth && *at == '>' && at[-1] != '-')
            depth--;
        if (!depth)
            out[length++] = *at;
        if (*at == '<' && (depth || opens_arguments(name, at)))
            depth++;
    }
    out[length] = '\0';
    return depth ? name : out;
}

static enum style name_style(const struct function *function)
{
    if (function->kind == FUNCTION_PROCESS)
        return BOLD;
    return function->kind >= FUNCTION_CUT ? ROLE_MUTED : ROLE_PLAIN;
}

enum style scene_bar_style(const struct function *function)
{
    switch (function->kind) {
    case FUNCTION_USER:
        return ROLE_SERIES + 3;
    case FUNCTION_LIBC:
        return ROLE_SERIES + 4;
    case FUNCTION_KERNEL:
        return ROLE_SERIES + 2;
    default:
        return ROLE_MUTED;
    }
}

void scene_draw_share(struct canvas *canvas, struct rect *line, double share, enum style style)
{
    const char *text = TEXT_OF("%.1f%%", 100 * share);
    const char *shown = share == 0 ? canvas->glyphs->dot : share < 0.0005 ? "<0.1%" : text;
    canvas_text_right(canvas, rect_take_left(line, SHARE_WIDTH), shown,
                      share == 0 ? ROLE_MUTED : style);
}

struct rect scene_take_bar(struct rect *line, int width)
{
    rect_take_left(line, width ? 2 : 1);
    const struct rect bar = rect_take_left(line, width);
    rect_take_left(line, 1);
    return bar;
}

void scene_draw_function(struct canvas *canvas, struct rect line, int indent,
                         const struct function *function)
{
    if (line.width >= 36) {
        canvas_text(canvas, rect_take_right(&line, clamp_int(line.width / 4, 12, 28)),
                    function ? function->module : "module", ROLE_MUTED);
        rect_take_right(&line, 2);
    }
    rect_take_left(&line, indent);
    char room[DEMANGLED_SIZE];
    canvas_text(canvas, line, function ? scene_short_name(room, function, line.width) : "function",
                function ? name_style(function) : ROLE_MUTED);
}
