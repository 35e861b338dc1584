#include "cli/options/option_table.h"

#include <fcntl.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/options/descriptor.h"

const struct command_spec command_specs[COMMAND_COUNT] = {
    [COMMAND_MONITOR] = {"", "[OPTIONS] [-- COMMAND...]", "Watch counters in the terminal", NULL},
    [COMMAND_STAT] = {"stat", "[OPTIONS] [[--] COMMAND...]", "Count, and print rows",
                      "With a COMMAND and no -I, one total is printed at its end."},
    [COMMAND_PROFILE] = {"profile", "[OPTIONS] [[--] COMMAND...]",
                         "Find the functions that cause an event",
                         "It samples until the target ends, --duration passes, or Ctrl-C."},
    [COMMAND_COMPARE] =
        {"compare", "[OPTIONS] 'COMMAND' 'COMMAND'...", "Show how commands differ from the first",
         "Each command is one argument, and runs without a shell. They run in rounds,\n"
         "in random order, and each change has a 95% interval."},
    [COMMAND_REPLAY] = {"replay", "FILE [OPTIONS]", "Open a recording, or a log of perf stat",
                        "With --format, -x or -j it is printed as stat would print it."},
    [COMMAND_LIST] = {"list", "[OPTIONS] [WORD...]", "Search the catalog, best match first", NULL},
    [COMMAND_DESCRIBE] = {"describe", "[OPTIONS] NAME...",
                          "Show all that is known about an event or metric", NULL},
    [COMMAND_INFO] = {"info", "[OPTIONS]", "Show the CPU, its counters and your permissions", NULL},
    [COMMAND_SELFTEST] =
        {"selftest", "[--json]", "Check whether this machine's counters tell the truth",
         "It counts workloads with known answers, and exits with 1 if a check fails."},
    [COMMAND_CAPTURE] = {"capture", "[-o FILE]", "Write this machine's description, for --machine",
                         NULL},
    [COMMAND_CPUMF] = {"cpumf", "[-i|-c|-C|-s] [-n]", "Show s390's measurement facilities", NULL},
    [COMMAND_SETS] = {"sets", "list|show|save|delete|perf [NAME] [OPTIONS]",
                      "Manage sets of events and metrics",
                      "list         List the presets and your saved sets\n"
                      "show NAME    Show what a set holds, and what of it counts here\n"
                      "save NAME    Save what -e, -M and -s name\n"
                      "delete NAME  Delete a saved set\n"
                      "perf NAME    Print a perf stat command for the same events"},
    [COMMAND_CATALOG] = {"catalog", "list|models|import|update|remove|check [ARGUMENT] [OPTIONS]",
                         "Manage the vendors' event catalogs",
                         "list              List the imported catalogs\n"
                         "models            List the names that --model takes\n"
                         "import [PATH]     Import a folder or an archive, such as kernel sources\n"
                         "update [GIT-URL]  Fetch the event tables from Linux's git repository\n"
                         "remove NAME       Remove an imported catalog\n"
                         "check PATH        Report the faults in a catalog's files"},
};

static void *field_of(struct options *options, const struct option_spec *spec)
{
    return (char *)options + spec->field;
}

#define TAKER(function)                                                          \
    static bool function(__attribute__((unused)) struct options *options,        \
                         __attribute__((unused)) const struct option_spec *spec, \
                         __attribute__((unused)) const char *value,              \
                         __attribute__((unused)) struct error *err)

TAKER(take_flag)
{
    *(bool *)field_of(options, spec) = true;
    return true;
}

TAKER(take_text)
{
    const char **text = field_of(options, spec);
    if (*text && !text_equal(*text, value))
        return error_usage(err, "--%s is given twice, as '%s' and '%s'; give it once", spec->name,
                           *text, value);
    *text = value;
    return true;
}

TAKER(take_each)
{
    strlist_add(field_of(options, spec), value);
    return true;
}

TAKER(take_request)
{
    *vec_add(&options->requests) =
        (struct request){.kind = (enum request_kind)spec->field, .text = value};
    return true;
}

TAKER(take_interval)
{
    uint64_t *ms = field_of(options, spec);
    if (number_parse(value, ms) && *ms >= INTERVAL_MIN_MS && *ms <= INTERVAL_MAX_MS)
        return true;
    return error_usage(err, "-I takes a whole number of milliseconds from %d to %d, not '%s'",
                       INTERVAL_MIN_MS, INTERVAL_MAX_MS, value);
}

TAKER(take_count)
{
    uint64_t *count = field_of(options, spec);
    return (number_parse(value, count) && *count) ||
           error_usage(err, "-n takes a number of intervals, 1 or more, not '%s'%s", value,
                       options->command == COMMAND_STAT ? "; perf's -n is --null here" : "");
}

TAKER(take_top)
{
    return (number_parse(value, &options->top) && options->top) ||
           error_usage(err, "--%s takes a number of rows, 1 or more, not '%s'", spec->name, value);
}

TAKER(take_run_count)
{
    enum {
        MOST_RUNS = 1000000
    };
    struct run_count *count = field_of(options, spec);
    count->is_given = true;
    return (number_parse(value, &count->number) && count->number <= MOST_RUNS) ||
           error_usage(err, "--%s takes a whole number up to %d, not '%s'", spec->name, MOST_RUNS,
                       value);
}

/* --td-level has a value, and --topdown none. */
TAKER(take_topdown)
{
    enum {
        USUAL_LEVELS = 2,
        MOST_LEVELS = 99
    };
    if (!options->topdown_levels) {
        *vec_add(&options->requests) = (struct request){.kind = REQUEST_TOPDOWN};
        options->topdown_levels = USUAL_LEVELS;
    }
    uint64_t *levels = &options->topdown_levels;
    return !value || (number_parse(value, levels) && *levels && *levels <= MOST_LEVELS) ||
           error_usage(err, "--%s takes a number of levels from 1 to %d, not '%s'", spec->name,
                       MOST_LEVELS, value);
}

TAKER(take_split)
{
    if (options->split != SPLIT_NONE && options->split != spec->field)
        return error_usage(err, "choose one of -A and the --per- options; --%s is the second",
                           spec->name);
    options->split = (enum row_split)spec->field;
    return true;
}

static bool choose_format(struct options *options, enum output_format format, struct error *err)
{
    if (options->format != FORMAT_UNSET && options->format != format)
        return error_usage(err, "choose one output format: --format, -x or -j");
    options->format = format;
    return true;
}

const char *option_format_name(enum output_format format, enum command_id command)
{
    const bool is_profile = command == COMMAND_PROFILE;
    const char *const names[] = {
        [FORMAT_TABLE] = "table",
        [FORMAT_WIDE] = is_profile || command == COMMAND_COMPARE ? NULL : "wide",
        [FORMAT_CSV] = "csv",
        [FORMAT_JSONL] = "jsonl",
        [FORMAT_PROMETHEUS] = is_profile || command == COMMAND_COMPARE ? NULL : "prometheus",
        [FORMAT_FOLDED] = is_profile ? "folded" : NULL,
        [FORMAT_PPROF] = is_profile ? "pprof" : NULL,
    };
    return format < COUNT_OF(names) ? names[format] : NULL;
}

bool option_words_are_a_command(enum command_id command)
{
    return command == COMMAND_STAT || command == COMMAND_PROFILE;
}

TAKER(take_format)
{
    for (enum output_format format = FORMAT_TABLE; format < FORMAT_PERF_CSV; format++) {
        if (text_equal_any_case(option_format_name(format, options->command), value))
            return choose_format(options, format, err);
    }
    return error_usage(err, "--%s takes %s, not '%s'", spec->name, spec->help, value);
}

TAKER(take_period)
{
    return (number_parse(value, &options->period) && options->period &&
            options->period <= INT64_MAX) ||
           error_usage(err, "--%s takes a number of events, 1 or more, not '%s'", spec->name,
                       value);
}

TAKER(take_duration)
{
    double seconds = 0;
    const bool valid = number_parse_real(value, &seconds) && seconds * 1000 >= INTERVAL_MIN_MS &&
                       seconds * 1000 <= INTERVAL_MAX_MS;
    options->duration_ms = valid ? (uint64_t)(seconds * 1000 + 0.5) : 0;
    return valid || error_usage(err, "--%s takes seconds from %g to %d, not '%s'", spec->name,
                                INTERVAL_MIN_MS / 1000.0, INTERVAL_MAX_MS / 1000, value);
}

TAKER(take_perf_layout)
{
    if (value)
        options->separator = text_equal(value, "\\t") ? "\t" : value;
    return choose_format(options, (enum output_format)spec->field, err);
}

TAKER(take_source)
{
    for (enum source source = SOURCE_KERNEL; source <= SOURCE_USER; source++) {
        if (text_equal_any_case(source_name(source), value)) {
            options->filter.by_source = true;
            options->filter.source = source;
            return true;
        }
    }
    return error_usage(err,
                       "--%s takes kernel, builtin, libpfm4, pmu-events, perfmon, oprofile or "
                       "user, not '%s'",
                       spec->name, value);
}

TAKER(take_nothing)
{
    return true;
}

TAKER(take_detail)
{
    options->stat.detail++;
    return true;
}

TAKER(take_delay)
{
    struct stat_options *stat = &options->stat;
    stat->starts_disabled = text_equal(value, "-1");
    stat->delay_ms = 0;
    return stat->starts_disabled ||
           (number_parse(value, &stat->delay_ms) && stat->delay_ms <= INT32_MAX) ||
           error_usage(err, "-D takes milliseconds, or -1 to wait for --control, not '%s'", value);
}

TAKER(take_timeout)
{
    uint64_t *ms = &options->stat.timeout_ms;
    return (number_parse(value, ms) && (!*ms || *ms >= INTERVAL_MIN_MS) && *ms <= INT32_MAX) ||
           error_usage(err, "--timeout takes a whole number of milliseconds, %d or more, not '%s'",
                       INTERVAL_MIN_MS, value);
}

TAKER(take_log_fd)
{
    options->stat.has_log_fd = true;
    return descriptor_parse(value, O_WRONLY, &options->stat.log_fd, err) ||
           error_prefix(err, "--log-fd");
}

TAKER(take_mode)
{
    if (options->stat.mode != MODE_ALL && options->stat.mode != spec->field)
        return error_usage(err, "choose one of --all-user and --all-kernel; both count without");
    options->stat.mode = (enum mode)spec->field;
    return true;
}

/* As in perf it is for all events of the -e before it, and several must all hold. */
TAKER(take_filter)
{
    struct request *last =
        options->requests.count ? &options->requests.items[options->requests.count - 1] : NULL;
    if (!last || last->kind != REQUEST_EVENTS)
        return error_usage(err, "--filter must follow its tracepoint, as in "
                                "-e syscalls:sys_enter_write --filter 'fd == 1'");
    char *earlier = last->filter;
    last->filter = earlier ? mem_printf("(%s) && (%s)", earlier, value) : mem_strdup(value);
    free(earlier);
    return true;
}

enum {
    MONITOR = 1U << COMMAND_MONITOR,
    STAT = 1U << COMMAND_STAT,
    PROFILE = 1U << COMMAND_PROFILE,
    COMPARE = 1U << COMMAND_COMPARE,
    REPLAY = 1U << COMMAND_REPLAY,
    LIST = 1U << COMMAND_LIST,
    DESCRIBE = 1U << COMMAND_DESCRIBE,
    INFO = 1U << COMMAND_INFO,
    SELFTEST = 1U << COMMAND_SELFTEST,
    CAPTURE = 1U << COMMAND_CAPTURE,
    CPUMF = 1U << COMMAND_CPUMF,
    SETS = 1U << COMMAND_SETS,
    CATALOG = 1U << COMMAND_CATALOG,
    EVERY = (1U << COMMAND_COUNT) - 1,
    COUNTING = MONITOR | STAT,
    WATCHING = COUNTING | REPLAY,
    PRINTING = STAT | REPLAY,
};

#define FLAG(member) take_flag, offsetof(struct options, member)
#define TEXT(member) take_text, offsetof(struct options, member)

/* clang-format off */
const struct option_spec option_specs[] = {
    {'e', "event", NULL, "LIST", WATCHING | COMPARE | SETS,
     "Events or metrics, separated by commas", take_request, REQUEST_EVENTS},
    {'M', "metrics", NULL, "LIST", WATCHING | COMPARE | SETS,
     "Metrics or groups of them; or one NAME=FORMULA", take_request, REQUEST_METRICS},
    {'s', "set", NULL, "NAME", WATCHING | COMPARE | SETS,
     "A saved set, a preset, or a set's file", take_request, REQUEST_SET},
    {0, "topdown", NULL, NULL, PRINTING, "The top-down tree, with its bottleneck", take_topdown, 0},
    {0, "td-level", NULL, "N", PRINTING, "The same, to that many levels (2)", take_topdown, 0},
    {0, "filter", NULL, "EXPR", COUNTING | COMPARE | SETS,
     "Count the tracepoints of the last -e only where EXPR holds", take_filter, 0},

    {'e', "event", NULL, "EVENT", PROFILE,
     "The event to sample (cycles, or else cpu-clock)", take_request, REQUEST_EVENTS},
    {0, "off-cpu", NULL, NULL, PROFILE, "Measure where threads wait", FLAG(off_cpu)},
    {'c', "period", NULL, "N", PROFILE, "One sample for each N events", take_period, 0},
    {0, "duration", NULL, "SECONDS", PROFILE, "Stop after that long", take_duration, 0},

    {'a', "all-cpus", NULL, NULL, COUNTING | PROFILE,
     "Count on all CPUs (the default without a COMMAND)", FLAG(all_cpus)},
    {'C', "cpu", NULL, "LIST", COUNTING | PROFILE,
     "Count on these CPUs, such as 0-3,8", TEXT(cpus)},
    {'p', "pid", NULL, "PIDS", COUNTING | PROFILE,
     "Count these processes, and what they start", TEXT(pids)},
    {'t', "tid", NULL, "TIDS", COUNTING | PROFILE, "Count these threads alone", TEXT(tids)},
    {'G', "cgroup", NULL, "CGROUPS", COUNTING | PROFILE,
     "Count the tasks of a cgroup, or of each of several", TEXT(cgroup)},
    {0, "for-each-cgroup", NULL, "PATTERNS", COUNTING,
     "Count each cgroup that a name or a regex matches", TEXT(each_cgroup)},
    {'I', "interval-print", "interval", "MS", COUNTING | SETS,
     "The interval in milliseconds (1000; at least 10)",
     take_interval, offsetof(struct options, interval_ms)},
    {'n', "interval-count", NULL, "N", WATCHING,
     "Stop after N intervals", take_count, offsetof(struct options, interval_count)},

    {'r', "repeat", NULL, "N", STAT, "Run the COMMAND N times, and print the means (0: for ever)",
     take_run_count, offsetof(struct options, repeat)},
    {'r', "repeat", NULL, "N", COMPARE, "Run each command N times (30; at least 6)",
     take_run_count, offsetof(struct options, repeat)},
    {0, "warmup", NULL, "N", COMPARE, "Run N rounds before those (1)",
     take_run_count, offsetof(struct options, warmup)},
    {0, "limit", NULL, "NAME=+5%", COMPARE, "Exit with 3 if NAME clearly changed by more; or =-3%",
     take_each, offsetof(struct options, limits)},

    {'A', "no-aggr", "per-cpu", NULL, WATCHING, "A row for each CPU", take_split, SPLIT_CPU},
    {0, "per-core", NULL, NULL, WATCHING, "A row for each core", take_split, SPLIT_CORE},
    {0, "per-cluster", NULL, NULL, WATCHING, "A row for each cluster", take_split, SPLIT_CLUSTER},
    {0, "per-cache", NULL, NULL, WATCHING,
     "A row for each last-level cache", take_split, SPLIT_CACHE},
    {0, "per-die", NULL, NULL, WATCHING, "A row for each die", take_split, SPLIT_DIE},
    {0, "per-socket", NULL, NULL, WATCHING, "A row for each socket", take_split, SPLIT_SOCKET},
    {0, "per-node", NULL, NULL, WATCHING, "A row for each NUMA node", take_split, SPLIT_NODE},
    {0, "per-process", NULL, NULL, WATCHING, "A row for each process", take_split, SPLIT_PROCESS},
    {0, "per-thread", NULL, NULL, PRINTING, "A row for each thread", take_split, SPLIT_THREAD},
    {0, "per-name", NULL, NULL, PRINTING, "A row for each process name", take_split, SPLIT_NAME},
    {0, "per-cgroup", NULL, NULL, PRINTING, "A row for each cgroup", take_split, SPLIT_CGROUP},
    {0, "no-merge", NULL, NULL, STAT, "A row for each instance of an uncore PMU", FLAG(no_merge)},
    {0, "sort", NULL, "NAME", PRINTING, "Order the rows by this event, largest first", TEXT(sort)},
    {0, "top", NULL, "N", PRINTING, "Only the N largest rows, or events", take_top, 0},

    {0, "format", NULL, "FORMAT", PRINTING, "table, wide, csv, jsonl or prometheus", take_format, 0},
    {0, "format", NULL, "FORMAT", PROFILE, "table, csv, jsonl, folded or pprof", take_format, 0},
    {0, "format", NULL, "FORMAT", COMPARE, "table, csv or jsonl", take_format, 0},
    {'x', "field-separator", NULL, "SEP", PRINTING,
     "Print as perf stat -x does", take_perf_layout, FORMAT_PERF_CSV},
    {'j', "json-output", NULL, NULL, PRINTING,
     "Print as perf stat -j does", take_perf_layout, FORMAT_PERF_JSON},
    {'o', "output", NULL, "FILE", PRINTING | COMPARE | CAPTURE | PROFILE, "Write to FILE", TEXT(output)},
    {0, "record", NULL, "FILE", COUNTING, "Also write a recording", TEXT(record)},
    {0, "when", NULL, "FORMULA", WATCHING, "Only the intervals in which this holds", TEXT(when)},
    {0, "around", NULL, "N", COUNTING, "With --when, record N more on each side (30)",
     take_run_count, offsetof(struct options, around)},
    {0, "profile", NULL, NULL, COUNTING, "With --when, record a profile when it fires", FLAG(profiles)},
    {0, "from", NULL, "TIME", REPLAY, "Start at these seconds, or this time of day", TEXT(from)},
    {0, "to", NULL, "TIME", REPLAY, "End there", TEXT(to)},
    {0, "command-lines", NULL, NULL, WATCHING,
     "Put processes' command lines in recordings and rows", FLAG(command_lines)},

    {0, "available", NULL, NULL, LIST, "Only what can count here", FLAG(filter.only_available)},
    {0, "metrics", NULL, NULL, LIST, "Only metrics", FLAG(filter.only_metrics)},
    {0, "groups", NULL, NULL, LIST, "The groups of metrics, with their members", FLAG(groups)},
    {0, "source", NULL, "SOURCE", LIST,
     "Only kernel, builtin, libpfm4, pmu-events, perfmon or oprofile", take_source, 0},
    {0, "all", NULL, NULL, LIST, "Deprecated entries too", FLAG(filter.with_deprecated)},

    {'i', "info", NULL, NULL, CPUMF, "The facilities in detail", FLAG(cpumf.info)},
    {'c', "list-counters", NULL, NULL, CPUMF, "The authorized counters", FLAG(cpumf.counters)},
    {'C', "list-all-counters", NULL, NULL, CPUMF,
     "All counters, authorized or not", FLAG(cpumf.all_counters)},
    {'s', "list-sampling-events", NULL, NULL, CPUMF, "The sampling events", FLAG(cpumf.sampling)},
    {'n', "name", NULL, NULL, CPUMF, "Spell counters by name, not number", FLAG(cpumf.names)},

    {0, "description", NULL, "TEXT", SETS, "What the saved set is for", TEXT(description)},
    {0, "name", NULL, "NAME", CATALOG, "The name to keep the catalog under", TEXT(name)},
    {0, "force", NULL, NULL, COUNTING | COMPARE | PROFILE | REPLAY | CAPTURE | SETS | CATALOG,
     "Replace an existing set, recording or catalog", FLAG(force)},

    {0, "machine", NULL, "FILE|NAME", EVERY,
     "Look at a described machine; nothing is counted", TEXT(machine)},
    {0, "model", NULL, "ID|NAME", EVERY & ~CAPTURE,
     "Use another CPU's catalog", TEXT(catalog.model)},
    {0, "catalog", NULL, "PATH", EVERY & ~CAPTURE,
     "Also load this tree or file, ahead of the others",
     take_each, offsetof(struct options, catalog.paths)},
    {0, "json", NULL, NULL, LIST | DESCRIBE | INFO | SELFTEST | SETS | CATALOG,
     "Print JSON", FLAG(json)},

    {0, "ascii", NULL, NULL, EVERY, "Draw with ASCII only", FLAG(ascii)},
    {0, "no-color", NULL, NULL, EVERY, "Use no colour, as with NO_COLOR", FLAG(no_color)},
    {0, "no-mouse", NULL, NULL, MONITOR | REPLAY,
     "Leave the mouse to the terminal", FLAG(no_mouse)},
    {'h', "help", NULL, NULL, EVERY, "Show this help", FLAG(help)},
    {'v', "version", NULL, NULL, CPUMF, "Show the version", FLAG(version)},
    {0, "version", NULL, NULL, EVERY & ~CPUMF, "Show the version", FLAG(version)},

    {.help = "As in perf stat"},
    {'d', "detailed", NULL, NULL, STAT,
     "Add cache events; -dd adds TLBs, -ddd prefetches", take_detail, 0},
    {0, "null", NULL, NULL, STAT, "Only time the COMMAND", FLAG(stat.is_null)},
    {0, "pfm-events", NULL, "LIST", STAT, "The same as -e", take_request, REQUEST_EVENTS},
    {0, "all-user", NULL, NULL, STAT, "Count user mode only", take_mode, MODE_USER},
    {0, "all-kernel", NULL, NULL, STAT, "Count kernel mode only", take_mode, MODE_KERNEL},
    {0, "cputype", NULL, "TYPE", STAT, "Count on one core type, such as atom", TEXT(stat.cputype)},
    {'i', "no-inherit", NULL, NULL, STAT,
     "Leave out new threads and children", FLAG(stat.no_inherit)},
    {'D', "delay", NULL, "MS", STAT, "Start counting after MS; -1: on --control", take_delay, 0},
    {0, "timeout", NULL, "MS", STAT, "Stop after MS, and print one total", take_timeout, 0},
    {0, "control", NULL, "CHANNEL", STAT,
     "Take enable and disable from fifo:CTL[,ACK] or fd:CTL[,ACK]", TEXT(stat.control)},
    {0, "pre", NULL, "COMMAND", STAT, "Run this in a shell before each run", TEXT(stat.pre)},
    {0, "post", NULL, "COMMAND", STAT, "And this after each that succeeds", TEXT(stat.post)},
    {'S', "sync", NULL, NULL, STAT, "Flush the disk caches before each run", FLAG(stat.sync)},
    {0, "summary", NULL, NULL, STAT, "Print the totals after the intervals", FLAG(stat.summary)},
    {0, "no-csv-summary", NULL, NULL, STAT,
     "With -x, do not start those with 'summary'", FLAG(stat.no_csv_summary)},
    {0, "append", NULL, NULL, STAT, "Add to the file of -o", FLAG(stat.append)},
    {0, "log-fd", NULL, "N", STAT, "Write the rows to that file descriptor", take_log_fd, 0},

    {.help = "Taken from perf stat, and without effect"},
    {'B', "big-num", NULL, NULL, STAT, "The table always groups digits", take_nothing, 0},
    {0, "no-big-num", NULL, NULL, STAT, "The other formats never do", take_nothing, 0},
    {'v', "verbose", NULL, NULL, STAT, "Reasons are always given", take_nothing, 0},
    {0, "scale", NULL, NULL, STAT, "Multiplexed counts are always scaled", take_nothing, 0},
    {0, "metric-no-group", NULL, NULL, STAT, "pmtop plans the groups itself", take_nothing, 0},
    {0, "metric-no-merge", NULL, NULL, STAT, "And which counters are shared", take_nothing, 0},
    {0, "metric-no-threshold", NULL, NULL, STAT,
     "Only --topdown counts for thresholds", take_nothing, 0},
};
/* clang-format on */

const size_t option_spec_count = COUNT_OF(option_specs);

bool option_serves(const struct option_spec *spec, enum command_id command)
{
    return spec->commands & 1U << command;
}

enum command_id command_by_word(const char *word, size_t edits)
{
    for (enum command_id id = COMMAND_STAT; id < COMMAND_COUNT; id++) {
        if (edits ? text_distance(command_specs[id].word, word, edits) <= edits
                  : text_equal(command_specs[id].word, word))
            return id;
    }
    return COMMAND_MONITOR;
}

const struct option_spec *option_by_letter(int letter, enum command_id command)
{
    for (size_t i = 0; letter && i < option_spec_count; i++) {
        if (option_specs[i].letter == letter && option_serves(&option_specs[i], command))
            return &option_specs[i];
    }
    return NULL;
}
