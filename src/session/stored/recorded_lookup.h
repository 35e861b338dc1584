/* What a name means in a replay, where the file stands before the catalog and the counters. */
#ifndef PMTOP_SESSION_STORED_RECORDED_LOOKUP_H
#define PMTOP_SESSION_STORED_RECORDED_LOOKUP_H

#include "session/stored/recorded_events.h"

/* Appends the recorded watches that a name stands for, or one that says why there are none. Appends
 * nothing where the catalog is to resolve the name or to refuse it. */
void recorded_look_up(struct recorded_events *recorded, const char *name, bool only_metrics,
                      struct watch_list *watches);

/* The `find_event` of a struct metric_context, whose `data` are the recorded events. */
bool recorded_find_input(void *data, const char *identifier, const char *core_type,
                         struct event *event, struct error *err);

/* Gives a watch its counters, or says why it has none. */
void recorded_judge(struct recorded_events *recorded, struct watch *watch);

/* Replaces the counters of a watch that can count with those that the file has now. */
void recorded_find_counters(struct recorded_events *recorded, struct watch *watch);

#endif
