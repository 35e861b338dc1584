#include "catalog/load/host/tracepoint_fields.h"

#include <string.h>

#include "base/text.h"

/* "\tfield:pid_t prev_pid;\toffset:24;\tsize:4;\tsigned:1;" */
void tracepoint_fields_parse(char *format, struct strlist *fields)
{
    /* The last two say only where in the record a string lies. */
    static const char *const prefixes[] = {"field:", "__data_loc ", "__rel_loc "};

    for (char *line; format && (line = text_next_line(&format)) != NULL;) {
        line = text_trim(line);
        if (!text_starts_with(line, prefixes[0]) || strstr(line, " common_"))
            continue;
        for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
            if (text_starts_with(line, prefixes[i]))
                line += strlen(prefixes[i]);
        line[strcspn(line, ";")] = '\0';
        strlist_add(fields, line);
    }
}
