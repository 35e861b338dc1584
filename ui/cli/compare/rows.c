#include "cli/compare/rows.h"

#include "cli/output/formats/cell.h"

static void add_row(struct strbuf *out, bool is_json, const char *command,
                    const struct comparison_row *row, bool is_first, bool has_filters)
{
    const struct compared *measure = row->measure;
    const struct named_cell columns[] = {
        {"command", .text = command},
        {"name", .text = measure->name},
        {"unit", .text = measure->unit ? measure->unit : ""},
        {"state", .text = state_name(row->state)},
        {"runs", .number = (double)row->runs},
        {"median", .number = row->summary.median},
        {"mean", .number = row->summary.mean},
        {"min", .number = row->summary.min},
        {"max", .number = row->summary.max},
        {"ratio", .number = row->change.ratio},
        {"low", .number = row->change.low},
        {"high", .number = row->change.high},
        {"verdict", .text = run_verdict_name(row->change.verdict)},
        {"mode", .text = mode_name(measure->mode)},
        {"pmu", .text = measure->core_type ? measure->core_type : ""},
        {"filter", .text = measure->filter ? measure->filter : ""},
    };
    const size_t count = COUNT_OF(columns) - !has_filters;
    for (size_t i = 0; is_first && !is_json && i < count; i++)
        strbuf_addf(out, "%s%c", columns[i].name, i + 1 < count ? ',' : '\n');
    cell_add_record(out, is_json, columns, count);
}

void compare_add_rows(struct strbuf *out, const struct comparison *comparison, bool is_json)
{
    const bool has_filters = vec_any(measure, &comparison->measures, measure->filter);
    for (size_t command = 0; command < comparison->command_count; command++) {
        for (size_t i = 0; i < comparison->measures.count; i++) {
            const struct comparison_row row = comparison_row(comparison, i, command);
            add_row(out, is_json, comparison->commands[command], &row, !command && !i, has_filters);
        }
    }
}
