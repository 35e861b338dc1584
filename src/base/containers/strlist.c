#include "base/containers/strlist.h"

#include "base/strbuf.h"
#include "base/text.h"

void strlist_add(struct strlist *list, const char *text)
{
    *vec_add(list) = mem_strdup(text);
}

void strlist_addf(struct strlist *list, const char *format, ...)
{
    vec_push(list, mem_print_arguments(format));
}

void strlist_split(struct strlist *list, const char *text, const char *separators)
{
    char *copy = mem_strdup(text);
    for (char *rest = copy; rest;) {
        const char *piece = text_trim(strsep(&rest, separators));
        if (*piece)
            strlist_add(list, piece);
    }
    free(copy);
}

static bool has(const struct strlist *list, const char *text,
                bool (*equal)(const char *, const char *))
{
    return vec_any(item, list, equal(*item, text));
}

bool strlist_has(const struct strlist *list, const char *text)
{
    return has(list, text, text_equal);
}

bool strlist_has_any_case(const struct strlist *list, const char *text)
{
    return has(list, text, text_equal_any_case);
}

static int compare_naturally(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void strlist_sort(struct strlist *list)
{
    vec_sort(list, compare_naturally);
}

char *strlist_join(const struct strlist *list, const char *separator)
{
    struct strbuf joined = {0};
    for (size_t i = 0; i < list->count; i++) {
        strbuf_add(&joined, i ? separator : "");
        strbuf_add(&joined, list->items[i]);
    }
    return strbuf_take(&joined);
}

void strlist_free(struct strlist *list)
{
    vec_each(item, list)
        free(*item);
    vec_free(list);
}
