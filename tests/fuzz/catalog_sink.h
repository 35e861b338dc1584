/* For the targets that read a catalog: a sink that touches all that it is given. */
#ifndef PMTOP_TESTS_FUZZ_CATALOG_SINK_H
#define PMTOP_TESTS_FUZZ_CATALOG_SINK_H

#include <assert.h>

#include "base/files/decode.h"
#include "base/text.h"
#include "catalog/load/sink.h"

static inline void check_definition(void *context, const struct definition *definition)
{
    (void)context;
    bool is_event = definition->kind == KIND_EVENT;
    assert(*definition->name && strlen(definition->name) <= CATALOG_NAME_LIMIT);
    assert(is_event ? strchr(definition->event.terms, '=') : definition->metric.formula);
    assert(!definition->description || strlen(definition->description) > 0);
}

/* Hands the input, as a file's decoded text, to `read`. */
static inline int fuzz_catalog(const uint8_t *data, size_t size,
                               void (*read)(char *text, struct sink *sink))
{
    struct error err;
    struct strbuf bytes = {0};
    strbuf_add_bytes(&bytes, (const char *)data, size);
    char *text = decode_text(strbuf_text(&bytes), size, "input", &err);
    strbuf_free(&bytes);
    if (!text)
        return 0;
    struct model model = {.arch = ARCH_X86};
    struct strlist warnings = {0};
    struct table_load load = {.model = &model, .add = check_definition, .warnings = &warnings};
    struct sink sink;
    sink_open(&sink, &load);
    read(text, &sink);
    sink_close(&sink);
    assert(warnings.count <= CATALOG_WARNING_LIMIT + 1);
    strlist_free(&warnings);
    free(text);
    return 0;
}

#endif
