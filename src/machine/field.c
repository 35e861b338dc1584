#include "machine/field.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* What follows the colon, when the line has that label. */
static const char *after_label(const char *line, const char *label)
{
    if (!text_starts_with(line, label))
        return NULL;
    line += strlen(label);
    line += strspn(line, " \t");
    return *line == ':' ? line + 1 : NULL;
}

bool field_find(const char *text, const char *label, char *value, size_t size)
{
    value[0] = '\0';
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, "\n");
        const char *rest = after_label(line, label);
        if (rest) {
            char *copy = mem_strndup(rest, strcspn(rest, "\n"));
            text_copy(value, size, text_trim(copy));
            free(copy);
            return true;
        }
    }
    return false;
}
