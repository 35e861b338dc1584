/* Any text is read to an end, line by line. */
#include <assert.h>
#include <stdlib.h>

#include "base/mem.h"
#include "machine/cpu_times.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = mem_strndup((const char *)data, size);
    struct cpu_times times;
    for (const char *at = text, *before = text; cpu_times_next(&at, &times); before = at)
        assert(at > before && times.cpu >= 0);
    free(text);
    return 0;
}
