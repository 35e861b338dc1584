/* The "label: value" lines of /proc/cpuinfo, /proc/sysinfo and /proc/self/status. */
#ifndef PMTOP_MACHINE_FIELD_H
#define PMTOP_MACHINE_FIELD_H

#include <stdbool.h>
#include <stddef.h>

/* Copies the trimmed value of the first line with exactly that label. False, with "" in `value`,
 * when there is none or `text` is NULL. */
bool field_find(const char *text, const char *label, char *value, size_t size);

#endif
