/* The kernel's tracepoints, named "subsystem:event". */
#ifndef PMTOP_CATALOG_LOAD_HOST_TRACEPOINTS_H
#define PMTOP_CATALOG_LOAD_HOST_TRACEPOINTS_H

#include "catalog/contents.h"

void tracepoints_load(struct catalog *catalog);

/* Adds those of tracefs; where that is out of reach, the well-known ones. */
void tracepoints_list(const struct catalog *catalog, struct strlist *names);

/* Whether the name has the form of a tracepoint's, or with `wildcards` of a pattern for them. */
bool tracepoint_is_name(const char *name, bool wildcards);

/* False when tracefs lacks it or is out of reach. */
bool tracepoint_id(const struct machine *machine, const char *name, uint64_t *id);

/* Adds the declarations of its fields; none when tracefs lacks it or is out of reach. */
void tracepoint_fields(const struct machine *machine, const char *name, struct strlist *fields);

/* The same from the text of its `format` file, such as "pid_t prev_pid", but not those that every
 * tracepoint has. The text is cut up, and may be NULL. */
void tracepoint_fields_parse(char *format, struct strlist *fields);

/* Adds those that the user has placed in programs, with `perf probe -x` or the like. */
void tracepoints_list_uprobes(const struct machine *machine, struct strlist *names);

/* Whether it is the entry to a system call, or the exit from one. */
bool tracepoint_is_syscall(const char *name);

/* The kernel goes by the registers that a tracepoint hands it. Those of system calls and uprobes
 * are user mode's; all others, raw_syscalls and user_events too, never count there. */
bool tracepoint_is_kernel_only(const char *name, const struct strlist *uprobes);

/* A definition without a topic, whose strings are `name` and the catalog's. */
struct definition tracepoint_define(const struct catalog *catalog, const char *name);

#endif
