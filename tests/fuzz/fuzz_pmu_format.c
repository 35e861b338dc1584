/* A format that parses gives back any value that it accepts. */
#include <assert.h>

#include "machine/pmu.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = mem_strndup((const char *)data, size);
    struct pmu_format format = {0};
    struct encoding encoding = {0};
    struct error err;
    if (pmu_format_parse(text, &format, &err) && pmu_format_put(&format, size, &encoding))
        assert(pmu_format_get(&format, &encoding) == size);
    free(text);
    return 0;
}
