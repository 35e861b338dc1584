/* One output format of `stat` and `replay`. Writers allocate nothing in a steady tick. */
#ifndef PMTOP_CLI_OUTPUT_FORMATS_WRITER_H
#define PMTOP_CLI_OUTPUT_FORMATS_WRITER_H

#include "base/time_of_day.h"
#include "cli/output/row_list.h"

/* What a writer adds to, and what it may need to know about the whole report. */
struct sheet {
    struct strbuf text;
    struct strbuf time; /* the end of the interval in seconds, spelt once; empty if not known */
    char timestamp[TIME_OF_DAY_SIZE]; /* the same as a time of day */
    size_t unit_width, scope_width;   /* the table's */
    void *own;                        /* a writer's, from its `start` to its `free` */
    struct row_list rows;
    const struct options *options;
    const struct session *session;
    const struct selection *selection;
    struct results *results;
    bool has_intervals; /* else there is one total */
    bool is_sum;        /* of the intervals before it, for --summary; it has no time */
    bool has_filters;   /* some event has */
};

/* With -r, the times of the runs are among the repeats under these names. */
#define REPEATS_ELAPSED "elapsed"
#define REPEATS_USER "user"
#define REPEATS_SYSTEM "system"

enum {
    WRITER_PASS_LIMIT = 4
};

struct writer {
    /* These may be NULL. */
    void (*measure)(struct sheet *sheet); /* before each interval */
    void (*start)(struct sheet *sheet);   /* once */
    void (*finish)(struct sheet *sheet);  /* after each interval's passes */
    void (*free)(struct sheet *sheet);
    bool (*leaves_out)(const struct sheet *sheet, const struct watch *watch);

    /* Each interval's rows go through each pass in turn. */
    struct {
        const char *heading; /* stands above the pass's rows if it writes any; may be NULL */
        void (*row)(struct sheet *sheet, const struct row *row);
    } passes[WRITER_PASS_LIMIT];

    int time_decimals;
    bool has_timestamp; /* else the sheet's is not spelt */
    bool groups_first;  /* by core, socket or node, a group's rows stand together */
    bool replaces_file; /* -o holds only the latest interval */
};

extern const struct writer table_writer, wide_writer, csv_writer, jsonl_writer, prometheus_writer;
extern const struct writer perf_csv_writer, perf_json_writer;

static inline void cell_add_time(struct sheet *sheet)
{
    strbuf_add_bytes(&sheet->text, strbuf_text(&sheet->time), sheet->time.length);
}

#endif
