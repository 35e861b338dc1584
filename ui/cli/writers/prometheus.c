/* Prometheus's text format, as node_exporter's textfile collector reads it. */
#include "base/number.h"
#include "base/text.h"
#include "cli/writers/writer.h"

/* Prometheus drops a whole file that has the same series twice. */
static bool repeats_earlier_watch(const struct sheet *sheet, const struct watch *watch)
{
    vec_each(other, &sheet->monitor->selection.watches) {
        if (*other == watch)
            break;
        if (text_equal((*other)->name, watch->name) &&
            text_equal((*other)->core_type, watch->core_type))
            return true;
    }
    return false;
}

static void add_label(struct strbuf *out, const char *lead, const char *name, const char *value)
{
    strbuf_addf(out, "%s%s=\"", lead, name);
    while (*value) {
        const uint32_t character = text_next_printable(&value);
        if (character == '"' || character == '\\')
            strbuf_add_char(out, '\\');
        text_add_char(out, character);
    }
    strbuf_add_char(out, '"');
}

static void add_place_labels(struct strbuf *out, const struct group *group)
{
    const enum place_kind kind = group_kind(group);
    if (kind == PLACE_CPU)
        strbuf_addf(out, ",cpu=\"%d\"", group->place.id);
    if (kind == PLACE_CORE)
        strbuf_addf(out, ",core=\"%d\"", group->place.core);
    if (kind == PLACE_CORE || kind == PLACE_SOCKET)
        strbuf_addf(out, ",socket=\"%d\"", group->place.socket);
    if (kind == PLACE_NODE)
        strbuf_addf(out, ",node=\"%d\"", group->place.node);
}

static void add_sample(struct sheet *sheet, const char *family, const char *label,
                       const struct row *row, double number)
{
    struct strbuf *out = &sheet->text;
    strbuf_add(out, family);
    add_label(out, "{", label, row->watch->name);
    add_place_labels(out, row->group);
    if (row->watch->core_type)
        add_label(out, ",", "pmu", row->watch->core_type);
    if (row->mode != MODE_ALL)
        add_label(out, ",", "mode", mode_name(row->mode));
    strbuf_add(out, "} ");
    number_add_plain(out, number);
    strbuf_add_char(out, '\n');
}

static void total_row(struct sheet *sheet, const struct row *row)
{
    if (!watch_is_count(row->watch) || !state_has_value(row->value.state))
        return;
    const struct value total =
        gauge_total(row->gauge, row->group, monitor_shown_frame(sheet->monitor));
    add_sample(sheet, "pmtop_events_total", "event", row, total.number);
}

static void metric_row(struct sheet *sheet, const struct row *row)
{
    if (!watch_is_count(row->watch) && state_has_value(row->value.state))
        add_sample(sheet, "pmtop_metric", "metric", row, row->value.number);
}

static void coverage_row(struct sheet *sheet, const struct row *row)
{
    if (state_has_value(row->value.state) || row->value.state == STATE_NOT_COUNTED)
        add_sample(sheet, "pmtop_coverage_ratio", "event", row,
                   cell_round_coverage(row->value.coverage));
}

const struct writer prometheus_writer = {
    .leaves_out = repeats_earlier_watch,
    .passes =
        {
            {"# HELP pmtop_events_total Events since pmtop started, scaled where multiplexed.\n"
             "# TYPE pmtop_events_total counter\n",
             total_row},
            {"# HELP pmtop_metric A metric or a level, over the latest interval.\n"
             "# TYPE pmtop_metric gauge\n",
             metric_row},
            {"# HELP pmtop_coverage_ratio The share of the latest interval that was counted.\n"
             "# TYPE pmtop_coverage_ratio gauge\n",
             coverage_row},
        },
    .replaces_file = true,
};
