#include "cli/commands/machine/info_common.h"

#include <langinfo.h>

#include "base/text.h"
#include "cli/output/console.h"

enum {
    MARK_WIDTH = 4,
    GAP = 2,
    LABEL_WIDTH_LIMIT = 40,
};

static const char *mark_text(enum fact_mark mark, bool ascii)
{
    if (mark == FACT_PLAIN)
        return "    ";
    if (ascii || !text_equal(nl_langinfo(CODESET), "UTF-8"))
        return mark == FACT_YES ? "  + " : "  - ";
    return mark == FACT_YES ? "  \u2713 " : "  \u2717 ";
}

static void add_panel(struct strbuf *out, const struct fact_panel *panel, bool ascii)
{
    strbuf_addf(out, "%s%s", out->length ? "\n" : "", panel->title);
    if (panel->note) {
        strbuf_add(out, " (");
        text_add_printable(out, panel->note);
        strbuf_add_char(out, ')');
    }
    strbuf_add_char(out, '\n');

    size_t width = 0;
    vec_each(row, &panel->rows) {
        size_t own = text_width(row->label);
        width = own > width && own <= LABEL_WIDTH_LIMIT ? own : width;
    }
    vec_each(row, &panel->rows) {
        strbuf_add(out, mark_text(row->mark, ascii));
        size_t indent = MARK_WIDTH;
        if (row->label[0]) {
            text_add_padded(out, row->label, width);
            strbuf_repeat(out, ' ', GAP);
            indent += width + GAP;
        }
        console_add_wrapped(out, row->value, indent, console_width());
    }
}

void info_add_facts(struct strbuf *out, const struct facts *facts, bool ascii)
{
    vec_each(panel, facts)
        add_panel(out, panel, ascii);
}
