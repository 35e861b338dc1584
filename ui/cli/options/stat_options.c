#include "cli/options/stat_options.h"

#include <fcntl.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/options/descriptor.h"
#include "cli/options/split.h"

OPTION_TAKER(take_nothing)
{
    return true;
}

OPTION_TAKER(take_detail)
{
    options->stat.detail++;
    return true;
}

OPTION_TAKER(take_delay)
{
    struct stat_options *stat = &options->stat;
    stat->starts_disabled = text_equal(value, "-1");
    stat->delay_ms = 0;
    return stat->starts_disabled ||
           (number_parse(value, &stat->delay_ms) && stat->delay_ms <= INT32_MAX) ||
           error_usage(err, "-D takes milliseconds, or -1 to wait for --control, not '%s'", value);
}

OPTION_TAKER(take_timeout)
{
    uint64_t *ms = &options->stat.timeout_ms;
    return (number_parse(value, ms) && (!*ms || *ms >= INTERVAL_MIN_MS) && *ms <= INT32_MAX) ||
           error_usage(err, "--timeout takes a whole number of milliseconds, %d or more, not '%s'",
                       INTERVAL_MIN_MS, value);
}

OPTION_TAKER(take_log_fd)
{
    options->stat.has_log_fd = true;
    return descriptor_parse(value, O_WRONLY, &options->stat.log_fd, err) ||
           error_prefix(err, "--log-fd");
}

OPTION_TAKER(take_mode)
{
    if (options->stat.mode != MODE_ALL && options->stat.mode != spec->field)
        return error_usage(err, "choose one of --all-user and --all-kernel; both count without");
    options->stat.mode = (enum mode)spec->field;
    return true;
}

/* As in perf it is for all events of the -e before it, and several must all hold. */
OPTION_TAKER(take_filter)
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

static bool check_repeats(const struct options *options, struct error *err)
{
    if (!options->repeat.is_given || options->repeat.number == 1)
        return true;
    if (!options->word_count)
        return error_usage(err, "-r repeats a COMMAND; name one, such as 'sleep 1'");
    if (options->record)
        return error_usage(err, "a recording holds one run; leave out -r or --record");
    if (options->format == FORMAT_PROMETHEUS)
        return error_usage(err, "Prometheus's totals are of one run; leave out -r");
    if (split_is_by_task(options->split) && options->repeat.number && !options->interval_ms &&
        !options->interval_count)
        return error_usage(err, "each run has its own processes, so their rows have no mean; "
                                "-r 0 prints each run");
    return true;
}

bool stat_options_check(const struct options *options, struct error *err)
{
    const struct stat_options *stat = &options->stat;
    if (stat->has_log_fd && options->output)
        return error_usage(err, "choose one of -o and --log-fd");
    if (stat->timeout_ms && (options->interval_ms || options->interval_count))
        return error_usage(err, "--timeout gives one total; with -I, stop with -n INTERVALS");
    if (options->when && (options->repeat.is_given || stat->timeout_ms))
        return error_usage(err, "--when chooses intervals, and cannot go with %s; leave that out",
                           stat->timeout_ms ? "--timeout" : "-r");
    if (stat->starts_disabled && !stat->control)
        return error_usage(err, "with -D -1 nothing would ever be counted; add --control, through "
                                "which a program enables counting");
    if (options->format == FORMAT_PROMETHEUS && (stat->append || stat->summary))
        return error_usage(err, "Prometheus's file holds each total once; leave out %s",
                           stat->append ? "--append" : "--summary");
    return check_repeats(options, err);
}
