#include "base/files/decode.h"

#include <string.h>

#include "base/text.h"

size_t decode_mark_size(const char *bytes, size_t size)
{
    return size >= BYTE_ORDER_MARK_SIZE && text_starts_with(bytes, "\xEF\xBB\xBF")
               ? BYTE_ORDER_MARK_SIZE
               : 0;
}

char *decode_text(const char *bytes, size_t size, const char *name, struct error *err)
{
    const char *at = bytes + decode_mark_size(bytes, size);
    const char *const valid_end = at + text_valid_length(at);
    AUTO_FREE(strbuf) text = {0};
    for (const char *cr; (cr = memchr(at, '\r', (size_t)(valid_end - at))); at = cr + 1) {
        strbuf_add_bytes(&text, at, (size_t)(cr - at));
        strbuf_add(&text, cr[1] == '\n' ? "" : "\n");
    }
    strbuf_add_bytes(&text, at, (size_t)(valid_end - at));
    if (valid_end == bytes + size)
        return strbuf_take(&text);

    size_t line = 1;
    for (size_t i = 0; i < text.length; i++)
        line += text.text[i] == '\n';
    decode_refuse(name, line, err);
    return NULL;
}

bool decode_refuse(const char *name, size_t line, struct error *err)
{
    AUTO_FREE(strbuf) word = {0};
    text_add_shell_word(&word, name);
    error_set(err,
              "%s:%zu: this is not UTF-8 text. Unpack it if it is compressed, or convert it from "
              "its encoding, such as UTF-16 or WINDOWS-1252: iconv -f ENCODING -t UTF-8 %s >NEW",
              name, line, word.text);
    return false;
}
