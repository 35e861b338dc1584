#include "base/decode.h"

#include <stdint.h>
#include <string.h>

#include "base/text.h"

/* Done here because iconv loads these encodings from modules that a static build, or a slim
 * container, lacks. */

enum text_encoding decode_detect(const char *bytes, size_t size, size_t *mark_size)
{
    *mark_size = size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (size < 2 || *mark_size)
        return ENCODING_UTF8;
    const bool little = memcmp(bytes, "\xFF\xFE", 2) == 0;
    if (little || memcmp(bytes, "\xFE\xFF", 2) == 0) {
        *mark_size = 2;
        return little ? ENCODING_UTF16_LE : ENCODING_UTF16_BE;
    }
    if (size >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3])
        return ENCODING_UTF16_LE;
    if (size >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3])
        return ENCODING_UTF16_BE;
    return ENCODING_UTF8;
}

bool decode_is_clean(const char *bytes, size_t size)
{
    bool odd = false;
    for (size_t i = 0; i < size; i++)
        odd |= (uint8_t)(bytes[i] - 1) >= 0x7F || bytes[i] == '\r';
    return !odd;
}

static uint32_t unit_at(const char *bytes, enum text_encoding encoding)
{
    const bool little = encoding == ENCODING_UTF16_LE;
    return (uint32_t)(uint8_t)bytes[little] << 8 | (uint8_t)bytes[!little];
}

static uint32_t next_utf16(const char **cursor, const char *end, enum text_encoding encoding)
{
    if (end - *cursor < 2) {
        *cursor = end;
        return TEXT_REPLACEMENT;
    }
    const uint32_t high = unit_at(*cursor, encoding);
    *cursor += 2;
    if (high < 0xD800 || high > 0xDFFF)
        return high;
    const uint32_t low = end - *cursor >= 2 ? unit_at(*cursor, encoding) : 0;
    if (high >= 0xDC00 || low < 0xDC00 || low > 0xDFFF)
        return TEXT_REPLACEMENT;
    *cursor += 2;
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

static uint32_t next_utf8(const char **cursor, const char *end)
{
    static const uint16_t windows_1252[] = {
        0x20AC, 0x81,   0x201A, 0x192,  0x201E, 0x2026, 0x2020, 0x2021, 0x2C6,  0x2030, 0x160,
        0x2039, 0x152,  0x8D,   0x17D,  0x8F,   0x90,   0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x2DC,  0x2122, 0x161,  0x203A, 0x153,  0x9D,   0x17E,  0x178};
    const uint8_t first = (uint8_t) * *cursor;
    char sequence[5] = {0};
    memcpy(sequence, *cursor, first < 0x80 ? 1 : end - *cursor < 4 ? (size_t)(end - *cursor) : 4);

    const char *after = sequence;
    const uint32_t character = text_next_char(&after);
    *cursor += after - sequence;
    if (first < 0x80 || after - sequence > 1)
        return character;
    return first < 0xA0 ? windows_1252[first - 0x80] : first;
}

char *decode_text(const char *bytes, size_t size, struct error *err)
{
    size_t mark_size = 0;
    const enum text_encoding encoding = decode_detect(bytes, size, &mark_size);
    struct strbuf out = {0};
    uint32_t previous = 0;
    for (const char *at = bytes + mark_size, *end = bytes + size; at < end;) {
        const uint32_t character =
            encoding == ENCODING_UTF8 ? next_utf8(&at, end) : next_utf16(&at, end, encoding);
        if (!character) {
            error_set(err, "not a text file: it has a NUL at byte %td", at - bytes);
            strbuf_free(&out);
            return NULL;
        }
        if (character != '\n' || previous != '\r')
            text_add_char(&out, character == '\r' ? '\n' : character);
        previous = character;
    }
    return strbuf_take(&out);
}
