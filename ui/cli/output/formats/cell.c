#include "cli/output/formats/cell.h"

#include <math.h>

#include "base/json.h"
#include "base/number.h"
#include "base/text.h"

double cell_round_coverage(double coverage)
{
    /* The margin makes up for the float that the coverage was kept in. */
    const double parts = 1e6, margin = 0.05;
    return isnan(coverage) ? coverage : (double)(uint32_t)(coverage * parts + margin) / parts;
}

int cell_percent_counted(double coverage)
{
    return (int)(100 * cell_round_coverage(coverage) + 1e-9);
}

void cell_add_inert(struct strbuf *out, const char *text)
{
    const char *first = text;
    while (*first == ' ' || (*first >= '\t' && *first <= '\r'))
        first++;
    if (*first == '=' || *first == '+' || *first == '-' || *first == '@')
        strbuf_add_char(out, '\'');
    text_add_printable(out, text);
}

/* A semicolon is quoted too, as spreadsheets in many countries split at it. */
void cell_add_csv(struct strbuf *out, const char *text)
{
    if (!strpbrk(text, ",;\"")) {
        cell_add_inert(out, text);
        return;
    }
    strbuf_add_char(out, '"');
    size_t at = out->length;
    cell_add_inert(out, text);
    for (; at < out->length; at++) {
        if (out->text[at] != '"')
            continue;
        strbuf_add_char(out, ' ');
        memmove(out->text + at + 1, out->text + at, out->length - at - 1);
        at++;
    }
    strbuf_add_char(out, '"');
}

void cell_add_record(struct strbuf *out, bool is_json, const struct named_cell cells[],
                     size_t count)
{
    for (size_t i = 0; i < count; i++) {
        strbuf_add(out, i ? "," : is_json ? "{" : "");
        if (is_json)
            strbuf_addf(out, "\"%s\":", cells[i].name);
        if (cells[i].text)
            (is_json ? json_add_quoted : cell_add_csv)(out, cells[i].text);
        else if (isfinite(cells[i].number))
            number_add_plain(out, cells[i].number);
        else if (is_json)
            strbuf_add(out, "null");
    }
    strbuf_add(out, is_json ? "}\n" : "\n");
}
