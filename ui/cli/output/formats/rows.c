/* csv and jsonl: the same columns, spelt in two ways. */
#include <math.h>

#include "base/number.h"
#include "cli/output/formats/cell.h"
#include "cli/output/formats/writer.h"

enum {
    TIME_DECIMALS = 6
};

struct spelling {
    const char *const *lead; /* what stands before each column */
    const char *end, *unknown;
    void (*add_text)(struct strbuf *out, const char *text);
};

static void add_number(struct strbuf *out, const struct spelling *spelling, bool known,
                       double number)
{
    if (known && isfinite(number))
        number_add_plain(out, number);
    else
        strbuf_add(out, spelling->unknown);
}

/* Both are empty where they are not known, and in a row of several processes. */
static void add_process(struct sheet *sheet, const struct spelling *spelling,
                        const char *const lead[static 2], const struct task_entry *entry)
{
    const enum row_split split = sheet->options->split;
    const struct process *process =
        entry && entry->kind == TASK_THREAD && (split == SPLIT_PROCESS || split == SPLIT_THREAD)
            ? process_table_find(results_processes(sheet->results), entry->pid,
                                 entry->process_birth)
            : NULL;
    strbuf_add(&sheet->text, lead[0]);
    spelling->add_text(&sheet->text, process && process->user ? process->user : "");
    strbuf_add(&sheet->text, lead[1]);
    spelling->add_text(&sheet->text, process && process->command ? process->command : "");
}

static void add_row(struct sheet *sheet, const struct spelling *spelling, const struct row *row)
{
    struct strbuf *out = &sheet->text;
    const struct watch *watch = row->watch;
    const bool known = state_has_value(row->value.state);
    const char *const *lead = spelling->lead;

    strbuf_add(out, *lead++);
    if (sheet->time.length)
        cell_add_time(sheet);
    else
        strbuf_add(out, spelling->unknown);
    strbuf_add(out, *lead++);
    spelling->add_text(out, row->scope);
    strbuf_add(out, *lead++);
    spelling->add_text(out, watch->name);
    strbuf_add(out, *lead++);
    add_number(out, spelling, known, row->value.number);
    strbuf_add(out, *lead++);
    spelling->add_text(out, watch->unit ? watch->unit : "");
    strbuf_add(out, *lead++);
    add_number(out, spelling, known, row->value.rate);
    strbuf_add(out, *lead++);
    add_number(out, spelling, true, cell_round_coverage(row->value.coverage));

    const char *const texts[] = {
        state_name(row->value.state),
        mode_name(row->mode),
        watch_pmu(watch) ? watch_pmu(watch) : "",
        row->comm,
        sheet->timestamp,
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        strbuf_add(out, *lead++);
        spelling->add_text(out, texts[i]);
    }
    if (row->mean) {
        strbuf_add(out, lead[0]);
        number_add_integer(out, row->mean->runs);
        strbuf_add(out, lead[1]);
        add_number(out, spelling, known, row->mean->spread);
    }
    if (sheet->has_filters) {
        strbuf_add(out, lead[2]);
        spelling->add_text(out, watch_filter(watch) ? watch_filter(watch) : "");
    }
    if (sheet->options->command_lines)
        add_process(sheet, spelling, lead + 3, row->entry);
    strbuf_add(out, spelling->end);
}

static void csv_start(struct sheet *sheet)
{
    strbuf_add(&sheet->text,
               "time,scope,name,value,unit,rate,coverage,state,mode,pmu,comm,timestamp");
    strbuf_add(&sheet->text, sheet->rows.repeats ? ",runs,spread" : "");
    strbuf_add(&sheet->text, sheet->has_filters ? ",filter" : "");
    strbuf_add(&sheet->text, sheet->options->command_lines ? ",user,command\n" : "\n");
}

static void csv_row(struct sheet *sheet, const struct row *row)
{
    static const char *const lead[] = {"",  ",", ",", ",", ",", ",", ",", ",", ",",
                                       ",", ",", ",", ",", ",", ",", ",", ","};
    add_row(sheet, &(struct spelling){lead, "\n", "", cell_add_csv}, row);
}

static void jsonl_row(struct sheet *sheet, const struct row *row)
{
    static const char *const lead[] = {
        "{\"time\":", ",\"scope\":",     ",\"name\":",  ",\"value\":",  ",\"unit\":",
        ",\"rate\":", ",\"coverage\":",  ",\"state\":", ",\"mode\":",   ",\"pmu\":",
        ",\"comm\":", ",\"timestamp\":", ",\"runs\":",  ",\"spread\":", ",\"filter\":",
        ",\"user\":", ",\"command\":",
    };
    add_row(sheet, &(struct spelling){lead, "}\n", "null", json_add_quoted}, row);
}

const struct writer csv_writer = {.start = csv_start,
                                  .passes = {{.row = csv_row}},
                                  .time_decimals = TIME_DECIMALS,
                                  .has_timestamp = true};
const struct writer jsonl_writer = {
    .passes = {{.row = jsonl_row}}, .time_decimals = TIME_DECIMALS, .has_timestamp = true};
