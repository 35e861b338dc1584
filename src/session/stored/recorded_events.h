/* The events and metrics that a file has at one point, found by any of their names. */
#ifndef PMTOP_SESSION_STORED_RECORDED_EVENTS_H
#define PMTOP_SESSION_STORED_RECORDED_EVENTS_H

#include "record/header.h"
#include "session/catalogs.h"
#include "stats/watch.h"

struct recorded_watch {
    json_t *json;
    struct watch *watch;
    const char *choice; /* the name that it came from */
};

struct recorded_event {
    const struct event *event;
    uint32_t counter;
    bool is_part; /* one uncore instance, or filtered, so not what its name means in a formula */
    char *name, *core_type; /* as event_name_parse() leaves them */
    enum mode mode;
    const char *identity; /* the catalog's main name; NULL until it is needed */
};

/* Set `catalogs` and `is_log` in a zeroed one. */
struct recorded_events {
    struct catalogs *catalogs;
    bool is_log;
    const char *path; /* to look ahead in for a name; NULL where that is not possible */
    bool rebuilding;  /* an unknown name is no mistake of the user's now */
    bool is_by_cpu_or_core;
    VEC(struct recorded_watch) watches; /* the selection's, then the views' watches */
    size_t selected_count;
    VEC(struct recorded_event) events;
    bool only_user_mode; /* as when perf lacked the right to count more */
};

/* Replaces what it holds. */
bool recorded_load(struct recorded_events *recorded, const struct record_header *header,
                   struct error *err);
void recorded_clear(struct recorded_events *recorded);

/* A new watch, with its counters. */
struct watch *recorded_copy_watch(const struct recorded_events *recorded, size_t index);

/* An event that has a counter, by a name in any case or through an alias; or NULL. */
const struct recorded_event *recorded_find(struct recorded_events *recorded, const char *name,
                                           const char *core_type);

/* For a name that was not found: whether that is only for want of a core type. */
bool recorded_has_by_core_type(struct recorded_events *recorded, const char *name);

/* Appends new watches for a name as the user gives it, a pattern too. */
void recorded_recall(struct recorded_events *recorded, const char *name, bool only_metrics,
                     struct watch_list *watches);

#endif
