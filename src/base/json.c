#include "base/json.h"

#include <inttypes.h>

#include "base/files/file.h"
#include "base/json_comments.h"
#include "base/number.h"
#include "base/text.h"

static void *checked_malloc(size_t size)
{
    return mem_resize(NULL, 1, size);
}

void json_use_checked_memory(void)
{
    json_set_alloc_funcs(checked_malloc, free);
}

json_t *json_load_bounded(const char *text, size_t size, size_t flags, json_error_t *fault)
{
    size_t values = 0;
    for (size_t i = 0; size > JSON_VALUE_LIMIT && i < size; i++)
        values += text[i] == ',' || text[i] == '[' || text[i] == '{';
    if (values <= JSON_VALUE_LIMIT)
        return json_loadb(text, size, flags, fault);
    if (fault) {
        *fault = (json_error_t){.line = 1, .column = 1};
        snprintf(fault->text, sizeof(fault->text), "it passes the limit of %d values",
                 JSON_VALUE_LIMIT);
    }
    return NULL;
}

json_t *json_parse(const char *text, const char *name, struct error *err)
{
    json_error_t fault;
    json_t *root = json_load_bounded(text, strlen(text), JSON_REJECT_DUPLICATES, &fault);
    if (root)
        return root;

    char *plain = mem_strdup(text);
    json_blank_comments(plain);
    root = json_load_bounded(plain, strlen(plain), JSON_REJECT_DUPLICATES, &fault);
    if (!root && !*text_trim(plain))
        error_set(err, "%s:1:1: the file is empty; it should hold JSON", name);
    else if (!root)
        error_set(err, "%s:%d:%d: not valid JSON: %s", name, fault.line, fault.column, fault.text);
    free(plain);
    return root;
}

json_t *json_read(const char *path, size_t limit, struct error *err)
{
    char *text = file_read_text(path, limit, err);
    json_t *root = text ? json_parse(text, path, err) : NULL;
    free(text);
    return root;
}

static bool same_key(const char *written, const char *key)
{
    char copy[64];
    if (strlen(written) >= sizeof(copy))
        return false;
    text_copy(copy, sizeof(copy), written);
    return text_equal_any_case(text_trim(copy), key);
}

json_t *json_member(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    if (value)
        return value;

    /* jansson's iterators take no const, though they change nothing. */
    const union {
        const json_t *given;
        json_t *iterable;
    } same = {object};
    const char *written = NULL;
    json_object_foreach(same.iterable, written, value) {
        if (same_key(written, key))
            return value;
    }
    return NULL;
}

const char *json_member_text(const json_t *object, const char *key)
{
    return json_string_value(json_member(object, key));
}

bool json_to_number(const json_t *value, uint64_t *number)
{
    if (json_is_integer(value) && json_integer_value(value) >= 0) {
        *number = (uint64_t)json_integer_value(value);
        return true;
    }
    if (json_is_string(value) && number_parse(json_string_value(value), number))
        return true;

    double real = json_is_real(value) ? json_real_value(value) : -1;
    if (json_is_string(value) && !number_parse_real(json_string_value(value), &real))
        return false;
    if (real < 0 || real > 9e15 || real != (double)(uint64_t)real)
        return false;
    *number = (uint64_t)real;
    return true;
}

bool json_check_version(const json_t *root, uint64_t newest, const char *name, struct error *err)
{
    if (!json_is_object(root))
        return error_set(err, "%s: the file should hold one JSON object, in { }", name);
    const json_t *member = json_member(root, "version");
    uint64_t version = 1;
    if (member && (!json_to_number(member, &version) || !version))
        return error_set(err, "%s: \"version\" should be a whole number, such as %" PRIu64, name,
                         newest);
    if (version > newest)
        return error_set(err,
                         "%s: the file has version %" PRIu64 ", and this pmtop reads up to "
                         "version %" PRIu64 "; use a newer pmtop",
                         name, version, newest);
    return true;
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    if (string)
        return string;
    AUTO_FREE(strbuf) valid = {0};
    text_add_valid(&valid, text);
    string = json_string(valid.text);
    return string;
}

json_t *json_texts(const struct strlist *texts)
{
    json_t *array = json_array();
    vec_each(text, texts)
        json_array_append_new(array, json_text(*text));
    return array;
}

json_t *json_hex(uint64_t value)
{
    return json_sprintf("0x%" PRIx64, value);
}

/* jansson leaves DEL as it is, and it can only stand inside a string. */
static int add_dumped(const char *bytes, size_t size, void *out)
{
    for (const char *del; (del = memchr(bytes, 0x7F, size));) {
        strbuf_add_bytes(out, bytes, (size_t)(del - bytes));
        strbuf_add(out, "\\u007F");
        size -= (size_t)(del - bytes) + 1;
        bytes = del + 1;
    }
    strbuf_add_bytes(out, bytes, size);
    return 0;
}

static void add_value(struct strbuf *out, const json_t *value, size_t flags)
{
    if (json_dump_callback(value, add_dumped, out, flags | JSON_ENSURE_ASCII | JSON_ENCODE_ANY) < 0)
        mem_exhausted();
}

void json_add_pretty(struct strbuf *out, const json_t *value)
{
    add_value(out, value, JSON_INDENT(2));
    strbuf_add_char(out, '\n');
}

void json_add_line(struct strbuf *out, const json_t *value)
{
    add_value(out, value, 0);
}

void json_add_compact(struct strbuf *out, const json_t *value)
{
    add_value(out, value, JSON_COMPACT);
}

void json_add_quoted(struct strbuf *out, const char *text)
{
    strbuf_add_char(out, '"');
    while (*text) {
        const uint32_t character = text_next_char(&text);
        if (character == '"' || character == '\\')
            strbuf_add_char(out, '\\');
        if (character >= ' ' && character <= '~')
            strbuf_add_char(out, (char)character);
        else if (character < 0x10000)
            strbuf_addf(out, "\\u%04X", character);
        else
            strbuf_addf(out, "\\u%04X\\u%04X", 0xD800 + ((character - 0x10000) >> 10),
                        0xDC00 + (character & 0x3FF));
    }
    strbuf_add_char(out, '"');
}
