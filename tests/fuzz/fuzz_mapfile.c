/* A mapfile, whose patterns are matched and sampled. */
#include "catalog/load/cpu_id.h"
#include "catalog/load/perfmon/perfmon.h"
#include "fuzz/catalog_sink.h"

static void read_text(char *text, struct sink *sink)
{
    struct mapfile map = {0};
    mapfile_parse(&map, ARCH_X86, text, "mapfile.csv", sink);
    perfmon_name_rows(&map);
    mapfile_by_id(&map, ARCH_X86, "AuthenticAMD-25-1-1");
    vec_each(row, &map) {
        char *sample = pattern_sample(row->pattern);
        assert(!text_starts_with(row->target, "../") && *row->target != '/');
        model_id_matches(cpu_id_arch(row->pattern), row->pattern, sample);
        free(cpu_id_normalize(sample));
        free(sample);
    }
    mapfile_free(&map);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_catalog(data, size, read_text);
}
