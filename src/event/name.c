#include "event/name.h"

#include <string.h>

#include "base/text.h"
#include "event/modifiers.h"

/* R stays in the name: perf prints a latency for it, which must not pass for the event's count. */
static void cut_modifiers(char *name, struct modifiers *modifiers)
{
    char *slash = strrchr(name, '/');
    char *letters =
        slash && modifiers_resemble(slash + 1) ? slash + 1 : name + modifiers_offset(name);
    if (strchr(letters, 'R'))
        return;
    modifiers_note(modifiers, letters);
    *letters = '\0';
}

static void unwrap(struct spelling *spelling)
{
    char *name = spelling->name, *slash = strchr(name, '/');
    if (!slash || !slash[1] || !text_ends_with(name, "/"))
        return;
    const bool is_typed = text_starts_with(name, "cpu_");
    if (!is_typed && !text_starts_with(name, "cpu/") && !text_starts_with(name, "cpum_cf/") &&
        !text_starts_with(name, "armv"))
        return;
    name[strlen(name) - 1] = '\0';
    *slash = '\0';
    if (is_typed)
        text_copy(spelling->core_type, sizeof(spelling->core_type), name);
    if (text_starts_with(name, "armv"))
        text_copy(spelling->arm_pmu, sizeof(spelling->arm_pmu), name);
    memmove(name, slash + 1, strlen(slash + 1) + 1);
}

void spelling_parse(struct spelling *spelling, const char *text)
{
    size_t length = 0;
    for (; *text && length < SPELLING_SIZE - 1; text++) {
        if (*text == '@')
            spelling->name[length++] = '/';
        else if (*text != '\\')
            spelling->name[length++] = *text;
    }
    spelling->name[length] = *spelling->core_type = *spelling->arm_pmu = '\0';
    struct modifiers modifiers = {0};
    cut_modifiers(spelling->name, &modifiers);
    unwrap(spelling);
    cut_modifiers(spelling->name, &modifiers);
    spelling->mode = modifiers_mode(&modifiers);
}
