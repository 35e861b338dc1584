/* Closing descriptors without waiting for the kernel to let go of tracepoints. For the worker. */
#ifndef PMTOP_COUNT_GROUP_CLOSING_H
#define PMTOP_COUNT_GROUP_CLOSING_H

#include "count/group/group.h"
#include "count/group/opener.h"

/* Closes the descriptor, if any. One for each tracepoint is only switched off, and waits. */
void closing_release(struct opener *opener, struct event_fd *event_fd);

/* Closes one that waits, which may take 60 ms. False when there is none. */
bool closing_step(struct opener *opener);

/* Leaves all that wait to a short-lived process, which holds nothing else. */
void closing_abandon(struct opener *opener);

#endif
