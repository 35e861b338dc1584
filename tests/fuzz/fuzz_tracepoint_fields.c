/* A tracepoint's format file, which a machine description may hold. */
#include <stdint.h>

#include "catalog/load/host/tracepoints.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = mem_strndup((const char *)data, size);
    struct strlist fields = {0};
    tracepoint_fields_parse(text, &fields);
    strlist_free(&fields);
    free(text);
    return 0;
}
