#include "profile/export.h"

#include "base/number.h"
#include "base/text.h"
#include "profile/symbols/libdw.h"

void export_folded(const struct profile *profile, struct strbuf *out)
{
    VEC(uint32_t) frames = {0};
    for (uint32_t i = 0; i < profile->stacks.count; i++) {
        if (!profile->stacks.items[i].self.weight)
            continue;
        for (uint32_t at = i; at != PROFILE_NONE; at = profile->stacks.items[at].caller)
            vec_push(&frames, profile->stacks.items[at].function);
        while (frames.count) {
            const size_t start = out->length;
            text_add_printable(out, profile->functions.items[frames.items[--frames.count]].name);
            for (size_t at = start; at < out->length; at++) {
                if (out->text[at] == ';')
                    out->text[at] = ':';
            }
            strbuf_add_char(out, frames.count ? ';' : ' ');
        }
        number_add_integer(out, profile->stacks.items[i].self.weight);
        strbuf_add_char(out, '\n');
    }
    vec_free(&frames);
}

/* The field numbers of profile.proto, by message. */
/* clang-format off */
enum {
    PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
    PROFILE_STRING, PROFILE_DURATION = 10, PROFILE_COMMENT = 13,
    TYPE_NAME = 1, TYPE_UNIT,
    SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL,
    LABEL_KEY = 1, LABEL_TEXT,
    MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7,
    LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4,
};
/* clang-format on */

struct pprof {
    struct strbuf bytes;
    struct strbuf message, inner; /* those being put together, one and two levels down */
    uint64_t string_count;
};

static void add_varint(struct strbuf *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        strbuf_add_char(out, (char)(value | 0x80));
    strbuf_add_char(out, (char)value);
}

static void add_number(struct strbuf *out, unsigned field, uint64_t value)
{
    add_varint(out, field << 3);
    add_varint(out, value);
}

/* Empties `content`. */
static void add_nested(struct strbuf *out, unsigned field, struct strbuf *content)
{
    add_varint(out, field << 3 | 2);
    add_varint(out, content->length);
    strbuf_add_bytes(out, content->text, content->length);
    strbuf_truncate(content, 0);
}

/* Returns its number in the table of strings. */
static uint64_t add_string(struct pprof *pprof, const char *text)
{
    AUTO_FREE(strbuf) printable = {0};
    text_add_printable(&printable, text);
    add_nested(&pprof->bytes, PROFILE_STRING, &printable);
    return pprof->string_count++;
}

static void add_sample_type(struct pprof *pprof, const char *name, const char *unit)
{
    add_number(&pprof->message, TYPE_NAME, add_string(pprof, name));
    add_number(&pprof->message, TYPE_UNIT, add_string(pprof, unit));
    add_nested(&pprof->bytes, PROFILE_SAMPLE_TYPE, &pprof->message);
}

/* Each function has one location, with the same id. Returns the number of its name. */
static uint64_t add_function(struct pprof *pprof, const struct function *function, uint64_t id)
{
    const uint64_t name = add_string(pprof, function->name);
    add_number(&pprof->message, FUNCTION_ID, id);
    add_number(&pprof->message, FUNCTION_NAME, name);
    add_number(&pprof->message, FUNCTION_FILE, add_string(pprof, function->module));
    add_nested(&pprof->bytes, PROFILE_FUNCTION, &pprof->message);

    add_number(&pprof->message, LOCATION_ID, id);
    add_number(&pprof->message, LOCATION_MAPPING, 1);
    add_number(&pprof->inner, LINE_FUNCTION, id);
    add_nested(&pprof->message, LOCATION_LINE, &pprof->inner);
    add_nested(&pprof->bytes, PROFILE_LOCATION, &pprof->message);
    return name;
}

static void add_samples(struct pprof *pprof, const struct profile *profile, const uint64_t names[])
{
    const uint64_t process_key = add_string(pprof, "process");
    const struct stack *stacks = profile->stacks.items;
    for (uint32_t i = 0; i < profile->stacks.count; i++) {
        if (!stacks[i].self.weight)
            continue;
        for (uint32_t at = i; at != PROFILE_NONE; at = stacks[at].caller) {
            const uint32_t function = stacks[at].function;
            if (profile->functions.items[function].kind != FUNCTION_PROCESS) {
                add_number(&pprof->message, SAMPLE_LOCATION, function + 1U);
                continue;
            }
            add_number(&pprof->inner, LABEL_KEY, process_key);
            add_number(&pprof->inner, LABEL_TEXT, names[function]);
            add_nested(&pprof->message, SAMPLE_LABEL, &pprof->inner);
        }
        add_number(&pprof->message, SAMPLE_VALUE, stacks[i].self.samples);
        add_number(&pprof->message, SAMPLE_VALUE, stacks[i].self.weight);
        add_nested(&pprof->bytes, PROFILE_SAMPLE, &pprof->message);
    }
}

static void add_gzipped(const struct strbuf *bytes, struct strbuf *out)
{
    enum {
        GZIP_WINDOW = MAX_WBITS + 16
    };
    z_stream stream = {.next_in = (Bytef *)bytes->text, .avail_in = (uInt)bytes->length};
    if (libdw.deflateInit2_(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
                            Z_DEFAULT_STRATEGY, ZLIB_VERSION, sizeof(stream)) != Z_OK)
        mem_exhausted();
    stream.avail_out = (uInt)libdw.deflateBound(&stream, bytes->length);
    stream.next_out = (Bytef *)strbuf_extend(out, stream.avail_out);
    libdw.deflate(&stream, Z_FINISH);
    strbuf_truncate(out, out->length - stream.avail_out);
    libdw.deflateEnd(&stream);
}

bool export_pprof(const struct profile *profile, struct strbuf *out, struct error *err)
{
    if (!libdw_load(err))
        return false;
    struct pprof pprof = {0};
    add_string(&pprof, "");
    add_sample_type(&pprof, "samples", "count");
    add_sample_type(&pprof, profile->event, profile->is_time ? "nanoseconds" : "count");
    add_number(&pprof.bytes, PROFILE_DURATION, profile->duration_ns);
    vec_each(note, &profile->notes)
        add_number(&pprof.bytes, PROFILE_COMMENT, add_string(&pprof, *note));

    /* It tells pprof that the names are there, so that it looks for no binary. */
    add_number(&pprof.message, MAPPING_ID, 1);
    add_number(&pprof.message, MAPPING_HAS_FUNCTIONS, 1);
    add_nested(&pprof.bytes, PROFILE_MAPPING, &pprof.message);

    uint64_t *names = mem_array(profile->functions.count, sizeof(*names));
    for (size_t i = 0; i < profile->functions.count; i++)
        names[i] = add_function(&pprof, &profile->functions.items[i], i + 1);
    add_samples(&pprof, profile, names);
    add_gzipped(&pprof.bytes, out);
    free(names);
    strbuf_free(&pprof.bytes);
    strbuf_free(&pprof.message);
    strbuf_free(&pprof.inner);
    return true;
}
