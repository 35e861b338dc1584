/* The lines of a log in perf's text layout, surveyed and then read. */
#include <assert.h>

#include "base/text.h"
#include "record/perf_stat/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *file = mem_strndup((const char *)data, size), *rest = file;
    VEC(const char *) lines = {0};
    for (const char *line; (line = text_next_line(&rest));)
        vec_push(&lines, line);

    struct perf_text text = {0};
    for (size_t i = 0; i < lines.count && perf_text_survey(&text, lines.items[i], i + 1);)
        i++;
    for (size_t i = 0; perf_text_is_found(&text) && i < lines.count; i++) {
        struct perf_row row;
        struct error err = {0};
        const enum perf_line result = perf_text_read(&text, lines.items[i], i + 1, &row, &err);
        assert(result != PERF_WRONG || *err.text);
        if (result != PERF_ROW)
            continue;
        assert(*row.event && row.coverage >= 0 && row.coverage <= 1);
        assert(row.has_time ||
               (i + 1 > text.heading_line && (!text.footer_line || i + 1 < text.footer_line)));
    }
    perf_text_free(&text);
    vec_free(&lines);
    free(file);
    return 0;
}
