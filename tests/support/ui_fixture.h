/* The monitor's views without a terminal, on the fake kernel, in a home and a working folder of
 * their own. A test ends with ui_close(), as its teardown. */
#ifndef PMTOP_SUPPORT_UI_FIXTURE_H
#define PMTOP_SUPPORT_UI_FIXTURE_H

#include "support/counting.h"
#include "term/app/app.h"

#define ui_test(test) cmocka_unit_test_teardown(test, ui_close)

extern struct app ui;

/* Counts those events in the background. `script` is as for bench_open(). */
void ui_open(const char *script, enum target_kind target, const char *events);

/* Records some frames, and shows their replay in place of the counting. */
void ui_replay(int frames);

/* The same for a recording, by its path from the top of the project. */
void ui_replay_file(const char *path);

int ui_close(void **state);

/* Draws the picture after each key, as the monitor's loop does. */
void ui_type(const char *keys);

/* Lets an interval pass on the fake kernel's clock, and waits for a frame. */
void ui_tick(void);
void ui_await_frame(void);

#endif
