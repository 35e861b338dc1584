/* A time that --from takes is written as one that means the same millisecond. */
#include <assert.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/time_of_day.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint64_t start_ns = UINT64_C(1798613947) * NS_PER_SECOND;
    char *text = mem_strndup((const char *)data, size);
    uint64_t wall_ns = 0, again_ns = 0;
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", true);
    if (time_of_day_parse(text, start_ns, &wall_ns)) {
        char written[TIME_OF_DAY_SIZE];
        const bool parsed =
            time_of_day_parse(time_of_day_text(written, wall_ns, TIME_ISO), 0, &again_ns);
        assert(parsed && again_ns / NS_PER_MS == wall_ns / NS_PER_MS);
    }
    free(text);
    return 0;
}
