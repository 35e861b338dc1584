#include "proc/cgroup_label.h"

#include <stdio.h>

#include "base/text.h"

enum {
    PART_SIZE = 256,
    CONTAINER_ID_LENGTH = 64,
    SHORT_ID_LENGTH = 12, /* as `docker ps` and `podman ps` show it */
    ESCAPE_LENGTH = 4
};

static const char hex_digits[] = "0123456789abcdef";

/* systemd writes a dash in a name as \x2d. */
static void unescape_dashes(char *text)
{
    for (char *at = strstr(text, "\\x2d"); at; at = strstr(at, "\\x2d")) {
        *at = '-';
        memmove(at + 1, at + ESCAPE_LENGTH, strlen(at + ESCAPE_LENGTH) + 1);
    }
}

static const char *runtime_of(const char *path)
{
    static const char *const runtimes[][2] = {
        {"kubepods", "k8s"}, {"docker", "docker"}, {"libpod", "podman"}};
    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        if (strstr(path, runtimes[i][0]))
            return runtimes[i][1];
    }
    return "container";
}

/* The id stands alone, or in a unit such as docker-ID.scope. conmon only watches its container. */
static bool label_container(char *out, const char *part, const char *path)
{
    const char *dash = strrchr(part, '-');
    const char *id = dash ? dash + 1 : part;
    if (strspn(id, hex_digits) != CONTAINER_ID_LENGTH)
        return false;
    snprintf(out, CGROUP_LABEL_SIZE, "%s %.*s",
             strstr(part, "conmon") ? "conmon" : runtime_of(path), SHORT_ID_LENGTH, id);
    return true;
}

static bool label_machine(char *out, const char *part)
{
    static const char *const kinds[][3] = {{"lxc.payload.", "", "lxc"},
                                           {"machine-", ".scope", "machine"},
                                           {"systemd-nspawn@", ".service", "machine"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!text_starts_with(part, kinds[i][0]))
            continue;
        const char *name = part + strlen(kinds[i][0]);
        if (!text_ends_with(name, kinds[i][1]))
            continue;
        snprintf(out, CGROUP_LABEL_SIZE, "%s %.*s", kinds[i][2],
                 (int)(strlen(name) - strlen(kinds[i][1])), name);
        return true;
    }
    return false;
}

/* The outermost container is the one that the host's tools know. Of units it is the innermost, as
 * a user's services lie inside user@.service. */
const char *cgroup_label(char out[static CGROUP_LABEL_SIZE], const char *path)
{
    bool has_unit = false;
    out[0] = '\0';
    for (const char *at = path + strspn(path, "/"); *at; at += strspn(at, "/")) {
        char part[PART_SIZE];
        const size_t length = strcspn(at, "/");
        text_copy(part, length < sizeof(part) ? length + 1 : sizeof(part), at);
        at += length;
        unescape_dashes(part);
        if (label_container(out, part, path) || label_machine(out, part))
            break;
        const bool is_unit = text_ends_with(part, ".service") || text_ends_with(part, ".scope");
        if (is_unit || !has_unit)
            text_copy(out, CGROUP_LABEL_SIZE, part);
        has_unit |= is_unit;
    }
    return out;
}
