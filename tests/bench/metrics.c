/* Times one tick's evaluation of 200 metrics on 256 CPUs.
 *
 *     metrics [MODEL [CATALOG]]
 *
 * The metrics are that model's, from the catalog if one is named, repeated if they are fewer. */
#include <stdio.h>

#include "base/clock.h"
#include "catalog/metric.h"

enum {
    METRICS = 200,
    CPUS = 256,
    COUNTS = 1024,
    ROUNDS = 31
};

static double counts[CPUS][COUNTS];

/* Takes them evenly from the whole catalog. */
static void choose(const struct catalog *catalog, struct metric_list *chosen)
{
    const struct metric_context context = {.counts_cpus = true, .core_wide = true};
    struct entry_list all = {0};
    vec_each(entry, catalog_entries(catalog))
        if ((*entry)->definition.kind == KIND_METRIC && (*entry)->state != STATE_UNSUPPORTED)
            vec_push(&all, *entry);
    for (size_t i = 0; all.count > 0 && i < METRICS; i++)
        metric_from_entry(catalog, all.items[i * all.count / METRICS], &context, vec_add(chosen));
    vec_free(&all);
}

static uint64_t time_tick(const struct metric_list *metrics)
{
    static volatile double result;
    const uint64_t start = clock_now_ns();
    vec_each(metric, metrics)
        for (size_t cpu = 0; metric->program && cpu < CPUS; cpu++)
            result = program_run(metric->program, counts[cpu], 1);
    (void)result;
    return clock_now_ns() - start;
}

static int compare_times(const void *a, const void *b)
{
    const uint64_t x = *(const uint64_t *)a;
    const uint64_t y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static void report(const struct metric_list *metrics)
{
    for (size_t cpu = 0; cpu < CPUS; cpu++)
        for (size_t i = 0; i < COUNTS; i++)
            counts[cpu][i] = (double)((cpu * 7919 + i * 104729) % 1000003 + 1);
    uint64_t times[ROUNDS];
    for (size_t i = 0; i < ROUNDS; i++)
        times[i] = time_tick(metrics);
    qsort(times, ROUNDS, sizeof times[0], compare_times);
    const uint64_t median = times[ROUNDS / 2];
    printf("%zu metrics on %d CPUs: %.2f ms a tick (median of %d)\n", metrics->count, CPUS,
           (double)median / (double)NS_PER_MS, ROUNDS);
}

int main(int argc, char **argv)
{
    struct catalog_options options = {.model = argc > 1 ? argv[1] : "sapphirerapids"};
    if (argc > 2)
        strlist_add(&options.paths, argv[2]);
    struct machine *machine = machine_open(reader_live(), NULL);
    struct strlist warnings = {0};
    struct error err;
    struct catalog *catalog = catalog_load(machine, &options, CATALOG_QUICK, &warnings, &err);
    if (catalog) {
        struct metric_list metrics = {0};
        choose(catalog, &metrics);
        report(&metrics);
        metric_list_free(&metrics);
        catalog_free(catalog);
    } else {
        fprintf(stderr, "%s\n", err.text);
    }
    strlist_free(&warnings);
    strlist_free(&options.paths);
    machine_close(machine);
    return catalog ? EXIT_SUCCESS : EXIT_FAILURE;
}
