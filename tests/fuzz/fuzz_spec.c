/* Any -e argument either is refused with a message, or gives events that can be opened or say why
 * not. The same text also serves as a formula's identifier. */
#include "catalog/contents.h"
#include "catalog/load.h"
#include "catalog/resolve.h"

static const char *const machines[] = {"alderlake", "zen5", "z15", "neoverse-n2"};

static struct catalog *catalogs[COUNT_OF(machines)];

static void load(size_t index)
{
    const struct catalog_options options = {0};
    struct strlist warnings = {0};
    struct error err;
    struct machine *machine = machine_open(reader_load(machines[index], &err), NULL);

    catalogs[index] = catalog_load(machine, &options, CATALOG_FULL, &warnings, &err);
    /* Every name still resolves, but an unknown one is no longer compared with thousands. */
    catalogs[index]->entries.count = 16;
    strlist_free(&warnings);
}

static void check(const struct event *event)
{
    if (!event->name ||
        (event->state == STATE_AVAILABLE ? event->parts.count == 0 : !event->reason))
        abort();
}

static void try_list(const struct catalog *catalog, const char *text)
{
    struct strlist specs = {0};
    struct event_list events = {0};
    struct error err;

    (void)resolve_split(text, &specs, &err);
    strlist_add(&specs, text);
    vec_each(spec, &specs) {
        size_t before = events.count;

        err.text[0] = '\0';
        if (resolve_events(catalog, *spec, &events, &err) ? events.count == before : !err.text[0])
            abort();
    }
    vec_each(event, &events)
        check(event);
    event_list_free(&events);
    strlist_free(&specs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t index = size % COUNT_OF(machines);
    char *text = mem_strndup((const char *)data, size);
    struct event event;
    struct error err;

    if (!catalogs[index])
        load(index);
    try_list(catalogs[index], text);
    if (resolve_identifier(catalogs[index], text, "cpu_atom", &event, &err)) {
        check(&event);
        event_free(&event);
    }
    free(text);
    return 0;
}
