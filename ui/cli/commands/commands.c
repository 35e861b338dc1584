#include "cli/commands/commands.h"

#include "base/files/file.h"
#include "cli/output/console.h"

static struct machine *open_this_machine(const struct host *host)
{
    file_forget_trouble();
    struct machine *machine = machine_open(host->open_reader(), host->kernel);
    struct error trouble;
    if (!file_check_trouble(&trouble))
        console_say("warning: some CPUs or counters may be missing: %s", trouble.text);
    return machine;
}

struct machine *cli_open_machine(const struct invocation *call, struct error *err)
{
    if (!call->options.machine)
        return open_this_machine(call->host);
    struct reader *reader = reader_load(call->options.machine, err);
    return reader ? machine_open(reader, NULL) : NULL;
}

struct catalog *cli_load_catalog(const struct invocation *call, const struct machine *machine,
                                 struct error *err)
{
    struct strlist warnings = {0};
    struct catalog *catalog =
        catalog_load(machine, &call->options.catalog, CATALOG_FULL, &warnings, err);
    console_warn(&warnings);
    return catalog;
}

int cli_run_on_catalog(const struct invocation *call,
                       int (*command)(const struct options *, const struct catalog *))
{
    struct error err;
    struct machine *machine = cli_open_machine(call, &err);
    struct catalog *catalog = machine ? cli_load_catalog(call, machine, &err) : NULL;
    const int status = catalog ? command(&call->options, catalog) : console_fail(&err);
    catalog_free(catalog);
    machine_close(machine);
    return status;
}
