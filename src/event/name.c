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

static void unwrap(struct event_name *parts)
{
    char *name = parts->name, *slash = strchr(name, '/');
    if (!slash || !slash[1] || !text_ends_with(name, "/"))
        return;
    const bool is_typed = text_starts_with(name, "cpu_");
    if (!is_typed && !text_starts_with(name, "cpu/") && !text_starts_with(name, "cpum_cf/") &&
        !text_starts_with(name, "armv"))
        return;
    name[strlen(name) - 1] = '\0';
    *slash = '\0';
    if (is_typed)
        text_copy(parts->core_type, sizeof(parts->core_type), name);
    if (text_starts_with(name, "armv"))
        text_copy(parts->arm_pmu, sizeof(parts->arm_pmu), name);
    memmove(name, slash + 1, strlen(slash + 1) + 1);
}

void event_name_parse(struct event_name *parts, const char *text)
{
    size_t length = 0;
    for (; *text && length < EVENT_NAME_SIZE - 1; text++) {
        if (*text == '@')
            parts->name[length++] = '/';
        else if (*text != '\\')
            parts->name[length++] = *text;
    }
    parts->name[length] = *parts->core_type = *parts->arm_pmu = '\0';
    struct modifiers modifiers = {0};
    cut_modifiers(parts->name, &modifiers);
    unwrap(parts);
    cut_modifiers(parts->name, &modifiers);
    parts->mode = modifiers_mode(&modifiers);
}
