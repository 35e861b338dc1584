#include "base/strbuf.h"

#include <stdio.h>

#include "base/containers/vec.h"

enum {
    FIRST_CAPACITY = 64
};

void strbuf_make_room(struct strbuf *buffer, size_t added)
{
    const size_t needed = buffer->length + added + 1;
    buffer->text = vec_grow(buffer->text, &buffer->capacity,
                            needed < FIRST_CAPACITY ? FIRST_CAPACITY : needed, 1);
}

void strbuf_addf(struct strbuf *buffer, const char *format, ...)
{
    char small[256];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(small, sizeof(small), format, arguments);
    va_end(arguments);
    if (length < 0)
        mem_exhausted();
    if ((size_t)length < sizeof(small)) {
        strbuf_add_bytes(buffer, small, (size_t)length);
        return;
    }
    va_start(arguments, format);
    vsnprintf(strbuf_extend(buffer, (size_t)length), (size_t)length + 1, format, arguments);
    va_end(arguments);
}

void strbuf_repeat(struct strbuf *buffer, char character, size_t times)
{
    memset(strbuf_extend(buffer, times), character, times);
}

void strbuf_truncate(struct strbuf *buffer, size_t length)
{
    if (length < buffer->length) {
        buffer->length = length;
        buffer->text[length] = '\0';
    }
}

const char *strbuf_text(const struct strbuf *buffer)
{
    return buffer->text ? buffer->text : "";
}

char *strbuf_take(struct strbuf *buffer)
{
    char *text = buffer->text ? buffer->text : mem_alloc(1);
    *buffer = (struct strbuf){0};
    return text;
}

void strbuf_free(struct strbuf *buffer)
{
    free(buffer->text);
    *buffer = (struct strbuf){0};
}
