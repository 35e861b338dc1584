#include "base/text.h"

#include <iconv.h>
#include <pthread.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>

/* The C library's own versions follow the locale, and in Turkish `I` is not `i`. */
static char lower(char character)
{
    return (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
}

static bool is_white(uint32_t character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

static bool is_continuation(char byte)
{
    return ((uint8_t)byte & 0xC0) == 0x80;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_equal_any_case(const char *a, const char *b)
{
    if (!a || !b)
        return a == b;
    for (; lower(*a) == lower(*b); a++, b++) {
        if (!*a)
            return true;
    }
    return false;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool text_is_empty(const char *text)
{
    return !text || !*text;
}

size_t text_index(const char *text, const char *const *names, size_t count)
{
    size_t index = 0;
    while (index < count && !text_equal(text, names[index]))
        index++;
    return index;
}

const char *text_look_up(const char *key, const char *const pairs[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (text_equal_any_case(key, pairs[i][0]))
            return pairs[i][1];
    }
    return NULL;
}

bool text_starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_starts_with(text, prefixes[i]))
            return true;
    return false;
}

bool text_list_has(const char *list, char separator, const char *item)
{
    const size_t length = strlen(item);
    for (const char *at = list; at && length > 0 && !strchr(item, separator);
         at = strchr(at, separator)) {
        at += *at == separator;
        at += strspn(at, " ");
        if (strncasecmp(at, item, length) != 0)
            continue;
        const char next = at[length + strspn(at + length, " ")];
        if (next == '\0' || next == separator)
            return true;
    }
    return false;
}

void text_lower(char *text)
{
    for (; *text; text++)
        *text = lower(*text);
}

char *text_trim(char *text)
{
    while (is_white((uint8_t)*text))
        text++;
    size_t length = strlen(text);
    while (length && is_white((uint8_t)text[length - 1]))
        text[--length] = '\0';
    return text;
}

char *text_next_line(char **cursor)
{
    return text_is_empty(*cursor) ? NULL : strsep(cursor, "\n");
}

void text_copy(char *out, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);
    while (length && is_continuation(text[length]))
        length--;
    memmove(out, text, length);
    out[length] = '\0';
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t text_distance(const char *a, const char *b, size_t limit)
{
    enum {
        LONGEST = 128
    };
    const size_t rows = strlen(a), columns = strlen(b);
    if (rows > columns + limit || columns > rows + limit || columns >= LONGEST)
        return limit + 1;

    size_t table[3][LONGEST];
    for (size_t j = 0; j <= columns; j++)
        table[0][j] = j;
    for (size_t i = 1; i <= rows; i++) {
        size_t *row = table[i % 3];
        const size_t *above = table[(i + 2) % 3], *two_above = table[(i + 1) % 3];
        size_t best = row[0] = i;
        for (size_t j = 1; j <= columns; j++) {
            const size_t changed = above[j - 1] + (lower(a[i - 1]) != lower(b[j - 1]));
            row[j] = least(changed, least(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && lower(a[i - 1]) == lower(b[j - 2]) &&
                lower(a[i - 2]) == lower(b[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
            best = least(best, row[j]);
        }
        if (best > limit)
            return limit + 1;
    }
    return least(table[rows % 3][columns], limit + 1);
}

/* iconv(), because mbrtowc() and wcrtomb() follow the locale, and our text is UTF-8 in any locale.
 * It converts what fits, and counts down `*size` and `*room`. */
static void convert(bool to_utf8, void *in, size_t *size, void *out, size_t *room)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static iconv_t converters[2];
    iconv_t *converter = &converters[to_utf8];
    pthread_mutex_lock(&lock);
    if (!*converter)
        *converter = to_utf8 ? iconv_open("UTF-8", "WCHAR_T") : iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)*converter == -1)
        mem_exhausted(); /* both encodings are built into libc */
    iconv(*converter, &(char *){in}, size, &(char *){out}, room);
    pthread_mutex_unlock(&lock);
}

uint32_t text_next_char(const char **cursor)
{
    if ((uint8_t) * *cursor < 0x80)
        return (uint8_t) * (*cursor)++;
    char bytes[4];
    const size_t size = strnlen(*cursor, sizeof(bytes));
    uint32_t character = UINT32_MAX;
    size_t left = size;
    convert(false, memcpy(bytes, *cursor, size), &left, &character, &(size_t){sizeof(character)});
    *cursor += character <= 0x10FFFF ? size - left : 1;
    return character <= 0x10FFFF ? character : TEXT_REPLACEMENT;
}

void text_add_char(struct strbuf *out, uint32_t character)
{
    char bytes[4] = {(char)character};
    size_t room = sizeof(bytes);
    if (character >= 0x80)
        convert(true, &character, &(size_t){sizeof(character)}, bytes, &room);
    strbuf_add_bytes(out, bytes, character < 0x80 ? 1 : sizeof(bytes) - room);
}

/* Control characters, and those that end a line or turn the direction of writing. */
static bool steers_terminal(uint32_t character)
{
    return character < ' ' || (character >= 0x7F && character <= 0x9F) || character == 0x061C ||
           character == 0x200E || character == 0x200F ||
           (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

uint32_t text_next_printable(const char **cursor)
{
    const uint32_t character = text_next_char(cursor);
    if (is_white(character))
        return ' ';
    return steers_terminal(character) || character == TEXT_REPLACEMENT ? '?' : character;
}

int text_char_width(uint32_t character)
{
    const int width = character < 0x7F ? 1 : wcwidth((wchar_t)character);
    return width < 0 ? 1 : width;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += (size_t)text_char_width(text_next_printable(&text));
    return width;
}

/* Most text is plain ASCII, which is copied in one piece. */
static void add_through(struct strbuf *out, const char *text, uint32_t (*next)(const char **))
{
    do {
        size_t plain = 0;
        while (text[plain] >= ' ' && text[plain] <= '~')
            plain++;
        strbuf_add_bytes(out, text, plain);
        text += plain;
        if (*text)
            text_add_char(out, next(&text));
    } while (*text);
}

void text_add_printable(struct strbuf *out, const char *text)
{
    add_through(out, text, text_next_printable);
}

void text_add_padded(struct strbuf *out, const char *text, size_t width)
{
    text_add_printable(out, text);
    strbuf_repeat(out, ' ', width - least(width, text_width(text)));
}

uint64_t text_hash(uint64_t hash, const char *text)
{
    const uint64_t prime = UINT64_C(0x100000001b3);
    for (; text && *text; text++)
        hash = (hash ^ (uint8_t)*text) * prime;
    return hash * prime;
}

size_t text_valid_length(const char *text)
{
    const char *at = text;
    for (;;) {
        while (*at && (uint8_t)*at < 0x80)
            at++;
        const char *next = at;
        if (*at)
            text_next_char(&next);
        if (next - at <= 1)
            return (size_t)(at - text);
        at = next;
    }
}

void text_add_valid(struct strbuf *out, const char *text)
{
    add_through(out, text, text_next_char);
}

void text_add_shell_word(struct strbuf *out, const char *text)
{
    static const char harmless[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/=@%";
    if (*text && !text[strspn(text, harmless)]) {
        strbuf_add(out, text);
        return;
    }
    strbuf_add_char(out, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            strbuf_add(out, "'\\''");
        else
            strbuf_add_char(out, *text);
    }
    strbuf_add_char(out, '\'');
}

size_t text_wrap(const char *text, size_t width, const char **rest)
{
    const char *end = text, *blank = NULL;
    for (size_t used = 0; *end && *end != '\n';) {
        const char *next = end;
        const uint32_t character = text_next_printable(&next);
        if (character == ' ' && end > text)
            blank = end;
        used += (size_t)text_char_width(character);
        if (used > width && end > text) {
            end = blank ? blank : end;
            *rest = end + strspn(end, " ");
            *rest += **rest == '\n';
            return (size_t)(end - text);
        }
        end = next;
    }
    *rest = end + (*end == '\n');
    return (size_t)(end - text);
}
