#include "cli/output/profile_rows.h"

#include <math.h>

#include "base/clock.h"
#include "base/files/file.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/output/formats/cell.h"
#include "profile/export.h"

enum {
    TABLE_ROWS = 40,
    NAME_WIDTH = 44,
    DETAILED_FUNCTIONS = 3,
    DETAILED_PORTIONS = 3,
};

/* Below these shares, a function is not explained, and a caller or a line is not named. */
static const double detailed_share = 0.1, named_share = 0.05;

static void add_record(struct strbuf *out, bool is_json, const struct summary *summary,
                       const struct function_sum *row)
{
    const struct profile *profile = summary->profile;
    const struct function *function = &profile->functions.items[row->function];
    double error = 0;
    const bool has_error = summary_error(summary, &row->self, &error);
    const struct named_cell cells[] = {
        {"function", .text = function->name},
        {"module", .text = function->module},
        {"self", .number = summary_share(summary, row->self.weight)},
        {"total", .number = summary_share(summary, row->total)},
        {"samples", .number = (double)row->self.samples},
        {"error", .number = has_error ? error : NAN},
        {"value", .number = (double)row->self.weight * profile->scale},
        {"unit", .text = profile->unit ? profile->unit : ""},
    };
    cell_add_record(out, is_json, cells, COUNT_OF(cells));
}

static void add_heading(struct strbuf *out, const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    text_add_printable(out, profile->event);
    strbuf_add(out, ": ");
    number_add_grouped(out, (double)summary->total.weight * profile->scale, profile->unit ? 1 : 0);
    strbuf_add(out, profile->unit ? " " : "");
    text_add_printable(out, profile->unit ? profile->unit : "");
    strbuf_addf(out, " in %.2f s, ", (double)profile->duration_ns / NS_PER_SECOND);
    number_add_grouped(out, (double)summary->total.samples, 0);
    strbuf_addf(out, " %s%s, ", profile->off_cpu ? "wait" : "sample",
                summary->total.samples == 1 ? "" : "s");
    number_add_grouped(out, (double)profile->lost_samples, 0);
    strbuf_add(out, " lost\n\n");
}

static void add_table_row(struct strbuf *out, const struct summary *summary,
                          const struct function_sum *row, size_t name_width)
{
    const struct function *function = &summary->profile->functions.items[row->function];
    double error = 0;
    strbuf_addf(out, "%6.1f%% ", 100 * summary_share(summary, row->self.weight));
    if (row->self.weight && summary_error(summary, &row->self, &error))
        strbuf_addf(out, "%5.1f%% ", 100 * error);
    else
        strbuf_repeat(out, ' ', 7);
    strbuf_addf(out, "%6.1f%% %8llu  ", 100 * summary_share(summary, row->total),
                (unsigned long long)row->self.samples);
    text_add_padded(out, function->name, function->module[0] ? name_width : 0);
    strbuf_add(out, function->module[0] ? "  " : "");
    text_add_printable(out, function->module);
    strbuf_add_char(out, '\n');
}

static void add_portions(struct strbuf *out, const struct profile *profile,
                         const struct portions *portions, uint64_t whole, bool are_lines)
{
    for (size_t i = 0; i < portions->count && i < DETAILED_PORTIONS; i++) {
        const struct portion *portion = &portions->items[i];
        const double share = (double)portion->weight / (double)whole;
        if (share < named_share)
            break;
        strbuf_addf(out, "  %-12s%4.0f%%  ",
                    i           ? ""
                    : are_lines ? "lines"
                                : "called from",
                    100 * share);
        if (are_lines) {
            const struct spot *spot = &profile->spots.items[portion->item];
            text_add_printable(out, file_base_name(spot->file));
            strbuf_addf(out, ":%u%s", spot->line, spot->text ? "  " : "");
            text_add_printable(out, spot->text ? spot->text : "");
        } else {
            text_add_printable(out, profile->functions.items[portion->item].name);
        }
        strbuf_add_char(out, '\n');
    }
}

static void add_details(struct strbuf *out, const struct summary *summary, struct profile *profile,
                        struct profiler *profiler)
{
    struct portions portions = {0};
    for (size_t i = 0; i < summary->rows.count && i < DETAILED_FUNCTIONS; i++) {
        const struct function_sum *row = &summary->rows.items[i];
        const struct function *function = &profile->functions.items[row->function];
        if (function->kind == FUNCTION_GAP ||
            summary_share(summary, row->self.weight) < detailed_share)
            continue;
        strbuf_add_char(out, '\n');
        text_add_printable(out, function->name);
        strbuf_add_char(out, '\n');
        summary_callers(summary, row->function, &portions);
        add_portions(out, profile, &portions, row->total, false);
        const enum lines_outcome outcome =
            profiler ? profiler_find_lines(profiler, profile, row->function, LINES_LIMIT)
                     : LINES_FOUND;
        if (outcome != LINES_FOUND && function->kind < FUNCTION_KERNEL && !function->remark)
            strbuf_addf(out, "  %-12s%s\n", "lines", profiler_lines_advice(outcome));
        summary_lines(summary, row->function, &portions);
        add_portions(out, profile, &portions, row->self.weight, true);
    }
    vec_free(&portions);
}

static void add_table(struct strbuf *out, const struct summary *summary)
{
    add_heading(out, summary);
    const size_t shown = summary->rows.count < TABLE_ROWS ? summary->rows.count : TABLE_ROWS;
    size_t name_width = strlen("function");
    for (size_t i = 0; i < shown; i++) {
        const size_t width =
            text_width(summary->profile->functions.items[summary->rows.items[i].function].name);
        name_width = width > name_width && width <= NAME_WIDTH ? width : name_width;
    }
    strbuf_addf(out, "   self  error   total  samples  %-*s  module\n", (int)name_width,
                "function");
    uint64_t rest = summary->total.weight;
    for (size_t i = 0; i < shown; i++) {
        add_table_row(out, summary, &summary->rows.items[i], name_width);
        rest -= summary->rows.items[i].self.weight;
    }
    if (shown < summary->rows.count)
        strbuf_addf(out, "%6.1f%% %25s%zu more; --format csv has them all\n",
                    100 * summary_share(summary, rest), "", summary->rows.count - shown);
}

bool profile_rows_add(struct strbuf *out, enum output_format format, struct profile *profile,
                      struct profiler *profiler, struct error *err)
{
    if (format == FORMAT_PPROF)
        return export_pprof(profile, out, err);
    struct summary summary;
    summary_build(&summary, profile);
    if (format == FORMAT_FOLDED) {
        export_folded(profile, out);
    } else if (format == FORMAT_CSV || format == FORMAT_JSONL) {
        if (format == FORMAT_CSV)
            strbuf_add(out, "function,module,self,total,samples,error,value,unit\n");
        vec_each(row, &summary.rows)
            add_record(out, format == FORMAT_JSONL, &summary, row);
    } else {
        add_table(out, &summary);
        add_details(out, &summary, profile, profiler);
    }
    summary_free(&summary);
    return true;
}
