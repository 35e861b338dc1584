#include "catalog/encode/terms.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"

enum {
    WORD_COUNT = COUNT_OF(pmu_config_words),
    VALUE_SIZE = 32
};

static bool copy_trimmed(char *out, size_t size, const char *text, size_t length)
{
    for (; length > 0 && isspace((unsigned char)*text); length--)
        text++;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    if (length == 0 || length >= size)
        return false;
    memcpy(out, text, length);
    out[length] = '\0';
    return true;
}

static bool parse_value(struct term *term, const char *text, size_t length)
{
    char value[VALUE_SIZE];

    if (!copy_trimmed(value, sizeof value, text, length))
        return false;
    term->wanted = text_equal(value, "?");
    return term->wanted || number_parse(value, &term->value);
}

bool terms_add(struct terms *terms, const char *text, size_t length, struct error *err)
{
    const char *equals = memchr(text, '=', length);
    size_t name_length = equals ? (size_t)(equals - text) : length;
    struct term term = {.bare = !equals, .value = equals ? 0 : 1};

    if (terms->count == TERM_LIMIT)
        return error_usage(err, "an event takes at most %d terms", TERM_LIMIT);
    if (!copy_trimmed(term.name, sizeof term.name, text, name_length))
        return error_usage(err, "'%.*s' is not a term; write NAME=VALUE", (int)length, text);
    if (equals && !parse_value(&term, equals + 1, length - name_length - 1))
        return error_usage(err,
                           "the value in '%.*s' is not a number of up to 64 bits; write it in "
                           "decimal, or in hex after 0x",
                           (int)length, text);
    terms->items[terms->count++] = term;
    return true;
}

bool terms_parse(struct terms *terms, const char *text, struct error *err)
{
    while (!text_is_empty(text)) {
        size_t length = strcspn(text, ",");

        if (length > 0 && !terms_add(terms, text, length, err))
            return false;
        text += length + (text[length] == ',');
    }
    return true;
}

const struct term *terms_find(const struct terms *terms, const char *name)
{
    for (size_t i = 0; i < terms->count; i++)
        if (text_equal(terms->items[i].name, name))
            return &terms->items[i];
    return NULL;
}

const struct pmu_format *terms_field(const struct term_layout *layout, const char *name)
{
    const struct pmu_format *field = term_layout_find(*layout, name);
    return field ? field
                 : term_layout_find((struct term_layout){pmu_config_words, WORD_COUNT}, name);
}

static bool refuse_unknown(const struct term *term, const struct term_layout *layout,
                           struct error *err)
{
    AUTO_FREE(strbuf) known = {0};

    vec_each(field, layout)
        strbuf_addf(&known, "%s, ", field->name);
    error_usage(err, "the PMU has no term '%s'; it takes %sconfig, config1 and config2", term->name,
                strbuf_text(&known));
    return false;
}

static bool encode_term(const struct term *term, const struct term_layout *layout,
                        enum terms_mode mode, struct encoding *encoding, struct error *err)
{
    const struct pmu_format *field = terms_field(layout, term->name);

    if (!field) {
        bool idle = term->value == 0 || text_equal(term->name, "period");

        return (mode == TERMS_COMBINE && idle) || refuse_unknown(term, layout, err);
    }

    uint64_t kept = pmu_format_get(field, encoding);
    int width = __builtin_popcountll(field->mask);

    if (term->bare && width > 1 && mode == TERMS_REPLACE)
        return error_usage(err, "the term '%s' needs a value, as in %s=1", term->name, term->name);
    if (!pmu_format_put(field, term->value | kept, encoding))
        return error_usage(err, "%s=0x%" PRIx64 " is too wide for the PMU's %d-bit field",
                           term->name, term->value, width);
    return true;
}

bool terms_encode(const struct terms *terms, const struct term_layout *layout, enum terms_mode mode,
                  struct encoding *encoding, struct error *err)
{
    /* First, so that where the terms overlap, none of them undoes another. */
    for (size_t i = 0; mode == TERMS_REPLACE && i < terms->count; i++) {
        const struct pmu_format *field = terms_field(layout, terms->items[i].name);
        if (field)
            (void)pmu_format_put(field, 0, encoding);
    }
    for (size_t i = 0; i < terms->count; i++)
        if (!encode_term(&terms->items[i], layout, mode, encoding, err))
            return false;
    return true;
}

/* Fields chosen to spell an encoding, and the bits that they do not cover yet. */
struct cover {
    struct piece {
        struct pmu_format field;
        uint64_t bits;
    } pieces[TERM_LIMIT - WORD_COUNT];
    size_t count;
    uint64_t left[WORD_COUNT];
};

/* The field takes those of the bits left that lie in it and in `allowed`. It may be NULL. */
static void cover_with(struct cover *cover, const struct pmu_format *field, uint64_t allowed)
{
    if (!field || cover->count == COUNT_OF(cover->pieces) || field->word >= WORD_COUNT)
        return;
    for (size_t i = 0; i < cover->count; i++)
        if (text_equal(cover->pieces[i].field.name, field->name))
            return;

    uint64_t bits = cover->left[field->word] & field->mask & allowed;

    if (bits || (cover->count == 0 && text_equal(field->name, "event"))) {
        cover->pieces[cover->count++] = (struct piece){*field, bits};
        cover->left[field->word] &= ~bits;
    }
}

/* The unit mask of Intel's I/O units overlaps their port and function masks, and on older kernels
 * does not reach that far. So it leaves those bits to the terms that were written for them. */
static uint64_t bits_beside_umask(const struct term_layout *layout, const struct terms *hints)
{
    uint64_t bits = 0;

    for (size_t i = 0; i < hints->count; i++) {
        const struct pmu_format *field = term_layout_find(*layout, hints->items[i].name);
        if (field && field->word == 0 && !text_equal(field->name, "umask"))
            bits |= field->mask;
    }
    return bits;
}

static void choose_fields(struct cover *cover, const struct term_layout *layout,
                          const struct terms *hints)
{
    cover_with(cover, term_layout_find(*layout, "event"), UINT64_MAX);
    cover_with(cover, term_layout_find(*layout, "umask"), ~bits_beside_umask(layout, hints));
    for (size_t i = 0; i < hints->count; i++)
        cover_with(cover, term_layout_find(*layout, hints->items[i].name), UINT64_MAX);
    /* The other words hold registers that share their bits, so a guess could misname them. */
    vec_each(field, layout)
        if (field->word == 0)
            cover_with(cover, field, UINT64_MAX);
}

static uint64_t value_of(const struct piece *piece)
{
    const struct pmu_format format = {.mask = piece->field.mask};

    return pmu_format_get(&format, &(struct encoding){.config = piece->bits});
}

static void spell_term(struct strbuf *out, size_t start, const char *name, uint64_t value)
{
    strbuf_addf(out, "%s%s=0x%" PRIx64, out->length > start ? "," : "", name, value);
}

void terms_spell(const struct encoding *encoding, const struct term_layout *layout,
                 const struct terms *hints, struct strbuf *out)
{
    const uint64_t words[WORD_COUNT] = {encoding->config, encoding->config1, encoding->config2,
                                        encoding->config3};
    struct cover cover = {0};
    size_t start = out->length;

    memcpy(cover.left, words, sizeof words);
    choose_fields(&cover, layout, hints);
    for (unsigned word = 0; word < WORD_COUNT; word++) {
        if (cover.left[word]) {
            spell_term(out, start, pmu_config_words[word].name, words[word]);
            continue;
        }
        for (size_t i = 0; i < cover.count; i++)
            if (cover.pieces[i].field.word == word)
                spell_term(out, start, cover.pieces[i].field.name, value_of(&cover.pieces[i]));
    }
    if (out->length == start)
        spell_term(out, start, "config", 0);
}
