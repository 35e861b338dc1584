/* perf's terms, "event=0x24,umask=0x21", and the bits that they stand for. */
#ifndef PMTOP_CATALOG_ENCODE_TERMS_H
#define PMTOP_CATALOG_ENCODE_TERMS_H

#include "base/strbuf.h"
#include "catalog/encode/term_layout.h"

enum {
    TERM_LIMIT = 24,
    TERM_NAME_SIZE = 40
};

struct term {
    char name[TERM_NAME_SIZE];
    uint64_t value; /* 1 when bare */
    bool bare;      /* written without a value */
    bool wanted;    /* written with ?, for the user to supply */
};

struct terms {
    struct term items[TERM_LIMIT];
    size_t count;
};

/* Append to `terms`: one "name=value", and a list of them, which may be NULL. Usage errors. */
bool terms_add(struct terms *terms, const char *text, size_t length, struct error *err);
bool terms_parse(struct terms *terms, const char *text, struct error *err);

const struct term *terms_find(const struct terms *terms, const char *name);

/* The field of a format, or of a whole word such as "config1"; or NULL. */
const struct pmu_format *terms_field(const struct term_layout *layout, const char *name);

enum terms_mode {
    TERMS_COMBINE, /* ORed, as a definition's terms are */
    TERMS_REPLACE, /* as the terms that a user adds to an event */
};

/* Fails, as a usage error, on a value that has no field or is too wide for it. */
bool terms_encode(const struct terms *terms, const struct term_layout *layout, enum terms_mode mode,
                  struct encoding *encoding, struct error *err);

/* Appends terms that give exactly `encoding`. Where fields overlap, those of `hints` are chosen. */
void terms_spell(const struct encoding *encoding, const struct term_layout *layout,
                 const struct terms *hints, struct strbuf *out);

#endif
