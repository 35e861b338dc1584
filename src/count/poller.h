/* The two threads of COUNT_IN_BACKGROUND: a poller that cuts frames, and a worker that opens and
 * closes. The caller never waits for either, since it never takes the engine's lock. */
#ifndef PMTOP_COUNT_POLLER_H
#define PMTOP_COUNT_POLLER_H

#include "count/ticker.h"

struct background;

/* `wake_fd` is an eventfd, kept readable while a frame waits. NULL on failure. */
struct background *background_start(struct engine *engine, struct ticker *ticker, int wake_fd,
                                    struct error *err);

/* Waits for at most the one open or close that is under way. */
void background_stop(struct background *background);

/* Copies the roster. It replaces one that has not been begun. */
void background_request(struct background *background, const struct roster *roster);

void background_set_interval(struct background *background, uint32_t interval_ms);

/* As count_take(). */
const struct frame *background_take(struct background *background);

#endif
