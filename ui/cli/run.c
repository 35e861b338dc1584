#include "cli/run.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands/catalog/catalog.h"
#include "cli/commands/catalog/describe.h"
#include "cli/commands/catalog/list.h"
#include "cli/commands/compare.h"
#include "cli/commands/machine/capture.h"
#include "cli/commands/machine/cpumf.h"
#include "cli/commands/machine/info.h"
#include "cli/commands/machine/selftest.h"
#include "cli/commands/monitor.h"
#include "cli/commands/profile.h"
#include "cli/commands/replay.h"
#include "cli/commands/sets.h"
#include "cli/commands/stat.h"
#include "cli/options/complete.h"
#include "cli/options/help.h"
#include "cli/options/parse.h"
#include "cli/out_of_memory.h"
#include "cli/output/console.h"

static int (*const commands[COMMAND_COUNT])(const struct invocation *call) = {
    [COMMAND_MONITOR] = command_monitor,   [COMMAND_STAT] = command_stat,
    [COMMAND_REPLAY] = command_replay,     [COMMAND_LIST] = command_list,
    [COMMAND_DESCRIBE] = command_describe, [COMMAND_INFO] = command_info,
    [COMMAND_SELFTEST] = command_selftest, [COMMAND_CAPTURE] = command_capture,
    [COMMAND_CPUMF] = command_cpumf,       [COMMAND_SETS] = command_sets,
    [COMMAND_COMPARE] = command_compare,   [COMMAND_CATALOG] = command_catalog,
    [COMMAND_PROFILE] = command_profile,
};

/* Or a file that we open would take such a descriptor's number, and get the messages or the rows.
 * Writing to it still fails, and a COMMAND still finds it closed. */
static void fill_closed_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            (void)!open("/dev/null", (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
    }
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

/* A failed write is to be reported, not fatal. A handler, unlike SIG_IGN, is not passed on to the
 * programs that we start. */
static void survive(int signal_number)
{
    struct sigaction action;
    if (sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
        action.sa_handler = do_nothing;
        sigaction(signal_number, &action, NULL);
    }
}

static int print_about(const struct options *options)
{
    struct strbuf text = {0};
    if (options->help)
        help_write(&text, options->command);
    else
        strbuf_add(&text, "pmtop " PMTOP_VERSION "\n");
    return console_print(&text);
}

int cli_run(int argc, char **argv, const struct host *host)
{
    fill_closed_descriptors();
    mem_on_exhaustion(out_of_memory_exit);
    json_use_checked_memory();
    setlocale(LC_CTYPE, "");
    survive(SIGPIPE);
    survive(SIGXFSZ);
    if (argc == 3 && text_equal(argv[1], "--complete"))
        return complete_line(argv[2], host);

    struct invocation call = {.host = host};
    struct error err;
    int status = EXIT_SUCCESS;
    if (!options_parse(&call.options, argc, argv, &err))
        status = console_fail(&err);
    else if (call.options.help || call.options.version)
        status = print_about(&call.options);
    else
        status = commands[call.options.command](&call);
    options_free(&call.options);
    return status;
}
