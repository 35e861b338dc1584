/* A CPU list that parses is written as one that means the same. */
#include <assert.h>
#include <stdlib.h>

#include "base/containers/cpuset.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = mem_strndup((const char *)data, size);
    struct cpuset set, again;
    struct strbuf written = {0};
    struct error err;
    if (cpuset_parse(&set, text, &err)) {
        cpuset_format(&set, &written);
        const bool parsed = cpuset_parse(&again, strbuf_text(&written), &err);
        assert(parsed && cpuset_equal(&set, &again));
    }
    strbuf_free(&written);
    free(text);
    return 0;
}
