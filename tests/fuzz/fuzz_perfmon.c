/* A file of Intel's events or metrics. */
#include "base/json_comments.h"
#include "catalog/load/perfmon/perfmon.h"
#include "fuzz/catalog_sink.h"

static void read_text(char *text, struct sink *sink)
{
    json_blank_comments(text);
    perfmon_load_file(&(struct perfmon_file){.path = "haswellx_input.json", .text = text}, sink);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_catalog(data, size, read_text);
}
