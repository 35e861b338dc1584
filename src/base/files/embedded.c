#include "base/files/embedded.h"

#include "base/text.h"

static int compare_path(const void *path, const void *file)
{
    return strcmp(path, ((const struct embedded_file *)file)->path);
}

const char *embedded_text(const char *path)
{
    const struct embedded_file *file =
        bsearch(path, embedded_files, embedded_file_count, sizeof(*file), compare_path);
    return file ? file->text : NULL;
}

void embedded_list(const char *folder, struct strlist *names)
{
    const size_t length = strlen(folder);
    for (size_t i = 0; i < embedded_file_count; i++) {
        const char *path = embedded_files[i].path;
        if (text_starts_with(path, folder) && strrchr(path, '/') == path + length)
            strlist_add(names, path + length + 1);
    }
}
