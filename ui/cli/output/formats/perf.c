/* The layouts of perf stat -x and -j, for the parsers that people already have. */
#include "base/number.h"
#include "base/text.h"
#include "cli/output/formats/cell.h"
#include "cli/output/formats/writer.h"

enum {
    TIME_DECIMALS = 9,
    TIME_WIDTH = 16,
    JSON_DECIMALS = 6
};

/* perf has two words for every way of having no number. */
static const char *missing_text(enum state state)
{
    return state < STATE_AVAILABLE ? "<not counted>" : "<not supported>";
}

/* perf says 100 where an event is not supported. */
static void add_percent_running(struct strbuf *out, const struct value *value, const char *unknown)
{
    if (value->state == STATE_SUSPECT)
        strbuf_add(out, "0.00");
    else if (isnan(value->coverage))
        strbuf_add(out, unknown);
    else if (value->state > STATE_AVAILABLE || value->coverage >= 1)
        strbuf_add(out, "100.00");
    else
        number_add_fixed(out, value->coverage > 0.9999 ? 99.99 : 100 * value->coverage, 2);
}

static void add_running_ns(struct strbuf *out, const struct row *row, const char *unknown)
{
    if (row->running_ns != UINT64_MAX)
        number_add_integer(out, row->running_ns);
    else
        strbuf_add(out, unknown);
}

static void add_spread(struct strbuf *out, const struct mean *mean)
{
    number_add_fixed(out, isfinite(mean->spread) ? 100 * mean->spread : 0, 2);
}

/* perf shows in the name what we show in columns: the core type, and a fallback to user mode. */
static void add_name(struct strbuf *out, const struct row *row,
                     void (*add_text)(struct strbuf *, const char *))
{
    const struct watch *watch = row->watch;
    const bool narrowed =
        row->mode == MODE_USER && watch->inputs.count && watch->inputs.items[0].mode == MODE_ALL;
    const bool wrapped = watch->core_type && !strchr(watch->name, '/');
    char name[512];
    if (watch->instance) {
        snprintf(name, sizeof(name), "%s [%s]", watch->name, watch->instance);
        add_text(out, name);
        return;
    }
    if (!narrowed && !wrapped) {
        add_text(out, watch->name);
        return;
    }
    const bool ends_in_slash = wrapped || text_ends_with(watch->name, "/");
    snprintf(name, sizeof(name), "%s%s%s%s%s", wrapped ? watch->core_type : "", wrapped ? "/" : "",
             watch->name, wrapped ? "/" : "",
             !narrowed       ? ""
             : ends_in_slash ? "u"
                             : ":u");
    add_text(out, name);
}

enum {
    SCOPE_SIZE = 64
};

/* What perf puts after the event's name, where a path has no first slash; or NULL. */
static const char *cgroup_of(const struct sheet *sheet, const struct row *row)
{
    if (!row->cgroup)
        return sheet->options->split == SPLIT_CGROUP ? row->scope : NULL;
    return row->cgroup + (row->cgroup[0] == '/' && row->cgroup[1]);
}

/* Writes perf's name for the row's scope and returns its key in JSON; NULL for the one of all. */
static const char *name_scope(const struct sheet *sheet, const struct row *row,
                              char name[static SCOPE_SIZE])
{
    const enum row_split split = sheet->options->split;
    if (cgroup_of(sheet, row))
        return NULL;
    if (row->entry) {
        const bool is_task = row->entry->kind == TASK_THREAD;
        const pid_t id = split == SPLIT_THREAD ? row->entry->tid : row->entry->pid;
        snprintf(name, SCOPE_SIZE, "%s-%d", is_task ? row->comm : row->scope,
                 is_task && split != SPLIT_NAME ? (int)id : 0);
        return "thread";
    }
    const struct aggr_id *aggr = &row->group->aggr;
    switch (group_kind(row->group)) {
    case AGGR_CORE:
        snprintf(name, SCOPE_SIZE, "S%d-D0-C%d", aggr->socket, aggr->core);
        return "core";
    case AGGR_CLUSTER:
        snprintf(name, SCOPE_SIZE, "S%d-D%d-CLS%d", aggr->socket, row->group->die,
                 row->group->unit);
        return "cluster";
    case AGGR_CACHE:
        snprintf(name, SCOPE_SIZE, "S%d-D%d-L3-ID%d", aggr->socket, row->group->die,
                 row->group->unit);
        return "cache";
    case AGGR_DIE:
        snprintf(name, SCOPE_SIZE, "S%d-D%d", aggr->socket, row->group->unit);
        return "die";
    case AGGR_SOCKET:
        snprintf(name, SCOPE_SIZE, "S%d", aggr->socket);
        return "socket";
    case AGGR_NODE:
        snprintf(name, SCOPE_SIZE, "N%d", aggr->node);
        return "node";
    default:
        return NULL;
    }
}

/* An aggregation id read from a log may stand for several CPUs. */
static size_t cpu_count(const struct sheet *sheet, const struct aggr_group *group)
{
    size_t count = 0;
    for (size_t i = 0; i < group->member_count; i++) {
        const struct aggr_id *aggr =
            &results_shown_history(sheet->results)->aggr_ids[group->members[i]];
        count += aggr->kind == AGGR_CPU ? 1 : (size_t)aggr->id;
    }
    return count;
}

/* With -A perf puts an uncore count on the first of its CPUs, and parsers expect a CPU there. */
static bool is_cpu_row(const struct sheet *sheet, const struct row *row)
{
    return sheet->options->split == SPLIT_CPU && row->group->aggr.kind == AGGR_CPU &&
           (row->group->by == BY_AGGR_ID || watch_is_uncore(row->watch));
}

/* A percore event's rows under -A name the core, and not how many CPUs it has. */
static bool tells_cpu_count(const struct sheet *sheet, const struct row *row)
{
    return row->group && (sheet->options->split != SPLIT_CPU || row->group->aggr.kind != AGGR_CPU);
}

static inline void end_cell(struct sheet *sheet)
{
    for (const char *at = sheet->options->separator; *at; at++)
        strbuf_add_char(&sheet->text, *at);
}

/* perf's layout has no quoting, so an outside name must not be able to start a cell. */
static void add_outside_cell(struct sheet *sheet, const char *text)
{
    struct strbuf *out = &sheet->text;
    size_t at = out->length;
    cell_add_inert(out, text);
    for (; at < out->length; at++) {
        if (strchr(sheet->options->separator, out->text[at]) || out->text[at] == '"')
            out->text[at] = '_';
    }
    end_cell(sheet);
}

static void add_csv_scope(struct sheet *sheet, const struct row *row)
{
    struct strbuf *out = &sheet->text;
    const char *separator = sheet->options->separator;
    char scope[SCOPE_SIZE];
    if (is_cpu_row(sheet, row)) {
        strbuf_add(out, "CPU");
        number_add_integer(out, (uint64_t)row->group->aggr.id);
        end_cell(sheet);
    } else if (name_scope(sheet, row, scope)) {
        if (row->entry)
            add_outside_cell(sheet, scope);
        else
            strbuf_addf(out, "%s%s", scope, separator);
        if (tells_cpu_count(sheet, row))
            strbuf_addf(out, "%zu%s", cpu_count(sheet, row->group), separator);
    }
}

static void add_csv_time(struct sheet *sheet)
{
    if (sheet->time.length < TIME_WIDTH)
        strbuf_repeat(&sheet->text, ' ', TIME_WIDTH - sheet->time.length);
    cell_add_time(sheet);
    end_cell(sheet);
}

/* A metric has a row of its own, and its value stands in the metric's fields too. */
static bool shows_metric(const struct row *row)
{
    return row->watch->kind == KIND_METRIC && row_is_trusted(row);
}

static void add_csv_value(struct strbuf *out, const struct row *row)
{
    if (!row_is_trusted(row))
        strbuf_add(out, missing_text(row->value.state));
    else if (shows_metric(row))
        number_add_plain(out, row->value.number);
    else if (row->value.number > 0 && row->value.number < 0.005) /* would read as 0 */
        number_add_fixed(out, row->value.number, JSON_DECIMALS);
    else
        number_add_fixed(out, row->value.number, row->watch->scale == 1 ? 0 : 2);
}

static void csv_row(struct sheet *sheet, const struct row *row)
{
    struct strbuf *out = &sheet->text;
    const struct stat_options *stat = &sheet->options->stat;
    if (sheet->has_intervals && !sheet->is_sum)
        add_csv_time(sheet);
    else if (stat->summary && !stat->no_csv_summary)
        strbuf_addf(out, "%*s%s", TIME_WIDTH, "summary", sheet->options->separator);
    add_csv_scope(sheet, row);
    add_csv_value(out, row);
    end_cell(sheet);
    if (row->watch->unit)
        cell_add_inert(out, row->watch->unit);
    end_cell(sheet);
    add_name(out, row, cell_add_inert);
    end_cell(sheet);
    if (cgroup_of(sheet, row))
        add_outside_cell(sheet, cgroup_of(sheet, row));
    if (row->mean) {
        add_spread(out, row->mean);
        strbuf_add_char(out, '%');
        end_cell(sheet);
    }
    add_running_ns(out, row, "");
    end_cell(sheet);
    add_percent_running(out, &row->value, "");
    end_cell(sheet);
    if (shows_metric(row))
        add_csv_value(out, row);
    end_cell(sheet);
    if (shows_metric(row))
        cell_add_inert(out, row->watch->name);
    strbuf_add_char(out, '\n');
}

static void add_json_scope(struct sheet *sheet, const struct row *row)
{
    struct strbuf *out = &sheet->text;
    if (is_cpu_row(sheet, row)) {
        strbuf_addf(out, "\"cpu\" : \"%d\", ", row->group->aggr.id);
        return;
    }
    char scope[SCOPE_SIZE];
    const char *key = name_scope(sheet, row, scope);
    if (!key)
        return;
    strbuf_addf(out, "\"%s\" : ", key);
    json_add_quoted(out, scope);
    strbuf_add(out, ", ");
    if (tells_cpu_count(sheet, row))
        strbuf_addf(out, "\"aggregate-number\" : %zu, ", cpu_count(sheet, row->group));
}

static void json_row(struct sheet *sheet, const struct row *row)
{
    struct strbuf *out = &sheet->text;
    strbuf_add_char(out, '{');
    if (sheet->has_intervals && !sheet->is_sum) {
        strbuf_add(out, "\"interval\" : ");
        cell_add_time(sheet);
        strbuf_add(out, ", ");
    }
    add_json_scope(sheet, row);
    strbuf_add(out, "\"counter-value\" : \"");
    if (row_is_trusted(row))
        number_add_fixed(out, row->value.number, JSON_DECIMALS);
    else
        strbuf_add(out, missing_text(row->value.state));
    strbuf_add(out, "\", \"unit\" : ");
    json_add_quoted(out, row->watch->unit ? row->watch->unit : "");
    strbuf_add(out, ", \"event\" : ");
    add_name(out, row, json_add_quoted);
    if (cgroup_of(sheet, row)) {
        strbuf_add(out, ", \"cgroup\" : ");
        json_add_quoted(out, cgroup_of(sheet, row));
    }
    if (row->mean) {
        strbuf_add(out, ", \"variance\" : ");
        add_spread(out, row->mean);
    }
    strbuf_add(out, ", \"event-runtime\" : ");
    add_running_ns(out, row, "null");
    strbuf_add(out, ", \"pcnt-running\" : ");
    add_percent_running(out, &row->value, "null");
    strbuf_add(out, ", \"metric-value\" : ");
    number_add_fixed(out, shows_metric(row) ? row->value.number : 0, JSON_DECIMALS);
    strbuf_add(out, ", \"metric-unit\" : ");
    json_add_quoted(out, shows_metric(row) ? row->watch->name : "");
    strbuf_add(out, "}\n");
}

const struct writer perf_csv_writer = {
    .passes = {{.row = csv_row}}, .time_decimals = TIME_DECIMALS, .groups_first = true};
const struct writer perf_json_writer = {
    .passes = {{.row = json_row}}, .time_decimals = TIME_DECIMALS, .groups_first = true};
