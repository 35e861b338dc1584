/* Writes a catalog of 50,000 entries, and times the search for each keystroke of the queries.
 *
 *     search CATALOG.json QUERY... */
#include <stdio.h>

#include "base/files/save.h"
#include "base/json.h"
#include "bench/measure.h"
#include "catalog/load.h"
#include "catalog/search/search.h"

enum {
    ENTRY_COUNT = 50000,
    ROUNDS = 9
};

static const char *const example_machine = "skylake";

static struct catalog *load(const struct machine *machine, const char *path)
{
    struct catalog_options options = {0};
    struct strlist warnings = {0};
    struct error err;

    if (path)
        strlist_add(&options.paths, path);

    struct catalog *catalog = catalog_load(machine, &options, CATALOG_FULL, &warnings, &err);

    must(catalog, &err);
    strlist_free(&options.paths);
    strlist_free(&warnings);
    return catalog;
}

/* Real names and texts, joined in pairs and triples to the lengths of a vendor's. */
static void add_event(struct strbuf *out, const struct entry_list *real, size_t number)
{
    const struct definition *a = &real->items[number % real->count]->definition;
    const struct definition *b = &real->items[number / real->count % real->count]->definition;
    const struct definition *c = &real->items[number * 7 % real->count]->definition;
    char *name = mem_printf("%s.%s.%zu", a->name, b->name, number % 4999);
    char *text = mem_printf("%s. %s. %s", a->description, b->description, c->description);

    for (char *at = name; (at = strpbrk(at, ":/@")) != NULL;)
        *at = '_';
    strbuf_add(out, number == 0 ? "[{\"EventName\": " : ",\n{\"EventName\": ");
    json_add_quoted(out, name);
    strbuf_add(out, ", \"EventCode\": \"0x24\", \"BriefDescription\": ");
    json_add_quoted(out, text);
    strbuf_add_char(out, '}');
    free(name);
    free(text);
}

static struct catalog *load_large(const struct machine *machine, const char *path)
{
    struct catalog *real = load(machine, NULL);
    struct entry_list described = {0};
    struct strbuf out = {0};
    struct error err;

    vec_each(entry, catalog_entries(real))
        if ((*entry)->definition.description)
            vec_push(&described, *entry);
    for (size_t i = 0; described.count > 0 && i < ENTRY_COUNT; i++)
        add_event(&out, &described, i);
    strbuf_add(&out, "]\n");
    must(save_file(path, out.text, out.length, SAVE_REFRESH, &err), &err);
    strbuf_free(&out);
    vec_free(&described);
    catalog_free(real);
    return load(machine, path);
}

static double median_ms(struct search *search, const char *query)
{
    const struct search_filter filter = {0};
    struct times times = {0};

    for (size_t i = 0; i < ROUNDS; i++) {
        double start = cpu_ms();

        search_run(search, query, &filter);
        vec_push(&times, cpu_ms() - start);
    }
    return take_median(&times);
}

static double slowest_keystroke_ms(struct search *search, char **queries)
{
    double slowest = 0;

    for (; *queries; queries++) {
        for (size_t length = 1; length <= strlen(*queries); length++) {
            char *typed = mem_strndup(*queries, length);
            double ms = median_ms(search, typed);

            slowest = ms > slowest ? ms : slowest;
            free(typed);
        }
    }
    return slowest;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(EXIT_FAILURE, "usage: search CATALOG.json QUERY...");

    struct error err;
    struct reader *reader = reader_load(example_machine, &err);

    must(reader, &err);

    struct machine *machine = machine_open(reader, NULL);
    struct catalog *catalog = load_large(machine, argv[1]);
    struct search *search = search_create(catalog);

    printf("{\"ms\": %f}\n", slowest_keystroke_ms(search, argv + 2));
    search_free(search);
    catalog_free(catalog);
    machine_close(machine);
    return 0;
}
