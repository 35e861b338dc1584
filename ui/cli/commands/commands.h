/* What every command is given. Each has a file of its own, and returns the exit status. */
#ifndef PMTOP_CLI_COMMANDS_COMMANDS_H
#define PMTOP_CLI_COMMANDS_COMMANDS_H

#include "base/json.h"
#include "cli/options/options.h"

/* The computer that the program runs on. Tests put a fake one here. */
struct host {
    const struct kernel *kernel;
    struct reader *(*open_reader)(void);
};

struct invocation {
    const struct host *host;
    struct options options;
};

/* The host, or what --machine describes. */
struct machine *cli_open_machine(const struct invocation *call, struct error *err);

/* The full catalog under --model and --catalog. Prints its warnings. */
struct catalog *cli_load_catalog(const struct invocation *call, const struct machine *machine,
                                 struct error *err);

/* Runs a command that needs nothing but that catalog. */
int cli_run_on_catalog(const struct invocation *call,
                       int (*command)(const struct options *, const struct catalog *));

#endif
