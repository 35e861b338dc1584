#include "catalog/load/oprofile/oprofile.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "catalog/load/oprofile/cpus.h"
#include "catalog/load/oprofile/lines.h"
#include "catalog/load/oprofile/masks.h"
#include "catalog/load/topic.h"

enum tag {
    TAG_EVENT,
    TAG_NAME,
    TAG_UM,
    TAG_COUNTERS,
    TAG_MINIMUM,
    TAG_FILTER,
    TAG_EXT,
    TAG_COUNT
};

enum {
    NAMESAKE_LIMIT = 64,
    MASKS_PER_EVENT_LIMIT = 8,
};

struct event_file {
    struct sink *sink;
    enum oprofile_encoding encoding;
    struct unit_masks masks;
    struct strmap terms_by_name; /* of the events so far */
    struct arena arena;
};

/* One line of the file. */
struct event_line {
    struct definition definition;
    uint64_t code;
    struct place place;
    const struct unit_mask *masks[MASKS_PER_EVENT_LIMIT];
    size_t mask_count;
    struct arena *arena;
};

static const char *terms_of(enum oprofile_encoding encoding, struct event_line *line,
                            const struct mask_entry *entry)
{
    if (encoding == OPROFILE_X86) {
        const char *mask = arena_printf(line->arena, ",umask=0x%" PRIx64, entry->value & 0xff);
        return arena_printf(line->arena, "event=0x%" PRIx64 "%s%s", line->code,
                            entry->value & 0xff ? mask : "", entry->terms);
    }
    uint64_t high = encoding == OPROFILE_POWER ? (entry->value & 0xff) << 32 : 0;
    return arena_printf(line->arena, "config=0x%" PRIx64, line->code | high);
}

static const char *why_unusable(enum oprofile_encoding encoding)
{
    if (encoding == OPROFILE_NETBURST)
        return "OProfile's numbers for the Pentium 4 are not the codes that the kernel takes";
    if (encoding == OPROFILE_GROUPED)
        return "OProfile's number is a place in a group of events, not a code that the kernel "
               "takes";
    return NULL;
}

/* A name that returns with another code, as on MIPS for each counter, gets _2, _3 and so on. */
static const char *distinct_name(struct event_file *file, const char *name, const char *terms)
{
    char *candidate = arena_strdup(&file->arena, name);
    for (int number = 2; number <= NAMESAKE_LIMIT; number++) {
        const char *earlier = strmap_get(&file->terms_by_name, candidate);
        if (!earlier) {
            strmap_put(&file->terms_by_name, candidate, arena_strdup(&file->arena, terms));
            return candidate;
        }
        if (text_equal(earlier, terms))
            break;
        candidate = arena_printf(&file->arena, "%s_%d", name, number);
    }
    return NULL;
}

static void add_plain_event(struct event_file *file, struct event_line *line,
                            const struct mask_entry *chosen)
{
    struct definition definition = line->definition;
    bool has_one_meaning = line->mask_count == 1 && line->masks[0]->mandatory;
    definition.event.terms = terms_of(file->encoding, line, chosen);
    definition.event.precise = chosen->precise ? PRECISE_POSSIBLE : PRECISE_NO;
    if (has_one_meaning && chosen->name)
        definition.aliases = arena_printf(line->arena, "%s.%s", definition.name, chosen->name);
    if (!definition.description && chosen->name && !text_is_empty(chosen->description))
        definition.description = chosen->description;
    definition.name = distinct_name(file, definition.name, definition.event.terms);
    if (definition.name)
        sink_add(file->sink, &definition, line->place);
}

/* EVENT.name, or EVENT.0x40 for an entry without a name. */
static void add_variant(struct event_file *file, struct event_line *line,
                        const struct mask_entry *entry)
{
    struct definition definition = line->definition;
    const char *suffix =
        entry->name ? entry->name : arena_printf(line->arena, "0x%02" PRIx64, entry->value);
    char *name = arena_printf(&file->arena, "%s.%s", definition.name, suffix);
    if (strmap_get(&file->terms_by_name, name) || file->sink->failed)
        return;
    definition.name = name;
    definition.event.terms = terms_of(file->encoding, line, entry);
    definition.event.precise = entry->precise ? PRECISE_POSSIBLE : PRECISE_NO;
    if (*entry->description && definition.description && !entry->name)
        definition.description =
            arena_printf(line->arena, "%s: %s", definition.description, entry->description);
    else if (*entry->description)
        definition.description = entry->description;
    strmap_put(&file->terms_by_name, name, arena_strdup(&file->arena, definition.event.terms));
    sink_add(file->sink, &definition, line->place);
}

static bool find_masks(struct event_file *file, struct event_line *line, char *names,
                       struct mask_entry *chosen, struct error *err)
{
    for (const char *name = NULL; (name = strsep(&names, ","));) {
        const struct unit_mask *mask = strmap_get(&file->masks.by_name, name);
        struct mask_entry entry;
        /* Every unit_masks defines it alike, and a lone file comes without one. */
        if (!mask && text_equal(name, "zero"))
            continue;
        if (!mask)
            return error_set(err, "no unit_masks file beside it defines um:%.100s", name);
        if (line->mask_count == MASKS_PER_EVENT_LIMIT)
            return error_set(err, "it has more than %d unit masks", MASKS_PER_EVENT_LIMIT);
        if (!unit_mask_default(mask, &entry))
            return error_set(err, "the default of um:%.100s is none of its entries", name);
        if (line->mask_count == 0)
            *chosen = entry;
        chosen->value |= entry.value;
        line->masks[line->mask_count++] = mask;
    }
    return true;
}

static bool read_event(struct event_file *file, struct event_line *line, char **tags,
                       struct error *err)
{
    struct event_definition *event = &line->definition.event;
    if (text_is_empty(tags[TAG_NAME]) || !tags[TAG_EVENT])
        return error_set(err, "an event needs event: and name:");
    if (!number_parse_hex(tags[TAG_EVENT], &line->code) || line->code > UINT32_MAX)
        return error_set(err, "event:%.40s is not a 32-bit number in hex", tags[TAG_EVENT]);
    if (tags[TAG_MINIMUM] && !number_parse(tags[TAG_MINIMUM], &event->least_period))
        return error_set(err, "minimum:%.40s is not a number", tags[TAG_MINIMUM]);
    if (!text_equal(tags[TAG_COUNTERS], "cpuid"))
        event->counters = tags[TAG_COUNTERS];
    event->unusable = tags[TAG_EXT] ? "it belongs to a sampling facility, and is no counter"
                                    : why_unusable(file->encoding);
    line->definition.topic = topic_from_name(tags[TAG_NAME]);

    struct mask_entry chosen = {.terms = ""};
    if (!find_masks(file, line, tags[TAG_UM], &chosen, err))
        return false;
    add_plain_event(file, line, &chosen);
    for (size_t i = 0; i < line->mask_count && file->encoding == OPROFILE_X86; i++) {
        const struct mask_entry *entry = line->masks[i]->mandatory ? NULL : line->masks[i]->first;
        for (; entry; entry = entry->next)
            add_variant(file, line, entry);
    }
    return true;
}

static bool take_line(void *context, char *text, struct place place, struct error *err)
{
    static const char *const names[TAG_COUNT] = {"event",   "name",   "um", "counters",
                                                 "minimum", "filter", "ext"};
    struct event_file *file = context;
    char *tags[TAG_COUNT] = {0};
    const char *description = oprofile_read_tags(text, names, tags, TAG_COUNT, err);
    struct event_line line = {
        .definition = {.source = SOURCE_OPROFILE,
                       .name = tags[TAG_NAME],
                       .description = text_is_empty(description) ? NULL : description},
        .place = place,
        .arena = sink_scratch(file->sink),
    };
    bool ok = description && read_event(file, &line, tags, err);
    if (!ok && !text_is_empty(tags[TAG_NAME]))
        error_prefix(err, "%.100s", tags[TAG_NAME]);
    return ok;
}

bool oprofile_recognise(const char *text)
{
    return strcasestr(text, "event:0x") || text_starts_with(text, "include:") ||
           strstr(text, "\ninclude:");
}

/* A file outside OProfile's layout is taken to be for the model's architecture. */
static enum oprofile_encoding encoding_for(const char *folder, const struct model *model)
{
    enum oprofile_encoding encoding = oprofile_encoding_of(folder);
    if (encoding != OPROFILE_UNKNOWN)
        return encoding;
    if (model->arch == ARCH_POWERPC)
        return OPROFILE_POWER;
    return model->arch == ARCH_X86 ? OPROFILE_X86 : OPROFILE_PLAIN;
}

void oprofile_load(const char *path, const char *text, struct sink *sink)
{
    const char *parent = PARENT_OF(path);
    char *folder = file_real_path(parent);
    struct event_file file = {
        .sink = sink,
        .encoding = encoding_for(folder ? folder : parent, sink->load->model),
        .terms_by_name.any_case = true,
    };
    const char *root = dirname(PARENT_OF(folder ? folder : parent));
    const char *masks = arena_printf(&file.arena, "%s/unit_masks", parent);
    if (file_exists(masks))
        unit_masks_read(&file.masks, root, masks, sink);
    struct oprofile_reading reading = {sink, root, "events", "event:0x", take_line, &file};
    oprofile_read_lines(&reading, path, text);

    unit_masks_free(&file.masks);
    strmap_free(&file.terms_by_name);
    arena_free(&file.arena);
    free(folder);
}
