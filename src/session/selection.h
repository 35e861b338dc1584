/* What the user chose to watch, by name, and the watches that those names stand for here. */
#ifndef PMTOP_SESSION_SELECTION_H
#define PMTOP_SESSION_SELECTION_H

#include "config/set.h"
#include "count/count.h"
#include "session/catalogs.h"
#include "stats/watch.h"

/* The built-in names that the monitor reads for itself. */
#define CPU_BUSY_METRIC "cpu_busy"
#define BUSY_FREQUENCY_METRIC "busy_frequency"
#define POWER_METRIC "package_power"
#define CPU_TIME_EVENT "task-clock"

/* A session has its own. These make one that counts nothing: for all CPUs of the catalogs' machine,
 * or to show what a set would give in place of `model`. The argument must outlive the result. */
struct selection *selection_create(struct catalogs *catalogs);
struct selection *selection_create_preview(const struct selection *model);
/* For those two. Takes NULL. */
void selection_destroy(struct selection *selection);

/* In the order shown. */
const struct watch_list *selection_watches(const struct selection *selection);
struct catalogs *selection_catalogs(const struct selection *selection);
const struct metric_context *selection_context(const struct selection *selection);

/* A quick one takes the quick catalog's word even where an import might overrule it. Its watches
 * are fit for a picture without numbers; session_load_set() puts the real ones in their place. */
void selection_set_quick(struct selection *selection, bool quick);
bool selection_is_quick(const struct selection *selection);

/* Has each process looked up in /proc, as for the screen. */
void selection_set_command_lines(struct selection *selection, bool printed);

/* Every event that is added later counts in that mode alone, whatever its modifiers say. */
void selection_set_mode(struct selection *selection, enum mode mode);

/* These append watches, those that cannot count too. An unknown name is a usage error. */

/* One event specification, metric or group of metrics; with `formula`, the user's own metric. */
bool selection_add(struct selection *selection, const char *name, const char *formula,
                   struct error *err);

/* One metric or group of metrics, even if an event has the same name. */
bool selection_add_metric(struct selection *selection, const char *name, struct error *err);

/* The arguments of -e and of -M. */
bool selection_add_events(struct selection *selection, const char *list, struct error *err);
bool selection_add_metrics(struct selection *selection, const char *list, struct error *err);

/* The argument of -e with the kernel's filter, or NULL. With one, all must be tracepoints. */
bool selection_add_filtered(struct selection *selection, const char *list, const char *filter,
                            struct error *err);

/* The top-down tree down to that level, each node followed by its descendants. */
bool selection_add_topdown(struct selection *selection, unsigned levels, struct error *err);

/* Lets formulas use what this argument of -M defines, before its own turn comes. */
void selection_declare_metrics(struct selection *selection, const char *list);

/* Takes over a watch that was made elsewhere. It joins the last choice if that has this name. */
void selection_adopt(struct selection *selection, const char *choice, struct watch *watch);

/* A watch that counts under that name and is not the user's own formula, chosen or a view's; or
 * NULL. */
const struct watch *selection_find(const struct selection *selection, const char *name);

/* A judged watch for a built-in name, which is not part of the selection; NULL if it cannot count.
 * It never loads the full catalog. */
struct watch *selection_make_builtin(const struct selection *selection, const char *name);

/* The name that a watch of the selection came from. */
const char *selection_choice_of(const struct selection *selection, const struct watch *watch);

/* Whether the text is "NAME=FORMULA" rather than a list of names. */
bool selection_is_definition(const char *text);

/* What means nothing on this machine becomes a watch that says so, and so is saved again. Of a
 * preset, only what can count is added, unless nothing can. Fails only past the limit. */
bool selection_add_set(struct selection *selection, const struct set *set, struct error *err);

/* These free the watch. */
void selection_remove(struct selection *selection, size_t index);
void selection_remove_view_watch(struct selection *selection, struct watch *watch);

/* Exchanges the positions of two of its watches. */
void selection_swap(struct selection *selection, const struct watch *a, const struct watch *b);

/* Appends the names that would give these watches again, on any machine. */
void selection_to_items(const struct selection *selection, struct set_items *items);

/* Leaves it empty, and ready for use. */
void selection_clear(struct selection *selection);

/* The same, and frees the views' watches too. */
void selection_free(struct selection *selection);

#endif
