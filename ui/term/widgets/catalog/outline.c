#include "term/widgets/catalog/outline.h"

#include <stdio.h>

#include "base/text.h"
#include "catalog/details.h"

enum {
    KEY_SIZE = 128
};

static const char *key_of(char out[static KEY_SIZE], const struct outline_row *heading)
{
    snprintf(out, KEY_SIZE, "%s %d %s", heading->section, heading->kind, heading->title);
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

static bool add_heading(struct outline *outline, struct outline_row heading)
{
    char key[KEY_SIZE];
    heading.depth = heading.kind != ROW_SECTION;
    heading.title = text_is_empty(heading.title) ? "other" : heading.title;
    heading.open =
        (heading.kind == ROW_SECTION) != strlist_has(&outline->flipped, key_of(key, &heading));
    vec_push(&outline->rows, heading);
    return heading.open;
}

static void add_entries(struct outline *outline, const struct entry *const *entries, size_t count,
                        int depth)
{
    for (size_t i = 0; i < count; i++)
        vec_push(&outline->rows, (struct outline_row){ROW_ENTRY, depth, .entry = entries[i]});
}

static void add_topic(struct outline *outline, const char *title,
                      const struct entry *const *entries, size_t count)
{
    const char *section = section_title(entries[0]->section);
    if (add_heading(outline, (struct outline_row){ROW_TOPIC, .section = section, .title = title,
                                                  .count = count}))
        add_entries(outline, entries, count, 2);
}

/* A section with one topic has no heading for it. */
static void add_topics(struct outline *outline, const struct entry_list *entries, size_t start,
                       size_t section_end)
{
    if (run_end(entries, start, ROW_TOPIC) == section_end) {
        add_entries(outline, entries->items + start, section_end - start, 1);
        return;
    }
    for (size_t end = 0; start < section_end; start = end) {
        end = run_end(entries, start, ROW_TOPIC);
        add_topic(outline, entries->items[start]->definition.topic, entries->items + start,
                  end - start);
    }
}

static void add_groups(struct outline *outline, const struct catalog *catalog,
                       const struct entry *const *metrics, size_t count)
{
    metric_groups_collect(catalog, metrics, count, &outline->groups);
    vec_each(group, &outline->groups)
        add_topic(outline, group->name, group->members.items, group->members.count);
}

static bool add_section(struct outline *outline, const char *title, size_t count)
{
    return add_heading(outline, (struct outline_row){ROW_SECTION, .section = title, .title = title,
                                                     .count = count});
}

static void add_questions(struct outline *outline, const struct questions *questions)
{
    static const char section[] = "Questions";
    if (!add_section(outline, section, questions->count))
        return;
    vec_each(question, questions) {
        if (add_heading(outline, (struct outline_row){ROW_QUESTION, .question = question,
                                                      .section = section, .title = question->text}))
            add_entries(outline, question->answers.items, question->answers.count, 3);
    }
}

void outline_build(struct outline *outline, const struct catalog *catalog,
                   const struct questions *questions, const struct entry_list *entries)
{
    outline->rows.count = 0;
    metric_groups_free(&outline->groups);
    if (questions)
        add_questions(outline, questions);
    for (size_t start = 0, end = 0; start < entries->count; start = end) {
        const enum section section = entries->items[start]->section;
        end = run_end(entries, start, ROW_SECTION);
        if (!add_section(outline, section_title(section), end - start))
            continue;
        if (section == SECTION_METRICS)
            add_groups(outline, catalog, entries->items + start, end - start);
        else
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
    metric_groups_free(&outline->groups);
}
