#include "term/profile/browser.h"

#include "base/number.h"
#include "term/widgets/document.h"
#include "term/widgets/figure.h"

enum {
    SIDE_BY_SIDE_WIDTH = 150,
    BRIEF_FROM_HEIGHT = 14,
    FULL_FROM_HEIGHT = 48,
};

void browser_free(struct browser *browser)
{
    summary_free(&browser->scene.summary);
    profile_free(&browser->profile);
    vec_free(&browser->functions.rows);
    call_tree_free(&browser->tree);
    vec_free(&browser->flame.frames);
    inspector_free(&browser->inspector);
}

void browser_clear(struct browser *browser)
{
    browser_free(browser);
    browser->scene = (struct scene){.filter = browser->filter};
    browser->flame = (struct flame){0};
    browser->is_open = false;
    browser_update(browser);
}

static void build_rows(struct browser *browser)
{
    function_list_build(&browser->functions, &browser->scene,
                        browser->style == BROWSE_LIST && !browser->is_open);
    if (browser->style == BROWSE_TREE && !browser->is_open)
        call_tree_build(&browser->tree, &browser->scene);
}

void browser_update(struct browser *browser)
{
    summary_free(&browser->scene.summary);
    summary_build(&browser->scene.summary, &browser->profile);
    browser->has_details = false;
    build_rows(browser);
}

/* Much DWARF takes a while to read, so that waits until the details are opened. */
static void update_details(struct browser *browser)
{
    struct inspector *inspector = &browser->inspector;
    const uint32_t function = browser->scene.function;
    if (browser->has_details && inspector->sum.function == function)
        return;
    const enum lines_outcome outcome =
        browser->profiler ? profiler_find_lines(browser->profiler, &browser->profile, function,
                                                browser->is_open ? LINES_LIMIT : LINES_QUICK_LIMIT)
                          : LINES_FOUND;
    inspector_build(inspector, &browser->scene);
    browser->has_details = true;
    inspector->why_no_lines = NULL;
    if (outcome == LINES_TOO_LARGE)
        inspector->why_no_lines =
            browser->is_open ? profiler_lines_advice(outcome) : "Enter finds the source lines.";
    else if (outcome == LINES_NONE && inspector->sum.self.weight &&
             scene_function(&browser->scene, function)->kind < FUNCTION_KERNEL)
        inspector->why_no_lines = profiler_lines_advice(outcome);
}

static void draw_titles(const struct browser *browser, struct canvas *canvas, struct rect box,
                        const char *path)
{
    const struct profile *profile = &browser->profile;
    const struct summary *summary = &browser->scene.summary;
    struct rect edge = canvas_top_edge(box);
    canvas_title(canvas, &edge, path, BOLD);
    if (browser->filter[0])
        canvas_title_right(canvas, &edge, TEXT_OF("filter: %.40s", browser->filter),
                           ROLE_ACCENT | BOLD);
    if (!summary->total.weight)
        return;
    AUTO_FREE(strbuf) text = {0};
    number_add_grouped(&text, (double)summary->total.samples, 0);
    strbuf_add(&text, profile->off_cpu ? " waits, " : " samples, ");
    number_add_grouped(&text, (double)profile->lost_samples, 0);
    strbuf_add(&text, " lost");
    if (columns_of(text.text) + 3 < edge.width)
        canvas_title_right(canvas, &edge, text.text,
                           profile->lost_samples ? ROLE_WARN : ROLE_MUTED);

    char count[FIGURE_SIZE], duration[FIGURE_SIZE];
    strbuf_truncate(&text, 0);
    const double cut = summary_share(summary, summary->cut_weight);
    if (cut >= 0.005)
        strbuf_addf(&text, "%.0f%% cut %s ", 100 * cut, canvas->glyphs->dot);
    strbuf_addf(&text, "%s%s%s in %s",
                profile->is_time
                    ? figure_duration(count, summary->total.weight)
                    : number_short(count, (double)summary->total.weight * profile->scale),
                profile->is_time || !profile->unit ? "" : " ",
                profile->is_time || !profile->unit ? "" : profile->unit,
                figure_duration(duration, profile->duration_ns));
    canvas_footnote(canvas, box, text.text);
}

static void draw_notes(const struct browser *browser, struct canvas *canvas, struct rect *area)
{
    AUTO_FREE(document) text = {0};
    vec_each(note, &browser->profile.notes)
        document_add(&text, NULL, *note, ROLE_MUTED);
    const int lines = min_int(document_height(&text, area->width - 2), area->height / 6);
    document_draw(&text, canvas, rect_inset(rect_take_bottom(area, lines), 1, 0));
}

/* Takes its room off `area`. A flame graph needs the whole width. */
static struct rect room_for_details(const struct browser *browser, struct rect *area)
{
    if (area->width >= SIDE_BY_SIDE_WIDTH && browser->style != BROWSE_FLAME)
        return rect_take_right(area, area->width * 2 / 5);
    if (area->height >= FULL_FROM_HEIGHT)
        return rect_take_bottom(area, area->height / 3);
    const int lines = clamp_int(area->height / 5, 3, 6) - (browser->style == BROWSE_FLAME);
    return rect_take_bottom(area, area->height >= BRIEF_FROM_HEIGHT ? lines + 2 : 0);
}

static void draw_open(struct browser *browser, struct canvas *canvas, struct rect area,
                      const char *path)
{
    struct rect line = rect_inset(rect_take_top(&area, area.height >= BRIEF_FROM_HEIGHT), 1, 0);
    canvas_printf(canvas, &line, ROLE_MUTED, "%s %s ", path, canvas->glyphs->pointer);
    canvas_write(canvas, &line, scene_function(&browser->scene, browser->scene.function)->name,
                 BOLD);
    update_details(browser);
    inspector_draw_full(&browser->inspector, &browser->scene, canvas, area, true);
}

void browser_draw(struct browser *browser, struct canvas *canvas, struct rect area,
                  const char *path, const char *waiting)
{
    struct scene *scene = &browser->scene;
    draw_notes(browser, canvas, &area);
    const bool has_room = area.height >= FULL_FROM_HEIGHT ||
                          (area.width >= SIDE_BY_SIDE_WIDTH && browser->style != BROWSE_FLAME);
    if (browser->is_open && !has_room) {
        draw_open(browser, canvas, area, path);
        return;
    }
    const bool is_empty = !scene->summary.total.weight ||
                          (!browser->functions.rows.count && browser->style == BROWSE_LIST) ||
                          (!browser->tree.rows.count && browser->style == BROWSE_TREE);
    const uint32_t opened = scene->function;
    const size_t hotspots = canvas->hotspots.count;
    const struct rect beside =
        is_empty && !browser->is_open ? (struct rect){0} : room_for_details(browser, &area);
    const struct rect inside = canvas_box(canvas, area, ROLE_BORDER);
    if (is_empty)
        canvas_message(canvas, inside,
                       scene->summary.total.weight ? "No function matches. Esc clears the filter."
                                                   : waiting);
    else if (browser->style == BROWSE_LIST)
        function_list_draw(&browser->functions, scene, canvas, area);
    else if (browser->style == BROWSE_TREE)
        call_tree_draw(&browser->tree, scene, canvas, area);
    else
        flame_draw(&browser->flame, scene, canvas, area);
    draw_titles(browser, canvas, area, path);

    /* While the details are open, they alone say what is chosen, and take the clicks. */
    if (browser->is_open) {
        scene->function = opened;
        canvas->hotspots.count = hotspots;
    }
    if (!beside.height || scene->function == PROFILE_NONE)
        return;
    update_details(browser);
    if (has_room)
        inspector_draw_full(&browser->inspector, scene, canvas, beside, browser->is_open);
    else
        inspector_draw_brief(&browser->inspector, scene, canvas, beside);
}

static void open_details(struct browser *browser, bool open)
{
    browser->is_open = open;
    browser->scene.has_moved = true;
    browser->has_details = false;
    browser->inspector.list.cursor = 0;
    build_rows(browser);
}

static bool act_in_details(struct browser *browser, enum action action)
{
    enum detail_kind kind;
    const struct portion *portion = inspector_under_cursor(&browser->inspector, &kind);
    if (action == DO_BACK) {
        open_details(browser, false);
    } else if (action == DO_OPEN && portion && kind != DETAIL_LINE) {
        scene_choose_function(&browser->scene, portion->item);
        open_details(browser, true);
    } else {
        return list_move(&browser->inspector.list, action);
    }
    return true;
}

bool browser_act(struct browser *browser, enum action action)
{
    struct scene *scene = &browser->scene;
    if (action == DO_STYLE) {
        browser->style = (browser->style + !browser->is_open) % BROWSE_STYLE_COUNT;
        browser->is_open = false;
        build_rows(browser);
        return true;
    }
    if (browser->is_open)
        return act_in_details(browser, action);
    if (action == DO_OPEN && scene->function != PROFILE_NONE) {
        open_details(browser, true);
        return true;
    }
    if (browser->style == BROWSE_LIST)
        return function_list_act(&browser->functions, scene, action);
    return browser->style == BROWSE_TREE ? call_tree_act(&browser->tree, scene, action)
                                         : flame_act(&browser->flame, scene, action);
}

void browser_click(struct browser *browser, int item)
{
    if (browser->is_open)
        browser->inspector.list.cursor = item;
    else if (browser->style == BROWSE_LIST)
        function_list_click(&browser->functions, &browser->scene, item);
    else if (browser->style == BROWSE_TREE)
        call_tree_click(&browser->tree, &browser->scene, item);
    else
        flame_click(&browser->flame, &browser->scene, item);
}

const struct spot *browser_chosen_line(const struct browser *browser)
{
    enum detail_kind kind;
    const struct portion *portion = inspector_under_cursor(&browser->inspector, &kind);
    return browser->is_open && browser->has_details && portion && kind == DETAIL_LINE
               ? &browser->profile.spots.items[portion->item]
               : NULL;
}
