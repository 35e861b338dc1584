/* Noticing that tasks of the target are not being counted.
 *
 * Beside the user's events, every thread gets a reference group, which gives the time that the
 * counted tasks ran and the page faults that they took. At the end of each interval those are set
 * against the kernel's own accounts for the target's processes. That finds a large gap whatever its
 * cause. The gaps that are known are found however small they are: a setuid exec from the side-band
 * records, a thread that was born during the attach, and for TARGET_USER the processes that others
 * started. */
#ifndef PMTOP_COUNT_TARGET_AUDIT_H
#define PMTOP_COUNT_TARGET_AUDIT_H

#include "count/target/family.h"
#include "count/target/tasks.h"
#include "machine/machine.h"
#include "proc/usage.h"

struct audit;

/* For a family, which must outlive it, or with NULL for all of this user's processes. Returns NULL
 * for a kernel that is not the running one, which /proc says nothing about. */
struct audit *audit_create(const struct machine *machine, const struct family *family,
                           bool is_own_child);
void audit_destroy(struct audit *audit);

/* For counters that are not inherited. The accounts take in children, and so can check nothing;
 * what is left to notice is a named process that runs a setuid program. */
void audit_leave_out_descendants(struct audit *audit);

/* These three are called in turn, when counting starts and at the end of each interval. */

/* Takes the target's processes from the tasks, and empties their list of detached ones. With
 * `is_complete` no process is missing from them. It does not block. */
void audit_take_tasks(struct audit *audit, struct tasks *tasks, bool is_complete);

/* Reads /proc. */
void audit_read(struct audit *audit);

/* Why the inherited counters lack tasks in this interval, or NULL. `counted` is what the reference
 * group has counted in it, without `user_ns`; NULL where it could not be read. It does not block,
 * and the text lasts as long as the audit. */
const char *audit_judge(struct audit *audit, const struct usage_amount *counted);

/* Whether the verdict rests on the accounts alone, so that its cause is not known. */
bool audit_is_unexplained(const char *verdict);

/* Threads that may have no counters, for as long as they live. Not during audit_take_tasks(). */
void audit_doubt(struct audit *audit, const struct pids *threads);

#endif
