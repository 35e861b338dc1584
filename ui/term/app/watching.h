/* The user's changes to what is watched, and what is said about each. */
#ifndef PMTOP_TERM_APP_WATCHING_H
#define PMTOP_TERM_APP_WATCHING_H

#include "term/app/app.h"

/* The selection's watch of that entry, or NULL. */
const struct watch *watching_find(const struct app *app, const struct entry *entry);

/* Refuses, with the reason, what cannot count. */
void watching_toggle(struct app *app, const struct entry *entry);

/* Watches those that are not watched yet; if all are, stops watching them. */
void watching_toggle_all(struct app *app, const struct entry_list *entries);
bool watching_has_all(const struct app *app, const struct entry_list *entries);

/* Also removes the same name's watches for the other core types. */
void watching_remove(struct app *app, const struct watch *watch);
void watching_remove_unavailable(struct app *app);

/* These open a prompt. */
void watching_ask_event(struct app *app);
void watching_ask_save(struct app *app);

bool watching_load_set(struct app *app, const char *name);

/* Counts only these processes, which the header calls `name`; or without any, the cgroup of that
 * name. That is not possible in a replay, or while a COMMAND is counted. */
bool watching_can_follow(const struct app *app);
void watching_follow(struct app *app, const struct pids *pids, const char *name);

/* Goes back to the first target. */
void watching_unfollow(struct app *app);

#endif
