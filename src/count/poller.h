/* The two threads of COUNT_IN_BACKGROUND: a poller that makes frames, and a worker that opens and
 * closes. The caller never waits for either, since it never takes the engine's lock. */
#ifndef PMTOP_COUNT_POLLER_H
#define PMTOP_COUNT_POLLER_H

#include "count/ticker.h"

struct poller;

/* `wake_fd` is an eventfd, kept readable while a frame waits. NULL on failure. */
struct poller *poller_start(struct engine *engine, struct ticker *ticker, int wake_fd,
                            struct error *err);

/* Waits for at most the one open or close that is under way. */
void poller_stop(struct poller *poller);

/* Copies the requests. They replace any that the worker has not begun. */
void poller_request(struct poller *poller, const struct requested_events *requests);

void poller_set_interval(struct poller *poller, uint32_t interval_ms);

/* As count_take(). */
const struct frame *poller_take(struct poller *poller);

#endif
