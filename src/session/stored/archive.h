/* The events and metrics that a file has at one point, found by any of their names. */
#ifndef PMTOP_SESSION_STORED_ARCHIVE_H
#define PMTOP_SESSION_STORED_ARCHIVE_H

#include "record/setup.h"
#include "session/catalogs.h"
#include "stats/watch.h"

struct archived_watch {
    json_t *json;
    struct watch *watch;
    const char *choice; /* the name that it came from */
};

struct archived_event {
    const struct event *event;
    uint32_t counter;
    char *name, *core_type; /* as spelling_parse() leaves them */
    enum mode mode;
    const char *identity; /* the catalog's main name; NULL until it is needed */
};

/* Set `catalogs` and `is_log` in a zeroed one. */
struct archive {
    struct catalogs *catalogs;
    bool is_log;
    VEC(struct archived_watch) watches; /* the selection's, then the guests */
    size_t selected_count;
    VEC(struct archived_event) events;
    bool only_user_mode; /* as when perf lacked the right to count more */
};

/* Replaces what it holds. */
bool archive_load(struct archive *archive, const struct setup *setup, struct error *err);
void archive_clear(struct archive *archive);

/* A new watch, with its counters. */
struct watch *archive_copy_watch(const struct archive *archive, size_t index);

/* An event that has a counter, by a name in any case or through an alias; or NULL. */
const struct archived_event *archive_find(struct archive *archive, const char *name,
                                          const char *core_type);

/* For a name that was not found: whether that is only for want of a core type. */
bool archive_has_by_core_type(struct archive *archive, const char *name);

/* Appends new watches for a name as the user gives it, a pattern too. */
void archive_recall(struct archive *archive, const char *name, bool only_metrics,
                    struct watch_list *watches);

#endif
