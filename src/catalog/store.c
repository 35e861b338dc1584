#include "catalog/store.h"

#include "base/file.h"
#include "base/places.h"

void store_list(struct strlist *paths)
{
    struct strlist homes = {0};
    struct strlist seen = {0};
    places_data_search(STORE_FOLDER, &homes);
    vec_each(home, &homes) {
        struct strlist names = {0};
        file_list(*home, &names);
        vec_each(name, &names) {
            char *path = mem_printf("%s/%s", *home, *name);
            if (!strlist_has(&seen, *name) && file_is_folder(path)) {
                strlist_add(&seen, *name);
                strlist_add(paths, path);
            }
            free(path);
        }
        strlist_free(&names);
    }
    strlist_free(&seen);
    strlist_free(&homes);
}
