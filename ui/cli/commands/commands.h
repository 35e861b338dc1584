/* The commands, one file each, and what they share. Each returns the exit status. */
#ifndef PMTOP_CLI_COMMANDS_COMMANDS_H
#define PMTOP_CLI_COMMANDS_COMMANDS_H

#include "base/json.h"
#include "cli/options/options.h"

enum {
    EXIT_USAGE = 2
};

/* The computer that the program runs on. Tests put a fake one here. */
struct host {
    const struct kernel *kernel;
    struct reader *(*open_reader)(void);
};

struct invocation {
    const struct host *host;
    struct options options;
};

/* All of the program. */
int cli_run(int argc, char **argv, const struct host *host);

int command_monitor(const struct invocation *call);
int command_stat(const struct invocation *call);
int command_replay(const struct invocation *call);
int command_list(const struct invocation *call);
int command_describe(const struct invocation *call);
int command_info(const struct invocation *call);
int command_selftest(const struct invocation *call);
int command_capture(const struct invocation *call);
int command_cpumf(const struct invocation *call);
int command_sets(const struct invocation *call);
int command_catalog(const struct invocation *call);

/* The host, or what --machine describes. */
struct machine *cli_open_machine(const struct invocation *call, struct error *err);

/* The full catalog under --model and --catalog. Prints its warnings. */
struct catalog *cli_load_catalog(const struct invocation *call, const struct machine *machine,
                                 struct error *err);

#endif
