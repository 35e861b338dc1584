/* A file of pmu-events, over the pool of the built-in Arm tables. */
#include "base/json_comments.h"
#include "catalog/load/linux/pmu_events.h"
#include "fuzz/catalog_sink.h"

static void read_text(char *text, struct sink *sink)
{
    json_blank_comments(text);
    struct pmu_events_loader tables = {
        .sink = sink, .source = SOURCE_BUILTIN, .root = "events/arm64"};
    pmu_events_load_text(&tables, "input.json", text, NULL);
    pmu_events_close(&tables);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_catalog(data, size, read_text);
}
