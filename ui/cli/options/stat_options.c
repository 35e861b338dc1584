#include "cli/options/stat_options.h"

#include "cli/options/split.h"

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
