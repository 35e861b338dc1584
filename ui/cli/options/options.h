/* The command line: one table of options feeds parsing, --help, the manual and completion. */
#ifndef PMTOP_CLI_OPTIONS_OPTIONS_H
#define PMTOP_CLI_OPTIONS_OPTIONS_H

#include "base/containers/cpuset.h"
#include "base/containers/strlist.h"
#include "catalog/catalog.h"
#include "catalog/load.h"
#include "catalog/search/search.h"

enum command_id {
    COMMAND_MONITOR,
    COMMAND_STAT,
    COMMAND_PROFILE,
    COMMAND_COMPARE,
    COMMAND_REPLAY,
    COMMAND_LIST,
    COMMAND_DESCRIBE,
    COMMAND_INFO,
    COMMAND_SELFTEST,
    COMMAND_CAPTURE,
    COMMAND_CPUMF,
    COMMAND_SETS,
    COMMAND_CATALOG,
    COMMAND_COUNT,
};

enum output_format {
    FORMAT_UNSET,
    FORMAT_TABLE,
    FORMAT_WIDE,
    FORMAT_CSV,
    FORMAT_JSONL,
    FORMAT_PROMETHEUS,
    FORMAT_FOLDED,
    FORMAT_PPROF,
    FORMAT_PERF_CSV,
    FORMAT_PERF_JSON,
};

enum row_split {
    SPLIT_NONE,
    SPLIT_CPU,
    SPLIT_CORE,
    SPLIT_CLUSTER,
    SPLIT_CACHE,
    SPLIT_DIE,
    SPLIT_SOCKET,
    SPLIT_NODE,
    SPLIT_PROCESS, /* this and those after it are by task */
    SPLIT_THREAD,
    SPLIT_NAME,
    SPLIT_CGROUP,
};

enum request_kind {
    REQUEST_EVENTS,
    REQUEST_METRICS,
    REQUEST_SET,
    REQUEST_TOPDOWN
};

/* One -e, -M or -s, or --topdown, which has no text. */
struct request {
    enum request_kind kind;
    const char *text;
    char *filter; /* of the --filter that follow it; or NULL */
};

/* For an option of which 0 is a value. */
struct run_count {
    bool is_given;
    uint64_t number;
};

/* The flags that `stat` shares with perf stat. */
struct stat_options {
    unsigned detail;               /* how often -d was given */
    uint64_t delay_ms, timeout_ms; /* 0 when not given */
    bool starts_disabled;          /* -D -1 */
    bool no_inherit, is_null, summary, no_csv_summary, append, sync;
    bool has_log_fd;
    int log_fd;
    enum mode mode;
    const char *control, *pre, *post, *cputype;
};

/* Strings point into argv. */
struct options {
    enum command_id command;
    char **words; /* what is not an option, ending in NULL: a COMMAND, names, a subcommand */
    size_t word_count;

    VEC(struct request) requests; /* in the order given */

    bool all_cpus;
    const char *cpus, *pids, *tids, *cgroup, *each_cgroup;
    uint64_t interval_ms, interval_count; /* 0 when not given */
    enum row_split split;
    bool no_merge;
    uint64_t topdown_levels; /* 0 without --topdown */
    const char *when, *from, *to;
    struct run_count around;
    bool profiles; /* at each firing */
    const char *sort;
    uint64_t top; /* 0 when not given */

    struct stat_options stat;
    struct run_count repeat, warmup;
    struct strlist limits;
    uint64_t duration_ms; /* of a profile; 0 when not given */
    uint64_t period;      /* the same */
    bool off_cpu;

    enum output_format format;
    const char *separator, *output, *record;

    const char *machine;
    struct catalog_options catalog;
    struct search_filter filter;
    bool groups; /* list the groups of metrics */

    const char *description; /* of a set to save */
    const char *name;        /* of a catalog to import */
    bool command_lines;
    bool json, force, ascii, no_color, no_mouse, help, version;

    struct {
        bool info, counters, all_counters, sampling, names;
    } cpumf;
};

#endif
