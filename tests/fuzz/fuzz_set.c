/* A set that loads can be written, and then loads with the same items. */
#include <assert.h>

#include "base/text.h"
#include "config/set_format.h"

static void check_round_trip(const struct set *set)
{
    struct error err;
    json_t *root = set_to_json(set, set->original, &err);
    assert(root);
    struct strbuf text = {0};
    json_add_pretty(&text, root);
    struct set again;
    bool loaded = set_parse(&again, text.text, "output", &err);
    assert(loaded && again.items.count == set->items.count);
    for (size_t i = 0; i < set->items.count; i++) {
        assert(text_equal(again.items.items[i].name, set->items.items[i].name));
        assert(text_equal(again.items.items[i].formula, set->items.items[i].formula));
    }
    set_free(&again);
    strbuf_free(&text);
    json_decref(root);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = mem_strndup((const char *)data, size);
    struct set set;
    struct error err;
    if (set_parse(&set, text, "input", &err))
        check_round_trip(&set);
    set_free(&set);
    free(text);
    return 0;
}
