/* A bar for a long load, which a key or a signal cuts short. */
#ifndef PMTOP_TERM_APP_PROGRESS_H
#define PMTOP_TERM_APP_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* `data` is the canvas. Returns whether to go on. */
bool progress_show(void *data, uint64_t done, uint64_t in_all);

#endif
