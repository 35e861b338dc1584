/* The monitor's views without a terminal, on the fake kernel, in a home and a working folder of
 * their own. A test ends with desk_close(), as its teardown. */
#ifndef PMTOP_SUPPORT_DESK_H
#define PMTOP_SUPPORT_DESK_H

#include "support/counting.h"
#include "term/app/app.h"

#define desk_test(test) cmocka_unit_test_teardown(test, desk_close)

extern struct app desk;

/* Counts those events in the background. `script` is as for bench_open(). */
void desk_open(const char *script, enum target_kind target, const char *events);

/* Records some frames, and shows their replay in place of the counting. */
void desk_replay(int frames);

int desk_close(void **state);

/* Draws the picture after each key, as the monitor's loop does. */
void desk_type(const char *keys);

/* Lets an interval pass on the fake kernel's clock, and waits for a frame. */
void desk_tick(void);
void desk_await_frame(void);

#endif
