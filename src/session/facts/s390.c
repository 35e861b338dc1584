#include "session/facts/s390.h"

#include <inttypes.h>

#include "base/files/file.h"
#include "base/number.h"
#include "base/text.h"

static int compare_counters(const void *left, const void *right)
{
    const struct s390_counter *a = left, *b = right;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return strcmp(a->entry->definition.name, b->entry->definition.name);
}

static bool counter_number(const struct entry *entry, const char *pmu, uint64_t *number)
{
    const char *terms = entry->definition.event.terms;
    if (entry->definition.kind != KIND_EVENT || entry->section == SECTION_GENERIC ||
        !text_equal(entry->pmu, pmu) || !terms || !text_starts_with(terms, "event="))
        return false;
    char digits[32];
    text_copy(digits, sizeof(digits), terms + strlen("event="));
    digits[strcspn(digits, ",")] = '\0';
    return number_parse(digits, number);
}

void facts_s390_counters(const struct catalog *catalog, const char *pmu, struct s390_counters *out)
{
    struct s390_counters all = {0};
    vec_each(entry, catalog_entries(catalog)) {
        uint64_t number = 0;
        if (counter_number(*entry, pmu, &number))
            vec_push(&all, (struct s390_counter){number, *entry});
    }
    vec_sort(&all, compare_counters);
    for (size_t i = 0; i < all.count; i++) {
        if (i == 0 || all.items[i].number != all.items[i - 1].number)
            vec_push(out, all.items[i]);
    }
    vec_free(&all);
}

void facts_s390_set_sizes(const struct catalog *catalog, size_t sizes[static S390_SET_COUNT])
{
    const struct s390_cpumf *cpumf = &catalog_machine(catalog)->s390;
    bool foreign = catalog_model(catalog)->foreign;
    memset(sizes, 0, S390_SET_COUNT * sizeof(*sizes));
    struct s390_counters counters = {0};
    facts_s390_counters(catalog, "cpum_cf", &counters);
    vec_each(counter, &counters) {
        enum s390_set set = S390_BASIC;
        if (s390_set_of_counter(counter->number, &set) &&
            (foreign || s390_has_counter(cpumf, counter->number)))
            sizes[set]++;
    }
    vec_free(&counters);
}

static struct fact *add_set(struct fact_panel *panel, enum s390_set set, size_t size,
                            enum fact_mark mark)
{
    const char *label = s390_set_label(set);
    if (mark == FACT_NO)
        return facts_add_row(panel, mark, label, "not authorized");
    if (set == S390_COPROCESSOR_GROUP)
        return facts_add_row(panel, mark, label, "out of perf's reach");
    if (!size)
        return facts_add_row(panel, mark, label, "no named counters");
    return facts_add_row(panel, mark, label, "%zu counter%s", size, size == 1 ? "" : "s");
}

static void add_counter_sets(const struct catalog *catalog, struct facts *facts)
{
    const struct machine *machine = catalog_machine(catalog);
    const struct s390_cpumf *cpumf = &machine->s390;
    bool foreign = catalog_model(catalog)->foreign;
    struct fact_panel *panel =
        facts_add_panel(facts, "Counter sets",
                        foreign ? mem_strdup(catalog_model(catalog)->title)
                                : mem_printf("%s, version %u.%u", machine->cpu_name,
                                             cpumf->first_version, cpumf->second_version));
    size_t sizes[S390_SET_COUNT];
    facts_s390_set_sizes(catalog, sizes);
    bool any_refused = false;
    for (enum s390_set set = S390_BASIC; set < S390_SET_COUNT; set++) {
        enum fact_mark mark = s390_set_authorized(cpumf, set) ? FACT_YES : FACT_NO;
        struct fact *row = add_set(panel, set, sizes[set], foreign ? FACT_PLAIN : mark);
        if (sizes[set])
            row->query = mem_strdup(s390_set_label(set));
        any_refused |= row->mark == FACT_NO && sizes[set];
    }
    if (any_refused)
        facts_add_row(panel, FACT_PLAIN, "",
                      "Sets are authorized in the partition's activation profile.");
}

static void add_size(struct strbuf *out, uint64_t bytes)
{
    if (bytes >= MIB)
        strbuf_addf(out, "%.1f MiB", (double)bytes / MIB);
    else
        strbuf_addf(out, "%" PRIu64 " KiB", bytes / KIB);
}

static void add_buffer(struct fact_panel *panel, const char *label,
                       const struct s390_sampling *sampling, uint64_t factor)
{
    if (!sampling->max_blocks || !factor)
        return;
    uint64_t least = sampling->min_blocks * factor, most = sampling->max_blocks * factor;
    AUTO_FREE(strbuf) sizes = {0};
    add_size(&sizes, s390_buffer_bytes(least));
    strbuf_add(&sizes, " to ");
    add_size(&sizes, s390_buffer_bytes(most));
    facts_add_row(panel, FACT_PLAIN, label, "%s (%" PRIu64 " to %" PRIu64 " blocks)",
                  strbuf_text(&sizes), least, most);
}

static void add_mode(struct fact_panel *panel, const char *label, uint64_t size, const char *event)
{
    struct fact *row = size
                           ? facts_add_row(panel, FACT_YES, label, "%" PRIu64 "-byte samples", size)
                           : facts_add_row(panel, FACT_NO, label, "not authorized");
    row->query = mem_strdup(event);
}

static void add_interval(struct fact_panel *panel, const char *label,
                         const struct s390_sampling *sampling, uint64_t cycles)
{
    if (cycles)
        facts_add_row(panel, FACT_PLAIN, label, "%" PRIu64 " cycles (%" PRIu64 " Hz)", cycles,
                      s390_sampling_hz(sampling, cycles));
}

static void add_sampling(const struct s390_sampling *sampling, struct facts *facts)
{
    struct fact_panel *panel = facts_add_panel(facts, "Sampling facility", NULL);
    add_mode(panel, "basic mode", sampling->basic_size, "SF_CYCLES_BASIC");
    add_mode(panel, "diagnostic mode", sampling->diagnostic_size, "SF_CYCLES_BASIC_DIAG");
    add_interval(panel, "shortest interval", sampling, sampling->min_interval);
    add_interval(panel, "longest interval", sampling, sampling->max_interval);
    if (sampling->cpu_speed)
        facts_add_row(panel, FACT_PLAIN, "CPU speed", "%" PRIu64 " cycles a microsecond",
                      sampling->cpu_speed);
    add_buffer(panel, "basic buffer", sampling, sampling->basic_size ? 1 : 0);
    add_buffer(panel, "diagnostic buffer", sampling, s390_diagnostic_factor(sampling));
    if (s390_diagnostic_factor(sampling))
        facts_add_row(panel, FACT_PLAIN, "size factor", "%" PRIu64,
                      s390_diagnostic_factor(sampling));
}

void facts_collect_s390(const struct catalog *catalog, struct facts *facts)
{
    const struct s390_cpumf *cpumf = &catalog_machine(catalog)->s390;
    bool foreign = catalog_model(catalog)->foreign;
    if (foreign || cpumf->has_counters)
        add_counter_sets(catalog, facts);
    if (!foreign && cpumf->sampling.present)
        add_sampling(&cpumf->sampling, facts);
}
