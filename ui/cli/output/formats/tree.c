#include "cli/output/formats/tree.h"

#include "base/text.h"
#include "cli/output/formats/cell.h"
#include "stats/thresholds/bottleneck.h"
#include "stats/thresholds/level_one.h"

enum {
    INDENT = 2,
    LEAST_TITLE_WIDTH = 24,
    SHARE_WIDTH = 12
};

struct trees {
    VEC(const struct row *) rows; /* of the nodes, scope by scope */
    struct bottleneck verdict;
    bool has_begun;
};

bool tree_has(const struct sheet *sheet, const struct watch *watch)
{
    (void)sheet;
    return watch->node.title != NULL;
}

static int is_on_e_cores(const struct row *row)
{
    return text_equal(row->watch->core_type, "cpu_atom");
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = *(const struct row *const *)left, *b = *(const struct row *const *)right;
    if (a->scope_number != b->scope_number)
        return a->scope_number < b->scope_number ? -1 : 1;
    if (is_on_e_cores(a) != is_on_e_cores(b))
        return is_on_e_cores(a) - is_on_e_cores(b);
    return (a->watch_number > b->watch_number) - (a->watch_number < b->watch_number);
}

static size_t indent_of(const struct watch *watch)
{
    return INDENT * ((size_t)watch->node.depth + 1);
}

static size_t title_width(const struct sheet *sheet)
{
    size_t width = LEAST_TITLE_WIDTH;
    vec_each(watch, selection_watches(sheet->selection)) {
        const size_t own =
            tree_has(sheet, *watch) ? indent_of(*watch) + text_width((*watch)->node.title) : 0;
        width = own > width ? own : width;
    }
    return width;
}

static void add_heading(struct sheet *sheet, const struct row *row)
{
    struct strbuf *out = &sheet->text;
    strbuf_add(out, "\nTop-down");
    const char *const parts[][2] = {{" for ", text_equal(row->scope, "all") ? NULL : row->scope},
                                    {" ", row->comm},
                                    {" on ", row->watch->core_type}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!text_is_empty(parts[i][1])) {
            strbuf_add(out, parts[i][0]);
            text_add_printable(out, parts[i][1]);
        }
    }
    if (sheet->is_sum)
        strbuf_add(out, " over all intervals");
    else if (sheet->has_intervals)
        strbuf_addf(out, " at %s s", strbuf_text(&sheet->time));
    if (row->mode != MODE_ALL)
        strbuf_addf(out, " (%s mode only)", mode_name(row->mode));
    strbuf_add_char(out, '\n');
}

static void add_node(struct strbuf *out, const struct watch *watch, struct value share,
                     size_t width)
{
    strbuf_repeat(out, ' ', indent_of(watch));
    text_add_padded(out, watch->node.title, width - indent_of(watch));
    if (!state_has_value(share.state)) {
        strbuf_addf(out, " %*s\n", SHARE_WIDTH, state_label(share.state));
        return;
    }
    char text[32];
    snprintf(text, sizeof(text), "%s%.1f%%", share.state == STATE_ESTIMATED ? "~" : "",
             share.number);
    strbuf_addf(out, " %*s%s", SHARE_WIDTH, text, share.over_threshold ? "  <==" : "");
    if (share.state != STATE_EXACT && share.state != STATE_ESTIMATED)
        strbuf_addf(out, "  (%s)", state_label(share.state));
    strbuf_add_char(out, '\n');
}

static void add_verdict(struct strbuf *out, const struct bottleneck *verdict, bool is_suspect)
{
    if (is_suspect) {
        strbuf_add(out, "No verdict: the first level is suspect.\n");
    } else if (verdict->lacks_values) {
        strbuf_add(out, "No verdict: the first level lacks values.\n");
    } else if (!verdict->path.count) {
        strbuf_add(out, "No stall is over its threshold.\n");
    } else {
        strbuf_add(out, "Bottleneck: ");
        bottleneck_spell(verdict, out);
        strbuf_add(out, ".\n");
    }
}

static bool in_same_tree(const struct row *a, const struct row *b)
{
    return a->scope_number == b->scope_number &&
           text_equal(a->watch->core_type, b->watch->core_type);
}

/* Returns the number of the row after its last. */
static size_t add_tree(struct sheet *sheet, struct trees *trees, size_t first, size_t width)
{
    const struct row *const *rows = trees->rows.items;
    bool is_suspect = false;
    size_t i = first;
    add_heading(sheet, rows[first]);
    bottleneck_restart(&trees->verdict);
    for (; i < trees->rows.count && in_same_tree(rows[first], rows[i]); i++) {
        const struct watch *watch = rows[i]->watch;
        struct value share = rows[i]->value;
        share.number = level_one_percent(watch, share.number);
        is_suspect |= !watch->node.depth && share.state == STATE_SUSPECT;
        bottleneck_consider(&trees->verdict, &watch->node, share);
        add_node(&sheet->text, watch, share, width);
    }
    add_verdict(&sheet->text, &trees->verdict, is_suspect);
    return i;
}

/* An imported tree is whole, so only a built-in one can lack levels that are to be had. */
static void add_hint(struct sheet *sheet, const struct trees *trees)
{
    unsigned levels = 0;
    vec_each(row, &trees->rows) {
        const struct topdown_node *node = &(*row)->watch->node;
        if (node->entry->definition.source != SOURCE_BUILTIN)
            return;
        levels = node->depth < levels ? levels : node->depth + 1;
    }
    if (levels >= sheet->options->topdown_levels)
        return;
    const char *hint = catalog_hint(catalogs_full(selection_catalogs(sheet->selection)));
    if (hint)
        strbuf_addf(&sheet->text, "\nNo level below %u is built in.\n%s\n", levels, hint);
}

void tree_add(struct sheet *sheet)
{
    if (!sheet->own)
        sheet->own = mem_alloc(sizeof(struct trees));
    struct trees *trees = sheet->own;
    trees->rows.count = 0;
    vec_each(row, &sheet->rows) {
        if (tree_has(sheet, row->watch))
            vec_push(&trees->rows, row);
    }
    if (!trees->rows.count)
        return;
    vec_sort(&trees->rows, compare_rows);
    const size_t width = title_width(sheet);
    for (size_t i = 0; i < trees->rows.count;)
        i = add_tree(sheet, trees, i, width);
    if (!trees->has_begun)
        add_hint(sheet, trees);
    trees->has_begun = true;
}

void tree_free(struct sheet *sheet)
{
    struct trees *trees = sheet->own;
    if (!trees)
        return;
    vec_free(&trees->rows);
    vec_free(&trees->verdict.path);
    free(trees);
}
