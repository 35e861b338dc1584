#include "base/files/places.h"

#include "base/files/file.h"
#include "base/text.h"

/* The rules say to ignore a relative path. */
static bool is_absolute(const char *path)
{
    return path && path[0] == '/';
}

static char *user_place(const char *variable, const char *under_home, const char *leaf,
                        struct error *err)
{
    const char *base = getenv(variable), *home = getenv("HOME");
    if (is_absolute(base))
        return mem_printf("%s/pmtop/%s", base, leaf);
    if (!text_is_empty(home))
        return mem_printf("%s/%s/pmtop/%s", home, under_home, leaf);
    error_set(err, "there is no home folder to keep files in; set HOME or %s", variable);
    return NULL;
}

char *places_config(const char *leaf, struct error *err)
{
    return user_place("XDG_CONFIG_HOME", ".config", leaf, err);
}

char *places_data(const char *leaf, struct error *err)
{
    return user_place("XDG_DATA_HOME", ".local/share", leaf, err);
}

void places_data_search(const char *leaf, struct strlist *paths)
{
    struct error homeless;
    char *own = places_data(leaf, &homeless);
    if (own)
        *vec_add(paths) = own;

    const char *shared = getenv("XDG_DATA_DIRS");
    AUTO_FREE(strlist) bases = {0};
    strlist_split(&bases, text_is_empty(shared) ? "/usr/local/share:/usr/share" : shared, ":");
    vec_each(base, &bases) {
        const char *path = PATH_OF("%s/pmtop/%s", *base, leaf);
        if (is_absolute(path) && !strlist_has(paths, path))
            strlist_add(paths, path);
    }
}
