#include "term/profile/inspector.h"

#include <stdio.h>

#include "base/files/file.h"
#include "base/number.h"
#include "term/widgets/document.h"
#include "term/widgets/graph.h"

enum {
    LABEL_WIDTH = 13,
    PLACE_SIZE = 160,
};

static const char *const labels[] = {
    [DETAIL_LINE] = "lines", [DETAIL_CALLER] = "called from", [DETAIL_CALLEE] = "calls"};

void inspector_build(struct inspector *inspector, const struct scene *scene)
{
    const struct summary *summary = &scene->summary;
    inspector->sum = (struct function_sum){.function = scene->function};
    vec_each(row, &summary->rows) {
        if (row->function == scene->function)
            inspector->sum = *row;
    }
    /* A process and [cut] have no row. */
    const bool has_row = inspector->sum.total > 0;
    for (uint32_t i = 0; !has_row && i < summary->profile->stacks.count; i++) {
        if (scene_stack(scene, i)->function == scene->function)
            inspector->sum.total += summary->branches[i].total;
    }
    summary_lines(summary, scene->function, &inspector->portions[DETAIL_LINE]);
    summary_callers(summary, scene->function, &inspector->portions[DETAIL_CALLER]);
    summary_callees(summary, scene->function, &inspector->portions[DETAIL_CALLEE]);
}

void inspector_free(struct inspector *inspector)
{
    for (size_t kind = 0; kind < DETAIL_KIND_COUNT; kind++)
        vec_free(&inspector->portions[kind]);
}

static double share_of(const struct inspector *inspector, enum detail_kind kind,
                       const struct portion *portion)
{
    const uint64_t whole = kind == DETAIL_LINE ? inspector->sum.self.weight : inspector->sum.total;
    return whole ? (double)portion->weight / (double)whole : 0;
}

/* Returns the inside. */
static struct rect draw_box(const struct inspector *inspector, const struct scene *scene,
                            struct canvas *canvas, struct rect box, enum style border)
{
    const struct rect inside = canvas_box(canvas, box, border);
    const struct summary *summary = &scene->summary;
    const struct amount *self = &inspector->sum.self;
    struct rect edge = canvas_top_edge(box);
    char margin[32] = "";
    double error = 0;
    if (summary_error(summary, self, &error) && error > 0)
        snprintf(margin, sizeof(margin), " %s%.1f%%", canvas->glyphs->plus_minus, 100 * error);
    const char *text =
        TEXT_OF("%s %.1f%%%s", self->weight ? "self" : "total",
                100 * summary_share(summary, self->weight ? self->weight : inspector->sum.total),
                self->weight ? margin : "");
    canvas_title_right(canvas, &edge, text, ROLE_ACCENT);
    const struct function *function = scene_function(scene, scene->function);
    char room[DEMANGLED_SIZE];
    canvas_title(canvas, &edge, scene_short_name(room, function, edge.width - 3), BOLD);
    canvas_title(canvas, &edge, function->module, ROLE_MUTED);
    AUTO_FREE(strbuf) samples = {0};
    number_add_grouped(&samples, (double)self->samples, 0);
    strbuf_addf(&samples, " %s%s", summary->profile->off_cpu ? "wait" : "sample",
                self->samples == 1 ? "" : "s");
    if (self->samples)
        canvas_footnote(canvas, box, samples.text);
    return inside;
}

static const char *place_of(char out[static PLACE_SIZE], const struct spot *spot)
{
    snprintf(out, PLACE_SIZE, "%.140s:%u", file_base_name(spot->file), spot->line);
    return out;
}

static int widest_place(const struct inspector *inspector, const struct scene *scene, size_t count)
{
    const struct portions *lines = &inspector->portions[DETAIL_LINE];
    char place[PLACE_SIZE];
    int widest = 0;
    for (size_t i = 0; i < count && i < lines->count; i++)
        widest = max_int(widest,
                         columns_of(place_of(
                             place, &scene->summary.profile->spots.items[lines->items[i].item])));
    return widest;
}

static void draw_brief_calls(const struct inspector *inspector, const struct scene *scene,
                             struct canvas *canvas, struct rect *area, enum detail_kind kind)
{
    if (!inspector->portions[kind].count || !area->height)
        return;
    struct rect line = rect_take_top(area, 1);
    canvas_text(canvas, rect_take_left(&line, LABEL_WIDTH), labels[kind], ROLE_MUTED);
    vec_each(portion, &inspector->portions[kind]) {
        char room[DEMANGLED_SIZE];
        const char *name =
            scene_short_name(room, scene_function(scene, portion->item), line.width - 5);
        const double share = share_of(inspector, kind, portion);
        if (portion != inspector->portions[kind].items &&
            (columns_of(name) + 5 > line.width || share < 0.005))
            break;
        canvas_text(canvas, rect_take_left(&line, min_int(columns_of(name), line.width - 5)), name,
                    ROLE_PLAIN);
        canvas_printf(canvas, &line, ROLE_ACCENT, " %.0f%%", 100 * share);
        rect_take_left(&line, 3);
    }
}

void inspector_draw_brief(const struct inspector *inspector, const struct scene *scene,
                          struct canvas *canvas, struct rect box)
{
    struct rect inside = draw_box(inspector, scene, canvas, box, ROLE_BORDER);
    const struct portions *lines = &inspector->portions[DETAIL_LINE];
    const char *remark = scene_function(scene, scene->function)->remark;
    document_draw_text(canvas, &inside, remark, ROLE_MUTED);
    draw_brief_calls(inspector, scene, canvas, &inside, DETAIL_CALLER);
    if (!lines->count || inside.height > 2)
        draw_brief_calls(inspector, scene, canvas, &inside, DETAIL_CALLEE);
    if (!inside.height || (!lines->count && (!inspector->why_no_lines || remark)))
        return;
    canvas_text(canvas, rect_take_left(&inside, LABEL_WIDTH), labels[DETAIL_LINE], ROLE_MUTED);
    if (!lines->count)
        document_draw_text(canvas, &inside, inspector->why_no_lines, ROLE_MUTED);
    const int place_width = widest_place(inspector, scene, (size_t)inside.height);
    for (size_t i = 0; i < lines->count && inside.height; i++) {
        const struct spot *spot = &scene->summary.profile->spots.items[lines->items[i].item];
        struct rect line = rect_take_top(&inside, 1);
        char place[PLACE_SIZE];
        canvas_text(canvas, rect_take_left(&line, min_int(place_width, line.width - 5)),
                    place_of(place, spot), ROLE_PLAIN);
        canvas_printf(canvas, &line, ROLE_ACCENT, "%4.0f%%",
                      100 * share_of(inspector, DETAIL_LINE, &lines->items[i]));
        rect_take_left(&line, 2);
        canvas_text(canvas, line, spot->text ? spot->text : "", ROLE_MUTED);
    }
}

static void draw_portion(const struct inspector *inspector, const struct scene *scene,
                         struct canvas *canvas, struct rect line, enum detail_kind kind,
                         const struct portion *portion)
{
    const double share = share_of(inspector, kind, portion);
    const int bar = line.width < 50 ? 0 : clamp_int(line.width / 8, 6, 16);
    const struct function *function =
        scene_function(scene, kind == DETAIL_LINE ? scene->function : portion->item);
    scene_draw_share(canvas, &line, share, BOLD);
    graph_draw_bar(canvas, scene_take_bar(&line, bar), share, scene_bar_style(function));
    if (kind != DETAIL_LINE) {
        scene_draw_function(canvas, line, 0, function);
        return;
    }
    const struct spot *spot = &scene->summary.profile->spots.items[portion->item];
    char place[PLACE_SIZE];
    canvas_text(canvas, rect_take_left(&line, widest_place(inspector, scene, 32) + 2),
                place_of(place, spot), ROLE_ACCENT);
    canvas_text(canvas, line, spot->text ? spot->text : "", ROLE_PLAIN);
}

/* The lines that each kind gets: all that it needs if the others leave them, else its third. */
static void share_lines(const struct inspector *inspector, int room, int heights[DETAIL_KIND_COUNT])
{
    memset(heights, 0, DETAIL_KIND_COUNT * sizeof(*heights));
    for (bool grew = true; grew && room > 0;) {
        grew = false;
        for (size_t kind = 0; kind < DETAIL_KIND_COUNT && room > 0; kind++) {
            if ((size_t)heights[kind] < inspector->portions[kind].count) {
                heights[kind]++;
                room--;
                grew = true;
            }
        }
    }
}

/* `first` is the number, in the list, of the kind's first portion. */
static void draw_section(const struct inspector *inspector, const struct scene *scene,
                         struct canvas *canvas, struct rect area, enum detail_kind kind, int first,
                         bool is_open)
{
    const int count = (int)inspector->portions[kind].count;
    const int cursor = is_open ? inspector->list.cursor - first : -1;
    const int top = cursor < count ? max_int(cursor + 1 - area.height, 0) : 0;
    list_draw_scrollbar(canvas, (struct rect){area.x, area.y, area.width + 2, area.height}, top,
                        count);
    for (int i = top; i < count && area.height; i++) {
        const struct rect line = rect_take_top(&area, 1);
        draw_portion(inspector, scene, canvas, line, kind, &inspector->portions[kind].items[i]);
        if (is_open)
            list_finish_row(canvas, &inspector->list,
                            (struct rect){line.x - 1, line.y, line.width + 2, 1}, first + i);
    }
}

void inspector_draw_full(struct inspector *inspector, const struct scene *scene,
                         struct canvas *canvas, struct rect box, bool is_open)
{
    static const char *const wholes[] = {"of its self", "of its total", "of its total"};
    struct rect inside =
        draw_box(inspector, scene, canvas, box, is_open ? ROLE_ACCENT : ROLE_BORDER);
    const int gap = inside.height >= 14;
    const char *remark = scene_function(scene, scene->function)->remark;
    remark = remark || inspector->portions[DETAIL_LINE].count ? remark : inspector->why_no_lines;
    document_draw_text(canvas, &inside, remark, ROLE_MUTED);
    rect_take_top(&inside, remark ? gap : 0);

    int count = 0, room = inside.height + gap, heights[DETAIL_KIND_COUNT];
    for (size_t kind = 0; kind < DETAIL_KIND_COUNT; kind++) {
        count += (int)inspector->portions[kind].count;
        room -= inspector->portions[kind].count ? 1 + gap : 0;
    }
    list_fit(&inspector->list, count, room);
    share_lines(inspector, room, heights);
    int first = 0;
    for (enum detail_kind kind = 0; kind < DETAIL_KIND_COUNT; kind++) {
        if (heights[kind]) {
            struct rect heading = rect_take_top(&inside, 1);
            canvas_write(canvas, &heading, labels[kind], BOLD);
            canvas_printf(canvas, &heading, ROLE_MUTED, "  %s", wholes[kind]);
            draw_section(inspector, scene, canvas, rect_take_top(&inside, heights[kind]), kind,
                         first, is_open);
            rect_take_top(&inside, gap);
        }
        first += (int)inspector->portions[kind].count;
    }
}

const struct portion *inspector_under_cursor(const struct inspector *inspector,
                                             enum detail_kind *kind)
{
    size_t at = (size_t)inspector->list.cursor;
    for (*kind = 0; *kind < DETAIL_KIND_COUNT; at -= inspector->portions[(*kind)++].count) {
        if (at < inspector->portions[*kind].count)
            return &inspector->portions[*kind].items[at];
    }
    return NULL;
}
