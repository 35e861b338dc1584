#include "event/modifiers.h"

#include <string.h>

#define ALL_LETTERS "ukhGHIWpPSRDeb"
#define COUNTING_LETTERS "ukhGHI" /* in the order of struct modifiers */

bool modifiers_resemble(const char *text)
{
    return *text && text[strspn(text, ALL_LETTERS)] == '\0';
}

size_t modifiers_offset(const char *name)
{
    size_t length = strlen(name);
    for (const char *colon; (colon = memrchr(name, ':', length)) && colon > name;) {
        const size_t letters = strspn(colon + 1, ALL_LETTERS);
        if (letters == 0 || colon + 1 + letters != name + length)
            break;
        length = (size_t)(colon - name);
    }
    return length;
}

void modifiers_note(struct modifiers *modifiers, const char *text)
{
    bool *const flags[] = {&modifiers->user,  &modifiers->kernel, &modifiers->hypervisor,
                           &modifiers->guest, &modifiers->host,   &modifiers->not_idle};

    for (size_t i = 0; i < COUNT_OF(flags); i++)
        *flags[i] = *flags[i] || strchr(text, COUNTING_LETTERS[i]);
}

static bool refuse(char letter, const char *text, struct error *err)
{
    if (strchr("pPSR", letter))
        return error_usage(err, "the modifier '%c' is for sampling, and pmtop counts; leave it out",
                           letter);
    if (strchr("Deb", letter))
        return error_usage(err,
                           "the modifier '%c' tells perf how to place counters, which pmtop "
                           "works out itself; leave it out",
                           letter);
    return error_usage(err,
                       "'%.40s' is not a modifier; use u (user), k (kernel), h (hypervisor), "
                       "G (guest), H (host) or I (not idle)",
                       text);
}

bool modifiers_parse(struct modifiers *modifiers, const char *text, struct error *err)
{
    /* Every group is weak here, so W adds nothing: it splits when it must. */
    const char *other = text + strspn(text, COUNTING_LETTERS "W:");

    modifiers_note(modifiers, text);
    return !*other || refuse(modifiers_resemble(other) ? *other : '?', text, err);
}

void modifiers_apply(const struct modifiers *modifiers, struct encoding *encoding)
{
    if (modifiers->user || modifiers->kernel || modifiers->hypervisor) {
        encoding->exclude_user = !modifiers->user;
        encoding->exclude_kernel = !modifiers->kernel;
        encoding->exclude_hv = !modifiers->hypervisor;
    }
    if (modifiers->guest || modifiers->host) {
        encoding->exclude_guest = !modifiers->guest;
        encoding->exclude_host = !modifiers->host;
    }
    encoding->exclude_idle = modifiers->not_idle;
}

enum mode modifiers_mode(const struct modifiers *modifiers)
{
    if (modifiers->user)
        return modifiers->kernel ? MODE_ALL : MODE_USER;
    return modifiers->kernel || modifiers->hypervisor ? MODE_KERNEL : MODE_ALL;
}

void modifiers_spell(const struct modifiers *modifiers, const char *prefix, struct strbuf *out)
{
    const bool flags[] = {modifiers->user,  modifiers->kernel, modifiers->hypervisor,
                          modifiers->guest, modifiers->host,   modifiers->not_idle};

    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (flags[i]) {
            strbuf_addf(out, "%s%c", prefix, COUNTING_LETTERS[i]);
            prefix = "";
        }
    }
}
