/* Any text serves as a search. */
#include "catalog/load.h"
#include "catalog/search/search.h"

static struct search *create(void)
{
    struct strlist warnings = {0};
    struct error err;
    struct machine *machine = machine_open(reader_load("neoverse-n2", &err), NULL);
    struct catalog *catalog =
        catalog_load(machine, &(struct catalog_options){0}, CATALOG_QUICK, &warnings, &err);
    strlist_free(&warnings);
    return search_create(catalog);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct search *search;
    search = search ? search : create();
    char *text = mem_strndup((const char *)data, size);
    bool marks[32];
    search_run(search, text, &(struct search_filter){0});
    search_mark(search, text, SEARCH_NAME, marks, COUNT_OF(marks));
    free(text);
    return 0;
}
