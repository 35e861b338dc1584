#include "cli/commands/catalog/list.h"

#include "base/files/file.h"
#include "base/text.h"
#include "catalog/details.h"
#include "cli/commands/catalog/list_groups.h"
#include "cli/commands/catalog/list_json.h"
#include "cli/output/console.h"

enum {
    BATCH_SIZE = 64 * KIB,
    MARGIN = 2,
    WIDEST_NAME_COLUMN = 48,
    LEAST_TEXT_COLUMNS = 30,
    OWN_LINE_INDENT = 6,
};

/* Many entries share a reason, so each is printed once, as a numbered note after its section. */
struct page {
    struct strbuf out, line;
    int status;
    size_t width;
    bool by_section; /* the whole catalog, under headings; else in the order of rank */
    VEC(const char *) reasons;
    size_t reasons_printed;
};

static void flush(struct page *page, size_t above)
{
    if (page->out.length <= above)
        return;
    if (page->status == 0)
        page->status = console_print(&page->out);
    strbuf_truncate(&page->out, 0);
}

static void print_json(struct page *page, const struct entry_list *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        const struct entry *entry = entries->items[i];
        list_json_add(&page->out, i, list_json_entry(entry, entry->definition.name));
        flush(page, BATCH_SIZE);
    }
    list_json_end(&page->out, entries->count);
}

/* A metric's reason is "needs INPUT: CAUSE". Where the input exists, the cause is what matters. */
static const char *shared_cause(const struct entry *entry)
{
    const char *cause = strstr(entry->reason, ": ");
    bool names_input =
        entry->definition.kind == KIND_METRIC && text_starts_with(entry->reason, "needs ");

    return cause && names_input && entry->state != STATE_MISSING_EVENT ? cause + strlen(": ")
                                                                       : entry->reason;
}

static size_t note_number(struct page *page, const char *reason)
{
    for (size_t i = page->reasons_printed; i < page->reasons.count; i++)
        if (text_equal(page->reasons.items[i], reason))
            return i + 1;
    vec_push(&page->reasons, reason);
    return page->reasons.count;
}

static void print_notes(struct page *page)
{
    if (page->reasons_printed < page->reasons.count)
        strbuf_add_char(&page->out, '\n');
    while (page->reasons_printed < page->reasons.count) {
        const char *reason = page->reasons.items[page->reasons_printed++];
        size_t start = page->out.length;

        strbuf_addf(&page->out, "%*s(%zu) ", MARGIN, "", page->reasons_printed);
        console_add_wrapped(&page->out, reason, page->out.length - start, page->width);
    }
}

static void compose_text(struct page *page, const struct entry *entry)
{
    const struct definition *definition = &entry->definition;
    struct strbuf *line = &page->line;

    strbuf_truncate(line, 0);
    if (entry->reason)
        strbuf_addf(line, "[%s (%zu)] ", state_label(entry->state),
                    note_number(page, shared_cause(entry)));
    if (entry->core_type)
        strbuf_addf(line, "[%s] ", entry->core_type);
    if (definition->kind == KIND_METRIC && !page->by_section)
        strbuf_add(line, "[metric] ");
    if (definition->replaced_by)
        strbuf_addf(line, "[deprecated: use %s] ", definition->replaced_by);
    else if (definition->deprecated)
        strbuf_add(line, "[deprecated] ");
    strbuf_add(line, definition->description ? definition->description : "");
    if (line->length > 0 && line->text[line->length - 1] == ' ')
        strbuf_truncate(line, line->length - 1);
}

static void print_entry(struct page *page, const struct entry *entry, size_t name_columns)
{
    size_t name_width = text_width(entry->definition.name);
    size_t indent = MARGIN + (name_width > name_columns ? name_width : name_columns) + MARGIN;

    compose_text(page, entry);
    strbuf_repeat(&page->out, ' ', MARGIN);
    text_add_printable(&page->out, entry->definition.name);
    if (page->line.length == 0) {
        strbuf_add_char(&page->out, '\n');
        return;
    }
    if (page->width > 0 && indent + LEAST_TEXT_COLUMNS > page->width) {
        indent = OWN_LINE_INDENT;
        strbuf_addf(&page->out, "\n%*s", OWN_LINE_INDENT, "");
    } else {
        strbuf_repeat(&page->out, ' ', indent - MARGIN - name_width);
    }
    console_add_wrapped(&page->out, page->line.text, indent, page->width);
}

static void print_group(struct page *page, const struct entry *const *entries, size_t count)
{
    size_t widest = WIDEST_NAME_COLUMN;
    size_t name_columns = 0;

    if (page->width > 0 && page->width / 2 < widest)
        widest = page->width / 2;
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(entries[i]->definition.name);

        if (length > name_columns && length <= widest)
            name_columns = length;
    }
    for (size_t i = 0; i < count; i++) {
        print_entry(page, entries[i], name_columns);
        flush(page, BATCH_SIZE);
    }
}

static void print_heading(struct page *page, const struct entry *entry, bool first)
{
    const char *topic = entry->definition.topic;

    strbuf_addf(&page->out, "%s%s", first ? "" : "\n", section_title(entry->section));
    if (topic && entry->section != SECTION_SOFTWARE && !text_equal(topic, "metrics")) {
        strbuf_add(&page->out, ": ");
        text_add_printable(&page->out, topic);
    }
    strbuf_add_char(&page->out, '\n');
}

static void print_sections(struct page *page, const struct entry_list *entries)
{
    for (size_t start = 0, end = 0; start < entries->count; start = end) {
        const struct entry *first = entries->items[start];

        while (end < entries->count && entries->items[end]->section == first->section &&
               text_equal_any_case(entries->items[end]->definition.topic, first->definition.topic))
            end++;
        print_heading(page, first, start == 0);
        print_group(page, entries->items + start, end - start);
        if (end == entries->count || entries->items[end]->section != first->section)
            print_notes(page);
    }
}

static int print_entries(const struct options *options, const struct entry_list *entries)
{
    struct page page = {.width = console_width(), .by_section = options->word_count == 0};

    if (options->json) {
        print_json(&page, entries);
    } else if (page.by_section) {
        print_sections(&page, entries);
    } else {
        print_group(&page, entries->items, entries->count);
        print_notes(&page);
    }
    flush(&page, 0);
    strbuf_free(&page.out);
    strbuf_free(&page.line);
    vec_free(&page.reasons);
    return page.status;
}

static int list_all(const struct options *options, const struct catalog *catalog)
{
    struct entry_list chosen = {0};

    vec_each(entry, catalog_entries(catalog))
        if (search_filter_passes(&options->filter, *entry))
            vec_push(&chosen, *entry);

    int status = print_entries(options, &chosen);

    if (chosen.count == 0 && !options->json)
        console_say("no entry passes the filters");
    vec_free(&chosen);
    return status;
}

static void explain_no_match(struct search *search, const char *query)
{
    const struct search_filter everything = {.with_deprecated = true};
    size_t hidden = search_run(search, query, &everything)->count;

    if (hidden > 0)
        console_say("nothing shown for '%s'; with --all and no other filter, %zu would be", query,
                    hidden);
    else
        console_say("nothing matches '%s'; try other or shorter words", query);
}

static int list_matches(const struct options *options, const struct catalog *catalog)
{
    const struct strlist words = {.items = options->words, .count = options->word_count};
    char *query = strlist_join(&words, " ");
    struct search *search = search_create(catalog);
    const struct entry_list *matches = search_run(search, query, &options->filter);
    int status = print_entries(options, matches);
    AUTO_FREE(strbuf) changes = {0};

    search_explain(search, &changes);
    if (changes.length > 0)
        console_say("%s", changes.text);
    if (matches->count == 0 && !options->json)
        explain_no_match(search, query);
    search_free(search);
    free(query);
    return status;
}

static int list(const struct options *options, const struct catalog *catalog)
{
    const int status = options->groups       ? list_groups(options, catalog)
                       : options->word_count ? list_matches(options, catalog)
                                             : list_all(options, catalog);
    if (status == 0 && !options->json && catalog_hint(catalog))
        console_say("%s", catalog_hint(catalog));
    return status;
}

int command_list(const struct invocation *call)
{
    return cli_run_on_catalog(call, list);
}
