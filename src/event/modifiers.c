#include "event/modifiers.h"

#include <string.h>

bool modifiers_resemble(const char *text)
{
    return *text && text[strspn(text, "ukhGHIWpPSRDeb")] == '\0';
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
    static const char letters[] = "ukhGHI";
    bool *const flags[] = {&modifiers->user,  &modifiers->kernel, &modifiers->hypervisor,
                           &modifiers->guest, &modifiers->host,   &modifiers->not_idle};

    for (const char *at = text; *at; at++) {
        const char *known = strchr(letters, *at);

        if (known)
            *flags[known - letters] = true;
        else if (*at != ':' && *at != 'W') /* every group is weak here: it splits when it must */
            return refuse(modifiers_resemble(at) ? *at : '?', text, err);
    }
    return true;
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
            strbuf_addf(out, "%s%c", prefix, "ukhGHI"[i]);
            prefix = "";
        }
    }
}
