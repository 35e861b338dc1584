#include "catalog/load/table_file.h"

#include <iconv.h>

#include "base/files/decode.h"
#include "base/files/file.h"
#include "base/text.h"
#include "catalog/import/store.h"

static bool is_in_old_import(const char *path)
{
    char *folder = mem_strdup(path);
    bool found = false;
    for (char *slash; !found && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        json_t *record = store_read_record(folder, &(struct error){0});
        found = json_member(record, "imported") && !json_member(record, "encoding");
        json_decref(record);
    }
    free(folder);
    return found;
}

/* As 1.0.0 told them apart: by the byte-order mark, or by the NULs of ASCII in UTF-16. */
static const char *utf16_order(const char *bytes)
{
    if (!bytes[0] || text_starts_with(bytes, "\xFE\xFF"))
        return "UTF-16BE";
    return !bytes[1] || text_starts_with(bytes, "\xFF\xFE") ? "UTF-16LE" : NULL;
}

/* A file in Windows-1252 may have parts in UTF-8, which stay. */
static void add_converted(struct strbuf *out, struct strbuf *bytes)
{
    const char *utf16 = utf16_order(bytes->text);
    const size_t unit = utf16 ? 2 : 1;
    iconv_t converter = iconv_open("UTF-8", utf16 ? utf16 : "WINDOWS-1252");
    if ((intptr_t)converter == -1)
        return;
    for (char *at = bytes->text, *end = at + bytes->length; at + unit <= end;) {
        const size_t valid = utf16 ? 0 : text_valid_length(at);
        char block[KIB], *next = block;
        size_t left = utf16 ? (size_t)(end - at) : 1;
        strbuf_add_bytes(out, at, valid);
        at += valid;
        if (!valid)
            iconv(converter, &at, &left, &next, &(size_t){sizeof(block)});
        strbuf_add_bytes(out, block, (size_t)(next - block));
        if (!valid && next == block) {
            text_add_char(out, TEXT_REPLACEMENT);
            at += unit;
        }
    }
    iconv_close(converter);
}

char *table_file_read(const char *path, size_t limit, struct error *err)
{
    char *text = file_read_text(path, limit, err);
    struct strbuf bytes = {0}, converted = {0};
    if (!text && file_is_regular(path) && is_in_old_import(path) &&
        file_read_bytes(path, limit, &bytes) == 0)
        add_converted(&converted, &bytes);
    if (converted.length)
        text = decode_text(converted.text, converted.length, path, err);
    strbuf_free(&converted);
    strbuf_free(&bytes);
    return text;
}
