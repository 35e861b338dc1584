#include "cli/options/perf_advice.h"

#include "base/containers/vec.h"

struct advice {
    const char *words;   /* each between blanks */
    const char *instead; /* or NULL */
};

static const struct advice flags[] = {
    {" -T --transaction ", "use -M transaction, where the CPU's catalog has that group"},
    {" --smi-cost ", "-a -M smi_count tells how many there were"},
    {" --iostat ", "'pmtop list iio' finds the events of the I/O ports"},
    {" --metric-only ", "-M prints only metrics, and --format wide puts them on one line"},
    {" --interval-clear ", "pmtop without 'stat' redraws the screen at each interval"},
    {" --table ", "-r 0 prints each run, and 'pmtop compare' the lowest and the highest"},
    {" --quiet ", "-o /dev/null drops the rows"},
    {" --no-scale ", "a raw count is value times coverage, in --format csv"},
    {" --hybrid-merge ", "core types count different things, so each has its row; --cputype "
                         "picks one"},
    {" --percore-show-thread ", "use --per-core"},
    {" --bpf-counters --bpf-attr-map ", "leave it out, which gives the same counts"},
    {" -g --group ", "write the events in braces: -e '{cycles,instructions}'"},
    {" --no-metric-only ", "name the events that you want to see with -e"},
    {" -c ", "leave it out, as counts are always scaled"},
    {" -b --bpf-prog --record-tpebs ", NULL},
};

static const struct advice commands[] = {
    {" record ", "'pmtop profile' finds the functions that cause an event, and 'pmtop stat "
                 "--record FILE' records counts"},
    {" report ", "'pmtop profile' reports when it ends, and 'pmtop replay' opens recorded counts"},
    {" top annotate ", "run pmtop, and open its Functions view; or use 'pmtop profile'"},
    {" script ", "'pmtop profile --format folded' writes stacks for a flame graph"},
    {" diff ", "use 'pmtop compare'"},
    {" sched ", "'pmtop profile --off-cpu' shows where threads wait"},
    {" trace ", "pmtop stat -e 'syscalls:sys_enter_*' counts system calls"},
    {" test ", "use 'pmtop selftest'"},
    {" version ", "use 'pmtop --version'"},
    {" evlist ", "'pmtop describe NAME' shows an event's encoding"},
    {" probe ", "pmtop counts the probes that perf probe has made"},
    {" archive bench buildid-cache buildid-list c2c config daemon data ftrace inject iostat "
     "kallsyms kmem kvm kwork lock mem timechart ",
     NULL},
};

static const struct advice stat_commands[] = {
    {" record ", "use 'pmtop stat --record FILE'"},
    {" report ", "use 'pmtop replay FILE'"},
};

static bool advise(const struct advice *table, size_t count, const char *whose, const char *word,
                   struct error *err)
{
    char *key = mem_printf(" %s ", word);
    size_t i = 0;
    while (i < count && !strstr(table[i].words, key))
        i++;
    free(key);
    if (i < count)
        error_usage(err, "%s%s is not supported%s%s", whose, word, table[i].instead ? "; " : "",
                    table[i].instead ? table[i].instead : "");
    return i < count;
}

bool perf_advice_on_flag(const char *written, struct error *err)
{
    return advise(flags, COUNT_OF(flags), "perf stat's ", written, err);
}

bool perf_advice_on_command(const char *word, struct error *err)
{
    return advise(commands, COUNT_OF(commands), "perf ", word, err);
}

bool perf_advice_on_stat_command(const char *word, struct error *err)
{
    return advise(stat_commands, COUNT_OF(stat_commands), "perf stat ", word, err);
}
