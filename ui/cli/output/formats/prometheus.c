/* Prometheus's text format, as node_exporter's textfile collector reads it. */
#include "base/number.h"
#include "base/text.h"
#include "cli/output/formats/cell.h"
#include "cli/output/formats/writer.h"

/* Prometheus drops a whole file that has the same series twice. */
static bool repeats_earlier_watch(const struct sheet *sheet, const struct watch *watch)
{
    vec_each(other, selection_watches(sheet->selection)) {
        if (*other == watch)
            break;
        if (text_equal((*other)->name, watch->name) &&
            text_equal(watch_pmu(*other), watch_pmu(watch)) &&
            text_equal(watch_filter(*other), watch_filter(watch)))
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

/* Two paths must not become one series, so what cannot be printed is not replaced as in other
 * labels. Its bytes are given in hex, after two slashes, which no path has. */
static void add_cgroup_label(struct strbuf *out, const char *path)
{
    strbuf_add(out, ",cgroup=\"");
    for (const char *next = path; *path; path = next) {
        const char *same = path;
        const uint32_t character = text_next_printable(&next);
        if (character == '"' || character == '\\')
            strbuf_add_char(out, '\\');
        if (character == text_next_char(&same) && character != TEXT_REPLACEMENT)
            text_add_char(out, character);
        else
            for (; path < next; path++)
                strbuf_addf(out, "//%02x", (uint8_t)*path);
    }
    strbuf_add_char(out, '"');
}

static void add_place_labels(struct strbuf *out, const struct aggr_group *group)
{
    const enum aggr_kind kind = group_kind(group);
    if (kind == AGGR_CPU)
        strbuf_addf(out, ",cpu=\"%d\"", group->aggr.id);
    if (kind == AGGR_CORE)
        strbuf_addf(out, ",core=\"%d\"", group->aggr.core);
    if (kind == AGGR_CLUSTER)
        strbuf_addf(out, ",cluster=\"%d\"", group->unit);
    if (kind == AGGR_CACHE)
        strbuf_addf(out, ",cache=\"%d\"", group->unit);
    if (kind == AGGR_DIE)
        strbuf_addf(out, ",die=\"%d\"", group->unit);
    if (kind == AGGR_CORE || kind == AGGR_SOCKET || grouping_needs_machine(group->by))
        strbuf_addf(out, ",socket=\"%d\"", group->aggr.socket);
    if (kind == AGGR_NODE)
        strbuf_addf(out, ",node=\"%d\"", group->aggr.node);
}

/* The series' name and labels, with the brace still open. */
static void begin_sample(struct sheet *sheet, const char *family, const char *label,
                         const struct row *row)
{
    struct strbuf *out = &sheet->text;
    strbuf_add(out, family);
    add_label(out, "{", label, row->watch->name);
    add_place_labels(out, row->group);
    if (session_counts_machine(sheet->session, row->watch))
        add_label(out, ",", "scope", "machine");
    if (row->cgroup)
        add_cgroup_label(out, row->cgroup);
    if (watch_pmu(row->watch))
        add_label(out, ",", "pmu", watch_pmu(row->watch));
    if (watch_filter(row->watch))
        add_label(out, ",", "filter", watch_filter(row->watch));
    if (row->mode != MODE_ALL)
        add_label(out, ",", "mode", mode_name(row->mode));
}

static void add_sample(struct sheet *sheet, const char *family, const char *label,
                       const struct row *row, double number)
{
    begin_sample(sheet, family, label, row);
    strbuf_add(&sheet->text, "} ");
    number_add_plain(&sheet->text, number);
    strbuf_add_char(&sheet->text, '\n');
}

/* It outlasts an interval without a value, as of a CPU that is offline. */
static struct value total_of(const struct sheet *sheet, const struct row *row)
{
    if (!watch_is_count(row->watch) || row->watch->state != STATE_AVAILABLE)
        return (struct value){.state = STATE_NOT_COUNTED};
    struct evaluator evaluator;
    results_bind(sheet->results, &evaluator, row->watch);
    return evaluator_total(&evaluator, row->group, results_shown_frame(sheet->results));
}

static void total_row(struct sheet *sheet, const struct row *row)
{
    const struct value total = total_of(sheet, row);
    if (state_has_value(total.state) && total.state != STATE_SUSPECT &&
        row->value.state != STATE_SUSPECT)
        add_sample(sheet, "pmtop_events_total", "event", row, total.number);
}

static void metric_row(struct sheet *sheet, const struct row *row)
{
    if (!watch_is_count(row->watch) && row_is_trusted(row))
        add_sample(sheet, "pmtop_metric", "metric", row, row->value.number);
}

static void coverage_row(struct sheet *sheet, const struct row *row)
{
    if ((row_is_trusted(row) || row->value.state == STATE_NOT_COUNTED) &&
        !isnan(row->value.coverage))
        add_sample(sheet, "pmtop_coverage_ratio", "event", row,
                   cell_round_coverage(row->value.coverage));
}

static void add_state(struct sheet *sheet, const struct row *row, const char *of, enum state state)
{
    if (state != STATE_PARTIAL && state != STATE_SUSPECT)
        return;
    begin_sample(sheet, "pmtop_state", "event", row);
    add_label(&sheet->text, ",", "of", of);
    add_label(&sheet->text, ",", "state", state_name(state));
    strbuf_add(&sheet->text, "} 1\n");
}

/* A scrape may miss the interval that had a gap, but the total keeps it. */
static void state_row(struct sheet *sheet, const struct row *row)
{
    add_state(sheet, row, "interval", row->value.state);
    add_state(sheet, row, "total", total_of(sheet, row).state);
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
            {"# HELP pmtop_state Present while the latest interval or the total is partial or "
             "suspect.\n"
             "# TYPE pmtop_state gauge\n",
             state_row},
            {"# HELP pmtop_coverage_ratio The share of the latest interval that was counted.\n"
             "# TYPE pmtop_coverage_ratio gauge\n",
             coverage_row},
        },
    .replaces_file = true,
};
