#include "catalog/load/oprofile/masks.h"

#include <inttypes.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"
#include "catalog/load/oprofile/lines.h"

static bool is_hex(const char *text)
{
    return strncasecmp(text, "0x", 2) == 0;
}

static bool open_mask(struct unit_masks *masks, char *line, struct error *err)
{
    enum {
        NAME,
        TYPE,
        DEFAULT,
        TAG_COUNT
    };
    static const char *const tags[TAG_COUNT] = {"name", "type", "default"};
    char *values[TAG_COUNT] = {0};

    /* The entries of a broken or repeated mask go to one that nothing can reach. */
    struct unit_mask *mask = masks->current = arena_alloc(&masks->arena, sizeof *mask);
    if (!oprofile_read_tags(line, tags, values, TAG_COUNT, err))
        return false;
    if (!values[NAME] || !values[TYPE] || !values[DEFAULT])
        return error_set(err, "a unit mask needs name:, type: and default:");
    mask->mandatory = text_equal_any_case(values[TYPE], "mandatory");
    if (!mask->mandatory && !text_equal_any_case(values[TYPE], "exclusive") &&
        !text_equal_any_case(values[TYPE], "bitmask"))
        return error_set(err, "%.100s: the type must be mandatory, exclusive or bitmask",
                         values[NAME]);
    mask->default_text = arena_strdup(&masks->arena, values[DEFAULT]);
    if (!strmap_get(&masks->by_name, values[NAME]))
        strmap_put(&masks->by_name, arena_strdup(&masks->arena, values[NAME]), mask);
    return true;
}

static bool read_flags(struct mask_entry *entry, const char *text, struct arena *arena,
                       struct error *err)
{
    AUTO_FREE(strlist) flags = {0};
    AUTO_FREE(strbuf) terms = {0};
    bool ok = true;
    strlist_split(&flags, text, ",");
    vec_each(flag, &flags) {
        uint64_t threshold = 0;
        if (text_equal(*flag, "pebs"))
            entry->precise = true;
        else if (text_equal(*flag, "edge") || text_equal(*flag, "inv") || text_equal(*flag, "any"))
            strbuf_addf(&terms, ",%s=0x1", *flag);
        else if (text_starts_with(*flag, "cmask=") &&
                 number_parse_hex(*flag + strlen("cmask="), &threshold))
            strbuf_addf(&terms, ",cmask=0x%" PRIx64, threshold);
        else
            ok = error_set(err, "\"%.40s\" is none of edge, inv, any, pebs and cmask=HEX", *flag);
    }
    entry->terms = arena_strdup(arena, strbuf_text(&terms));
    return ok;
}

static bool add_entry(struct unit_masks *masks, char *line, struct error *err)
{
    struct unit_mask *mask = masks->current;
    if (!mask)
        return error_set(err, "an entry stands before any unit mask");
    if (mask->entry_count == MASK_ENTRY_LIMIT)
        return error_set(err, "a unit mask has at most %d entries", MASK_ENTRY_LIMIT);
    struct mask_entry *entry = arena_alloc(&masks->arena, sizeof *entry);
    const char *value = oprofile_next_word(&line);
    if (!number_parse_hex(value, &entry->value))
        return error_set(err, "\"%.40s\" is not a number in hex", value);
    entry->terms = "";
    if (text_starts_with(line, "extra:")) {
        if (!read_flags(entry, oprofile_next_word(&line) + strlen("extra:"), &masks->arena, err))
            return false;
        if (*line)
            entry->name = arena_strdup(&masks->arena, oprofile_next_word(&line));
    }
    entry->description = arena_strdup(&masks->arena, line);
    *(mask->last ? &mask->last->next : &mask->first) = entry;
    mask->last = entry;
    mask->entry_count++;
    return true;
}

/* An entry is told by its number and not by its tab, which editors turn into blanks. */
static bool take_line(void *context, char *line, struct place place, struct error *err)
{
    (void)place;
    return (*line >= '0' && *line <= '9' ? add_entry : open_mask)(context, line, err);
}

void unit_masks_read(struct unit_masks *masks, const char *root, const char *path,
                     struct sink *sink)
{
    struct oprofile_reading reading = {sink, root, "unit_masks", "type:", take_line, masks};
    oprofile_read_lines(&reading, path, NULL);
}

void unit_masks_free(struct unit_masks *masks)
{
    strmap_free(&masks->by_name);
    arena_free(&masks->arena);
}

bool unit_mask_default(const struct unit_mask *mask, struct mask_entry *entry)
{
    if (mask->mandatory && mask->first) {
        *entry = *mask->first;
        return true;
    }
    *entry = (struct mask_entry){.terms = ""};
    bool numeric = is_hex(mask->default_text) && number_parse(mask->default_text, &entry->value);
    const struct mask_entry *found = NULL;
    for (const struct mask_entry *other = mask->first; other; other = other->next) {
        bool fits =
            numeric ? other->value == entry->value : text_equal(other->name, mask->default_text);
        /* Of entries that share the value, the one without flags is meant. */
        if (fits && (!found || (numeric && *found->terms && !*other->terms)))
            found = other;
    }
    if (found)
        *entry = *found;
    return found || numeric;
}
