#include "term/widgets/outline.h"

#include <stdio.h>

#include "base/text.h"
#include "catalog/details.h"

enum {
    KEY_SIZE = 128
};

const char *outline_title(const struct outline_row *heading)
{
    const char *topic = heading->entry->definition.topic;
    if (heading->kind == ROW_SECTION)
        return section_title(heading->entry->section);
    return text_is_empty(topic) ? "other" : topic;
}

static const char *key_of(char out[static KEY_SIZE], const struct outline_row *heading)
{
    snprintf(out, KEY_SIZE, "%d %d %s", heading->entry->section, heading->kind,
             outline_title(heading));
    return out;
}

/* By bisection: visiting every entry of a large catalog would take longer than a keystroke may. */
static size_t run_end(const struct entry_list *entries, size_t start, enum row_kind kind)
{
    const struct entry *first = entries->items[start];
    size_t low = start + 1, high = entries->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const struct entry *entry = entries->items[middle];
        if (entry->section == first->section &&
            (kind == ROW_SECTION ||
             text_equal_any_case(entry->definition.topic, first->definition.topic)))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool add_heading(struct outline *outline, const struct entry *first, enum row_kind kind,
                        size_t count)
{
    char key[KEY_SIZE];
    struct outline_row *row = vec_add(&outline->rows);
    *row = (struct outline_row){first, kind, kind == ROW_TOPIC, count, false};
    row->open = (kind == ROW_SECTION) != strlist_has(&outline->flipped, key_of(key, row));
    return row->open;
}

/* A section with one topic has no heading for it. */
static void add_topics(struct outline *outline, const struct entry_list *entries, size_t start,
                       size_t section_end)
{
    const bool headed = run_end(entries, start, ROW_TOPIC) < section_end;
    for (size_t end = 0; start < section_end; start = end) {
        end = run_end(entries, start, ROW_TOPIC);
        if (headed && !add_heading(outline, entries->items[start], ROW_TOPIC, end - start))
            continue;
        for (size_t i = start; i < end; i++)
            *vec_add(&outline->rows) =
                (struct outline_row){entries->items[i], ROW_ENTRY, 1 + headed, 0, false};
    }
}

void outline_build(struct outline *outline, const struct entry_list *entries)
{
    outline->rows.count = 0;
    for (size_t start = 0, end = 0; start < entries->count; start = end) {
        end = run_end(entries, start, ROW_SECTION);
        if (add_heading(outline, entries->items[start], ROW_SECTION, end - start))
            add_topics(outline, entries, start, end);
    }
}

void outline_flip(struct outline *outline, const struct outline_row *heading)
{
    char key[KEY_SIZE];
    key_of(key, heading);
    for (size_t i = 0; i < outline->flipped.count; i++) {
        if (text_equal(outline->flipped.items[i], key)) {
            free(outline->flipped.items[i]);
            vec_remove(&outline->flipped, i);
            return;
        }
    }
    strlist_add(&outline->flipped, key);
}

int outline_parent(const struct outline *outline, int row)
{
    int parent = row;
    while (parent > 0 && outline->rows.items[row].depth &&
           outline->rows.items[parent].depth >= outline->rows.items[row].depth)
        parent--;
    return parent;
}

void outline_free(struct outline *outline)
{
    vec_free(&outline->rows);
    strlist_free(&outline->flipped);
}
