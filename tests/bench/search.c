/* The time from a keystroke to ranked results, in a catalog of 50,000 entries. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/save.h"
#include "catalog/search.h"

enum {
    ENTRY_COUNT = 50000,
    ROUNDS = 9
};

/* Each is typed a letter at a time. */
static const char *const queries[] = {
    "l2 miss", "last level cache miss", "branch mispredict", "e t a", "mem_load_retired.l3_miss",
};

static const char *const example_machine = "skylake";

static void fail(const struct error *err)
{
    (void)fprintf(stderr, "search: %s\n", err->text);
    exit(1);
}

static struct catalog *load(const struct machine *machine, const char *path)
{
    struct catalog_options options = {0};
    struct strlist warnings = {0};
    struct error err;

    if (path)
        strlist_add(&options.paths, path);

    struct catalog *catalog = catalog_load(machine, &options, CATALOG_FULL, &warnings, &err);

    if (!catalog)
        fail(&err);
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

static struct catalog *load_large(const struct machine *machine)
{
    char path[] = "/tmp/pmtop-search-XXXXXX.json";
    struct catalog *real = load(machine, NULL);
    struct entry_list described = {0};
    struct strbuf out = {0};
    int fd = mkstemps(path, sizeof ".json" - 1);

    vec_each(entry, catalog_entries(real))
        if ((*entry)->definition.description)
            vec_push(&described, *entry);
    for (size_t i = 0; described.count > 0 && i < ENTRY_COUNT; i++)
        add_event(&out, &described, i);
    strbuf_add(&out, "]\n");
    if (fd < 0 || save_write_all(fd, out.text, out.length) != 0)
        fail(&(struct error){.text = "cannot write a temporary file"});
    close(fd);

    struct catalog *large = load(machine, path);

    unlink(path);
    strbuf_free(&out);
    vec_free(&described);
    catalog_free(real);
    return large;
}

static double cpu_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return ((double)now.tv_sec * NS_PER_SECOND + (double)now.tv_nsec) / NS_PER_MS;
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;

    return (a > b) - (a < b);
}

static double median_ms(struct search *search, const char *query)
{
    const struct search_filter filter = {0};
    double times[ROUNDS];

    for (size_t i = 0; i < ROUNDS; i++) {
        double start = cpu_ms();

        search_run(search, query, &filter);
        times[i] = cpu_ms() - start;
    }
    qsort(times, ROUNDS, sizeof *times, compare_times);
    return times[ROUNDS / 2];
}

static void type_queries(struct search *search, size_t entry_count)
{
    VEC(double) times = {0};

    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        for (size_t length = 1; length <= strlen(queries[i]); length++) {
            char *typed = mem_strndup(queries[i], length);

            vec_push(&times, median_ms(search, typed));
            free(typed);
        }
    }
    vec_sort(&times, compare_times);
    printf("search of %zu entries, %zu keystrokes: median %.2f ms, worst %.2f ms\n", entry_count,
           times.count, times.items[times.count / 2], times.items[times.count - 1]);
    vec_free(&times);
}

int main(void)
{
    struct error err;
    struct reader *reader = reader_load(example_machine, &err);

    if (!reader)
        fail(&err);

    struct machine *machine = machine_open(reader, NULL);
    struct catalog *catalog = load_large(machine);
    double start = cpu_ms();
    struct search *search = search_create(catalog);

    printf("index built once in %.1f ms\n", cpu_ms() - start);
    type_queries(search, catalog_entries(catalog)->count);
    search_free(search);
    catalog_free(catalog);
    machine_close(machine);
    return 0;
}
