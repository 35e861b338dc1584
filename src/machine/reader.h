/* The seam to the machine: every read of /proc, /sys or CPUID that describes the computer. */
#ifndef PMTOP_MACHINE_READER_H
#define PMTOP_MACHINE_READER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/containers/cpuset.h"
#include "base/containers/strlist.h"
#include "base/files/file.h"
#include "base/json.h"
#include "base/strbuf.h"
#include "machine/sources.h"

/* Safe to use from several threads. */
struct reader;

struct reader *reader_live(void);

/* From a machine description; `name` is its place in messages. NULL when it is malformed. */
struct reader *reader_from_json(const json_t *description, const char *name, struct error *err);

/* From a description's path, or the name of an example machine. */
struct reader *reader_load(const char *path_or_name, struct error *err);

/* Fills an empty list with the names of the example machines. */
void reader_list_examples(struct strlist *names);

void reader_free(struct reader *reader);

bool reader_is_live(const struct reader *reader);

/* As `uname -m` prints it. */
const char *reader_arch(const struct reader *reader);

/* A described machine's own words, or NULL. */
const char *reader_description(const struct reader *reader);

/* The file without its trailing white space, for the caller to free. NULL, with errno set, when
 * it cannot be read. */
char *reader_text(const struct reader *reader, const char *path);

/* For a file that is read on every tick: replaces `text`, and keeps the file open in `*fd`, which
 * starts as -1 and is the caller's to close. False when it cannot be read. */
bool reader_reread(const struct reader *reader, const char *path, int *fd, struct strbuf *text);

/* A description stands still. This gives its machine such files: `write` appends the text. */
void reader_set_changing_files(struct reader *reader,
                               bool (*write)(const char *path, struct strbuf *text));

bool reader_number(const struct reader *reader, const char *path, uint64_t *value);
bool reader_exists(const struct reader *reader, const char *path);

/* A file in the kernel's list syntax. False, with the set empty, when there is no such list. */
bool reader_cpus(const struct reader *reader, const char *path, struct cpuset *cpus);

/* Adds the folder's names in natural order. Returns 0 or an errno. */
int reader_list(const struct reader *reader, const char *folder, struct strlist *names);

/* False, with zeros, when the CPU has no such leaf. */
bool reader_cpuid(const struct reader *reader, uint32_t leaf, uint32_t subleaf, struct cpuid *out);

#endif
