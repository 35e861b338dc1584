#include "catalog/load/host/kernel.h"

#include <stdio.h>
#include <strings.h>

#include "base/files/embedded.h"
#include "base/text.h"
#include "event/event.h"

struct generic_table {
    const char *path, *topic, *pmu;
    uint32_t type;
};

static const struct generic_table tables[] = {
    {"events/kernel/hardware.json", "hardware", NULL, PERF_TYPE_HARDWARE},
    {"events/kernel/cache.json", "hardware cache", NULL, PERF_TYPE_HW_CACHE},
    {"events/kernel/software.json", "software", "software", PERF_TYPE_SOFTWARE},
    {"events/kernel/accounts.json", "software", "software", PERF_TYPE_SOFTWARE},
    {"events/kernel/tool.json", "software", "software", TYPE_UNKNOWN},
};

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* The CPUs whose drivers give a generic event the same meaning: a key of the tables' "On". */
static const char *kind_of_cpu(const struct machine *machine)
{
    const unsigned first_zen_family = 0x17;

    if (machine->arch == ARCH_X86 && machine->x86.vendor == X86_INTEL)
        return "Intel";
    if (machine->arch == ARCH_X86 && machine->x86.vendor == X86_AMD)
        return machine->x86.family >= first_zen_family ? "Zen" : "AMD";
    if (machine->arch == ARCH_ARM64)
        return "Arm";
    return machine->arch == ARCH_POWERPC ? "POWER" : "other";
}

static const char *description_of(const json_t *item, const struct machine *machine)
{
    const char *here = text_of(json_object_get(item, "On"), kind_of_cpu(machine));

    return here ? here : text_of(item, "BriefDescription");
}

static void load_table(struct catalog *catalog, const struct generic_table *table)
{
    json_t *root = json_loads(embedded_text(table->path), 0, NULL);
    const json_t *item;
    size_t index;

    json_array_foreach(root, index, item) {
        const struct definition definition = {
            .source = SOURCE_KERNEL,
            .name = text_of(item, "EventName"),
            .aliases = text_of(item, "Aliases"),
            .pmu = table->pmu,
            .topic = table->topic,
            .description = description_of(item, catalog->machine),
            .note = text_of(item, "Note"),
            .scale_unit = text_of(item, "ScaleUnit"),
        };
        struct record *record = catalog_add(catalog, &definition, ORIGIN_GENERIC);
        uint64_t config = 0;

        (void)json_to_number(json_object_get(item, "ConfigCode"), &config);
        record->type = table->type;
        record->config = (uint32_t)config;
        record->kernel_only = text_of(item, "KernelOnly") != NULL;
    }
    json_decref(root);
}

/* Every start pays for this file, and jansson takes ten times as long over it. It is one object of
 * strings without escapes, which a test holds it to. */
static void load_descriptions(struct catalog *catalog)
{
    char *cursor = arena_strdup(&catalog->arena, embedded_text("events/kernel/descriptions.json"));

    while (strsep(&cursor, "\"") && cursor) {
        char *key = strsep(&cursor, "\"");

        (void)strsep(&cursor, "\"");
        strmap_put(&catalog->descriptions, key, strsep(&cursor, "\""));
        vec_push(&catalog->described, key);
    }
}

void kernel_events_load(struct catalog *catalog)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        load_table(catalog, &tables[i]);
    load_descriptions(catalog);
    strlist_add(&catalog->sources, "the kernel's generic events and sysfs PMUs");
}

const char *kernel_description(const struct catalog *catalog, const char *key)
{
    return strmap_get(&catalog->descriptions, key);
}

enum {
    MOST_SPELLINGS = 6
};

/* The first spelling of each row is the main one. */
typedef const char *const spellings[MOST_SPELLINGS];

static spellings caches[] = {
    {"L1-dcache", "l1-d", "l1d", "L1-data"},
    {"L1-icache", "l1-i", "l1i", "L1-instruction"},
    {"LLC", "L2"},
    {"dTLB", "d-tlb", "Data-TLB"},
    {"iTLB", "i-tlb", "Instruction-TLB"},
    {"branch", "bpu", "btb", "bpc"},
    {"node"},
};
static spellings operations[] = {
    {"load", "loads", "read"},
    {"store", "stores", "write"},
    {"prefetch", "prefetches", "speculative-read", "speculative-load"},
};
static spellings results[] = {{"refs", "Reference", "ops", "access"}, {"misses", "miss"}};

/* Steps over a word of one of the rows, and over the hyphen that leads to another. */
static bool take_word(const char **cursor, spellings *rows, size_t count, bool any_case,
                      size_t *row)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < MOST_SPELLINGS && rows[i][k]; k++) {
            const char *at = *cursor;
            size_t length = strlen(rows[i][k]);

            if ((any_case ? strncasecmp : strncmp)(at, rows[i][k], length) != 0 ||
                (at[length] != '\0' && (at[length] != '-' || at[length + 1] == '\0')))
                continue;
            *cursor += length + (at[length] == '-');
            *row = i;
            return true;
        }
    }
    return false;
}

bool kernel_cache_name(const char *spelling, bool any_case, char name[static CACHE_NAME_SIZE])
{
    const char *at = spelling;
    size_t cache = 0;
    size_t operation = 0;
    size_t misses = 0;

    /* perf takes L2 for the last level. That stands only as it spells it, never for "l2-misses". */
    if (text_starts_with(spelling, "l2") ||
        !take_word(&at, caches, COUNT_OF(caches), any_case, &cache))
        return false;

    bool has_operation = take_word(&at, operations, COUNT_OF(operations), any_case, &operation);

    if (take_word(&at, results, COUNT_OF(results), any_case, &misses) && !has_operation)
        (void)take_word(&at, operations, COUNT_OF(operations), any_case, &operation);
    (void)snprintf(name, CACHE_NAME_SIZE, "%s-%s%s", caches[cache][0],
                   operations[operation][misses ? 0 : 1], misses ? "-misses" : "");
    return *at == '\0';
}
