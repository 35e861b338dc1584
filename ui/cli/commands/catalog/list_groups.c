#include "cli/commands/catalog/list_groups.h"

#include "base/text.h"
#include "catalog/metrics/metric_group.h"
#include "cli/commands/catalog/list_json.h"
#include "cli/output/console.h"

enum {
    MARGIN = 2,
    NAME_COLUMNS = 24
};

static bool has_every_word(const struct options *options, const char *name)
{
    for (size_t i = 0; i < options->word_count; i++)
        if (!strcasestr(name, options->words[i]))
            return false;
    return true;
}

static void add_text(struct strbuf *out, const char *group, const struct strlist *names)
{
    char *joined = strlist_join(names, ", ");

    text_add_padded(out, group, NAME_COLUMNS);
    if (text_width(group) > NAME_COLUMNS)
        strbuf_addf(out, "\n%*s", NAME_COLUMNS, "");
    strbuf_repeat(out, ' ', MARGIN);
    console_add_wrapped(out, joined, NAME_COLUMNS + MARGIN, console_width());
    free(joined);
}

int list_groups(const struct options *options, const struct catalog *catalog)
{
    struct entry_list metrics = {0};
    AUTO_FREE(metric_groups) groups = {0};
    struct strbuf out = {0};
    size_t count = 0;

    vec_each(entry, catalog_entries(catalog))
        if ((*entry)->section == SECTION_METRICS && search_filter_passes(&options->filter, *entry))
            vec_push(&metrics, *entry);
    metric_groups_collect(catalog, metrics.items, metrics.count, &groups);
    vec_each(group, &groups) {
        AUTO_FREE(strlist) names = {0};

        if (!group->name || !has_every_word(options, group->name))
            continue;
        /* A hybrid CPU has a member for each core type. */
        vec_each(member, &group->members)
            if (!strlist_has(&names, (*member)->definition.name))
                strlist_add(&names, (*member)->definition.name);
        if (options->json)
            list_json_add(&out, count,
                          json_pack("{so so}", "name", json_text(group->name), "metrics",
                                    json_texts(&names)));
        else
            add_text(&out, group->name, &names);
        count++;
    }
    if (options->json)
        list_json_end(&out, count);
    else if (count == 0)
        console_say("no group has those words in its name and a metric that passes the filters");

    vec_free(&metrics);
    return console_print(&out);
}
