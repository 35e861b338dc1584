/* The inside of a selection, for src/session alone. */
#ifndef PMTOP_SESSION_SELECTION_STATE_H
#define PMTOP_SESSION_SELECTION_STATE_H

#include "count/count.h"
#include "session/catalogs.h"
#include "stats/watch.h"

/* A name as given, which may stand for several watches: "sched:*", "TopdownL1". */
struct choice {
    uint32_t number;
    char *name;
    char *filter;       /* or NULL */
    size_t watch_count; /* as it was resolved */
};

/* Set `catalogs` in a zeroed one before use. */
struct selection {
    struct catalogs *catalogs;
    struct metric_context context;
    const struct counting *counting;  /* judges events against the target; may be NULL */
    struct recorded_events *recorded; /* in a replay; else NULL */

    /* The monitor's: P cores come before E cores, and the overview has one clock. */
    bool for_screen;
    bool quick, prints_command_lines; /* as selection.h describes them */
    enum mode mode;

    struct watch_list watches;      /* in the order shown */
    struct watch_list view_watches; /* counted like those, but owned by a view and not saved */
    VEC(struct choice) choices;
    struct strlist user_metrics; /* each "NAME=FORMULA" */
    uint32_t last_choice;
};

/* Frees its watches too, and leaves it empty. */
static inline void watch_list_free(struct watch_list *watches)
{
    vec_each(watch, watches)
        watch_free(*watch);
    vec_free(watches);
}

/* An empty one in which names mean what they do in `model`. */
static inline struct selection selection_like(const struct selection *model)
{
    return (struct selection){model->catalogs, model->context,    model->counting,
                              model->recorded, model->for_screen, .mode = model->mode};
}

/* The chosen watches, then the views'. */
static inline size_t selection_count_all(const struct selection *selection)
{
    return selection->watches.count + selection->view_watches.count;
}

static inline struct watch *selection_watch_at(const struct selection *selection, size_t index)
{
    const size_t chosen = selection->watches.count;
    return index < chosen ? selection->watches.items[index]
                          : selection->view_watches.items[index - chosen];
}

#endif
