#include "record/spelled.h"

#include "base/text.h"

void spelled_add(struct spelled *spelled, const char *json, size_t length)
{
    vec_push(&spelled->starts, spelled->text.length);
    strbuf_add_bytes(&spelled->text, json, length);
    strbuf_add_bytes(&spelled->text, "", 1);
}

bool spelled_find_or_add(struct spelled *spelled, const char *json, size_t *number)
{
    uint64_t key = text_hash(TEXT_HASH_START, json);
    for (; index_find(&spelled->by_hash, key, number); key++) {
        if (text_equal(spelled_text(spelled, *number), json))
            return true;
    }
    index_add(&spelled->by_hash, key, spelled->starts.count);
    spelled_add(spelled, json, strlen(json));
    return false;
}

const char *spelled_text(const struct spelled *spelled, uint64_t number)
{
    return number < spelled->starts.count ? spelled->text.text + spelled->starts.items[number]
                                          : NULL;
}

void spelled_copy(struct spelled *copy, const struct spelled *spelled)
{
    spelled_clear(copy);
    for (size_t i = 0; i < spelled->starts.count; i++)
        spelled_add(copy, spelled_text(spelled, i), strlen(spelled_text(spelled, i)));
}

void spelled_clear(struct spelled *spelled)
{
    strbuf_truncate(&spelled->text, 0);
    spelled->starts.count = 0;
    index_clear(&spelled->by_hash);
}

void spelled_free(struct spelled *spelled)
{
    strbuf_free(&spelled->text);
    vec_free(&spelled->starts);
    index_free(&spelled->by_hash);
}
