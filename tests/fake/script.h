/* Setting up the fake kernel and its machine from JSON; see docs/development/testing.md. */
#ifndef PMTOP_FAKE_SCRIPT_H
#define PMTOP_FAKE_SCRIPT_H

#include "fake/fake.h"

/* Starts the fake kernel, and returns a reader on its machine. A wrong script ends the process. */
struct reader *fake_run_script(const json_t *script, bool own_clock);

/* The description that the script's "machine", "cpus", "sockets", "threads" and "files" give. */
json_t *fake_describe(const json_t *script);

#endif
