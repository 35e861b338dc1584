#include "event/name.h"

#include <string.h>

#include "base/text.h"

/* Cuts off perf's modifiers, of which only the privilege levels change what a count means. */
static void cut_modifiers(struct spelling *spelling, char separator)
{
    char *last = strrchr(spelling->name, separator);
    if (!last || !last[1] || last[1 + strspn(last + 1, "ukhIGHpPSDWeb")])
        return;
    const bool user = strchr(last, 'u'), kernel = strchr(last, 'k');
    if (user != kernel)
        spelling->mode = user ? MODE_USER : MODE_KERNEL;
    last[separator == '/'] = '\0';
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
    spelling->mode = MODE_ALL;
    cut_modifiers(spelling, '/');
    cut_modifiers(spelling, ':');
    unwrap(spelling);
    cut_modifiers(spelling, ':');
}
