/* A machine description, checked and indexed. Only the reader uses it. */
#ifndef PMTOP_MACHINE_DESCRIPTION_H
#define PMTOP_MACHINE_DESCRIPTION_H

#include "base/containers/arena.h"
#include "base/containers/strmap.h"
#include "base/containers/vec.h"
#include "base/json.h"
#include "machine/sources.h"

struct described_file {
    const char *name; /* the last component */
    const char *text; /* NULL for a folder */
    struct described_file *first_child, *next_sibling;
};

struct described_leaf {
    uint32_t leaf, subleaf;
    struct cpuid registers;
};

struct description {
    const char *arch, *words;
    struct strmap files; /* from a path to its described_file */
    VEC(struct described_leaf) leaves;
    struct arena arena;
};

/* Fills a zeroed description, which must be freed after a failure too. */
bool description_parse(struct description *description, const json_t *root, const char *name,
                       struct error *err);
void description_free(struct description *description);

#endif
