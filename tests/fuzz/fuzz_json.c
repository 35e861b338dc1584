/* Any bytes either are refused or decode to valid text; JSON in it is written back the same. */
#include <assert.h>
#include <stdlib.h>

#include "base/files/decode.h"
#include "base/json.h"
#include "base/json_comments.h"
#include "base/text.h"

static void check_text(const char *text)
{
    struct strbuf out = {0};
    text_add_valid(&out, text);
    assert(text_equal(out.text, text));
    strbuf_truncate(&out, 0);
    text_add_printable(&out, text);
    for (size_t i = 0; i < out.length; i++)
        assert((uint8_t)out.text[i] >= ' ' && out.text[i] != 0x7F);
    strbuf_free(&out);
    while (*text)
        text_wrap(text, 9, &text);
}

static void check_json(const char *text, json_t *root)
{
    struct error err;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(root, key, value) {
        json_to_number(value, &(uint64_t){0});
    }
    struct strbuf values = {0}, out = {0};
    json_add_pretty(&values, root);
    json_add_with_comments(&out, values.text, text);
    strbuf_free(&values);
    json_t *again = json_parse(out.text, "output", &err);
    assert(json_equal(root, again));
    json_decref(again);
    strbuf_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    struct strbuf bytes = {0};
    strbuf_add_bytes(&bytes, (const char *)data, size);
    char *text = decode_text(strbuf_text(&bytes), size, "input", &err);
    strbuf_free(&bytes);
    if (!text)
        return 0;
    check_text(text);
    json_t *root = json_parse(text, "input", &err);
    if (root)
        check_json(text, root);
    json_decref(root);
    free(text);
    return 0;
}
