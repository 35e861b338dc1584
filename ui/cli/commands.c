#include "cli/commands.h"

#include "cli/console.h"

struct machine *cli_open_machine(const struct invocation *call, struct error *err)
{
    if (!call->options.machine)
        return machine_open(call->host->open_reader(), call->host->kernel);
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
