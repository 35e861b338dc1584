#include "session/facts/panel.h"

struct fact_panel *facts_add_panel(struct facts *facts, const char *title, char *note)
{
    struct fact_panel *panel = vec_add(facts);
    panel->title = title;
    panel->note = note;
    return panel;
}

struct fact *facts_add_row(struct fact_panel *panel, enum fact_mark mark, const char *label,
                           const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct fact *row = vec_add(&panel->rows);
    *row = (struct fact){mark, mem_strdup(label), mem_vprintf(format, arguments), NULL};
    va_end(arguments);
    return row;
}

void facts_free(struct facts *facts)
{
    vec_each(panel, facts) {
        vec_each(row, &panel->rows) {
            free(row->label);
            free(row->value);
            free(row->query);
        }
        vec_free(&panel->rows);
        free(panel->note);
    }
    vec_free(facts);
}
