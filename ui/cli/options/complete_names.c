#include "cli/options/complete_names.h"

#include <ctype.h>
#include <strings.h>

#include "base/files/file.h"
#include "base/text.h"
#include "catalog/import/store.h"
#include "catalog/load/models.h"
#include "config/set.h"

enum {
    DESCRIPTION_SIZE = 160
};

static bool is_printable(const char *name)
{
    AUTO_FREE(strbuf) shown = {0};
    text_add_printable(&shown, name);
    return text_equal(strbuf_text(&shown), name);
}

static void add_line(struct strbuf *out, const char *rest, const char *description)
{
    char brief[DESCRIPTION_SIZE];
    text_copy(brief, sizeof(brief), description ? description : "");
    strbuf_addf(out, "%s\t", rest);
    text_add_printable(out, brief);
    strbuf_add_char(out, '\n');
}

void offer(struct offers *offers, const char *name, const char *description)
{
    const size_t length = strlen(offers->typed);
    if (strncasecmp(name, offers->typed, length) != 0 || strmap_get(&offers->seen, name) ||
        !is_printable(name))
        return;
    strlist_add(&offers->names, name);
    char *kept = offers->names.items[offers->names.count - 1];
    strmap_put(&offers->seen, kept, kept);
    add_line(text_starts_with(name, offers->typed) ? &offers->exact : &offers->any_case,
             name + length, description);
}

void offers_free(struct offers *offers)
{
    strbuf_free(&offers->exact);
    strbuf_free(&offers->any_case);
    strlist_free(&offers->names);
    strmap_free(&offers->seen);
}

static void offer_each(struct offers *offers, const char *list, const char *separators,
                       const char *description)
{
    AUTO_FREE(strlist) names = {0};
    strlist_split(&names, list, separators);
    vec_each(name, &names)
        offer(offers, *name, description);
}

static void offer_entry(struct offers *offers, const struct definition *definition, unsigned kinds)
{
    const bool is_metric = definition->kind == KIND_METRIC;
    if (kinds & (is_metric ? OFFER_METRICS : OFFER_EVENTS)) {
        offer(offers, definition->name, definition->description);
        offer_each(offers, definition->aliases, ",", definition->description);
    }
    if (is_metric && kinds & OFFER_GROUPS)
        offer_each(offers, definition->metric.groups, ";", "A group of metrics");
}

void offer_entries(struct offers *offers, const struct invocation *call, unsigned kinds)
{
    struct error err;
    struct machine *machine = cli_open_machine(call, &err);
    struct catalog *catalog = machine ? cli_load_catalog(call, machine, &err) : NULL;
    if (catalog) {
        vec_each(entry, catalog_entries(catalog))
            if (search_filter_passes(&call->options.filter, *entry))
                offer_entry(offers, &(*entry)->definition, kinds);
    }
    catalog_free(catalog);
    machine_close(machine);
}

void offer_sets(struct offers *offers, bool with_presets)
{
    AUTO_FREE(set_listings) listings = {0};
    set_list(&listings);
    vec_each(listing, &listings)
        if (with_presets || !listing->set.is_preset)
            offer(offers, listing->set.name, listing->set.description);
}

void offer_machines(struct offers *offers)
{
    AUTO_FREE(strlist) names = {0};
    reader_list_examples(&names);
    vec_each(name, &names)
        offer(offers, *name, NULL);
}

void offer_models(struct offers *offers, const struct options *options)
{
    struct known_models models = {0};
    models_list(&models, &options->catalog.paths);
    vec_each(known, &models)
        offer(offers, known->model.name, known->model.title);
    models_free(&models);
}

void offer_catalogs(struct offers *offers)
{
    AUTO_FREE(strlist) paths = {0};
    store_list(&paths);
    vec_each(path, &paths)
        offer(offers, file_base_name(*path), NULL);
}

void offer_processes(struct offers *offers)
{
    AUTO_FREE(strlist) pids = {0};
    AUTO_FREE(strbuf) comm = {0};
    file_list("/proc", &pids);
    vec_each(pid, &pids) {
        strbuf_truncate(&comm, 0);
        if (isdigit((unsigned char)**pid) &&
            file_read_bytes(PATH_OF("/proc/%s/comm", *pid), KIB, &comm) == 0)
            offer(offers, *pid, strbuf_text(&comm));
    }
}
