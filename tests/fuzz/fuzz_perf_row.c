/* The lines of a log of perf's, without the cost of replaying them. */
#include <assert.h>

#include "base/text.h"
#include "record/perf_stat/line.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = mem_strndup((const char *)data, size), *rest = text;
    struct perf_parser parser = {0};
    for (const char *line; (line = text_next_line(&rest));) {
        struct perf_row row;
        struct error err = {0};
        const enum perf_line result = perf_row_read(&parser, line, 0, &row, &err);
        assert(result != PERF_WRONG || *err.text);
        assert(result != PERF_ROW || (*row.event && row.coverage >= 0 && row.coverage <= 1));
    }
    perf_parser_free(&parser);
    free(text);
    return 0;
}
