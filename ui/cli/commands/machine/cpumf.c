#include "cli/commands/machine/cpumf.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "cli/commands/machine/info_common.h"
#include "cli/output/console.h"
#include "session/facts/s390.h"

enum {
    DESCRIPTION_INDENT = 6,
    SPELLING_WIDTH = 18,
    DIAGNOSTIC_SAMPLING_EVENT = 0xBD000,
};

/* The events of one PMU on their way to the output. */
struct listing {
    struct strbuf *out;
    const char *pmu;
    bool by_name;
    struct s390_counters counters;
    struct pmu_aliases published;
};

static void listing_open(struct listing *listing, const struct catalog *catalog)
{
    const struct machine *machine = catalog_machine(catalog);
    const struct pmu *pmu = machine_find_pmu(machine, listing->pmu);
    facts_s390_counters(catalog, listing->pmu, &listing->counters);
    if (pmu)
        pmu_read_aliases(machine->reader, pmu, &listing->published);
}

static void listing_close(struct listing *listing)
{
    vec_free(&listing->counters);
    pmu_aliases_free(&listing->published);
}

/* The name that this kernel gives the counter, or NULL. */
static const char *published_name(const struct listing *listing, uint64_t number)
{
    vec_each(alias, &listing->published) {
        uint64_t value = 0;
        if (text_starts_with(alias->terms, "event=") &&
            number_parse(alias->terms + strlen("event="), &value) && value == number)
            return alias->name;
    }
    return NULL;
}

/* perf knows for certain only the names that the kernel publishes; others go by number. */
static char *spell(const struct listing *listing, const struct s390_counter *counter)
{
    const char *published = published_name(listing, counter->number);
    if (listing->by_name && published)
        return mem_printf("%s/%s/", listing->pmu, published);
    if (listing->by_name)
        return mem_printf("%s/event=%" PRIu64 ",name=%s/", listing->pmu, counter->number,
                          counter->entry->definition.name);
    if (counter->number > UINT16_MAX)
        return mem_printf("%s/event=0x%" PRIx64 "/", listing->pmu, counter->number);
    return mem_printf("%s/event=%" PRIu64 "/", listing->pmu, counter->number);
}

static void add_counter(const struct listing *listing, const struct s390_counter *counter,
                        bool authorized)
{
    const struct definition *definition = &counter->entry->definition;
    const char *published = published_name(listing, counter->number);
    char *spelling = spell(listing, counter);
    strbuf_add(listing->out, "  ");
    text_add_padded(listing->out, spelling, listing->by_name ? 0 : SPELLING_WIDTH);
    if (!listing->by_name) {
        strbuf_add(listing->out, "  ");
        text_add_printable(listing->out, published ? published : definition->name);
    }
    strbuf_add(listing->out, authorized ? "\n" : "  (not authorized)\n");
    if (!text_is_empty(definition->description)) {
        strbuf_repeat(listing->out, ' ', DESCRIPTION_INDENT);
        console_add_wrapped(listing->out, definition->description, DESCRIPTION_INDENT,
                            console_width());
    }
    free(spelling);
}

static void add_heading(struct strbuf *out, const char *title, const char *name)
{
    strbuf_addf(out, "%s%s%s\n", out->length ? "\n" : "", title, name);
}

static void add_counters(struct strbuf *out, const struct catalog *catalog,
                         const struct options *options)
{
    const struct s390_cpumf *cpumf = &catalog_machine(catalog)->s390;
    struct listing listing = {.out = out, .pmu = "cpum_cf", .by_name = options->cpumf.names};
    listing_open(&listing, catalog);
    enum s390_set shown = S390_SET_COUNT;
    vec_each(counter, &listing.counters) {
        enum s390_set set = S390_BASIC;
        if (!s390_set_of_counter(counter->number, &set) ||
            !s390_has_counter(cpumf, counter->number))
            continue;
        bool authorized = s390_set_authorized(cpumf, set);
        if (!authorized && !options->cpumf.all_counters)
            continue;
        if (set != shown)
            add_heading(out, "Counter set: ", s390_set_label(set));
        shown = set;
        add_counter(&listing, counter, authorized);
    }
    if (shown == S390_SET_COUNT)
        console_say("no counter set is authorized; the partition's activation profile does that, "
                    "and -C lists them all");
    listing_close(&listing);
}

static void add_sampling_events(struct strbuf *out, const struct catalog *catalog, bool by_name)
{
    const struct s390_sampling *sampling = &catalog_machine(catalog)->s390.sampling;
    struct listing listing = {.out = out, .pmu = "cpum_sf", .by_name = by_name};
    listing_open(&listing, catalog);
    add_heading(out, "Sampling events, for perf record", "");
    vec_each(event, &listing.counters) {
        bool diagnostic = event->number == DIAGNOSTIC_SAMPLING_EVENT;
        add_counter(&listing, event, diagnostic ? sampling->diagnostic_size : sampling->basic_size);
    }
    listing_close(&listing);
}

static void add_summary(struct facts *facts, const struct machine *machine)
{
    const struct s390_cpumf *cpumf = &machine->s390;
    struct fact_panel *panel =
        facts_add_panel(facts, "CPU-measurement facilities", mem_strdup(machine->cpu_name));
    if (cpumf->has_counters)
        facts_add_row(panel, FACT_YES, "counter facility", "version %u.%u, authorization %04x",
                      cpumf->first_version, cpumf->second_version, cpumf->authorization);
    else
        facts_add_row(panel, FACT_NO, "counter facility", "not available");
    facts_add_row(panel, cpumf->sampling.present ? FACT_YES : FACT_NO, "sampling facility",
                  cpumf->sampling.present ? "available" : "not available");
    if (cpumf->machine_type[0])
        facts_add_row(panel, FACT_PLAIN, "machine type", "%s%s", cpumf->machine_type,
                      s390_machine_name(cpumf) ? ""
                                               : "; not known, so only the common sets have names");
}

static int print_facilities(const struct options *options, const struct catalog *catalog)
{
    bool lists_counters = options->cpumf.counters || options->cpumf.all_counters;
    AUTO_FREE(facts) facts = {0};
    struct strbuf text = {0};
    if (options->cpumf.info || (!lists_counters && !options->cpumf.sampling))
        add_summary(&facts, catalog_machine(catalog));
    if (options->cpumf.info)
        facts_collect_s390(catalog, &facts);
    info_add_facts(&text, &facts, options->ascii);
    if (lists_counters)
        add_counters(&text, catalog, options);
    if (options->cpumf.sampling)
        add_sampling_events(&text, catalog, options->cpumf.names);
    return console_print(&text);
}

static bool check_facilities(const struct options *options, const struct machine *machine,
                             struct error *err)
{
    if (machine->arch != ARCH_S390)
        return error_set(err,
                         "the CPU-measurement facilities exist only on s390, and this machine is "
                         "%s; try `pmtop info`, or `pmtop cpumf --machine z15` for an example",
                         reader_arch(machine->reader));
    const struct s390_cpumf *cpumf = &machine->s390;
    const char *missing = NULL;
    if (!cpumf->has_counters && !cpumf->sampling.present)
        missing = "CPU-measurement";
    else if (!cpumf->has_counters && (options->cpumf.counters || options->cpumf.all_counters))
        missing = "counter";
    else if (!cpumf->sampling.present && options->cpumf.sampling)
        missing = "sampling";
    return !missing || error_set(err, "no %s facility is available; %s", missing,
                                 cpumf->under_hypervisor
                                     ? "a z/VM or KVM guest has none, so run in an LPAR"
                                     : "authorize it in the partition's activation profile");
}

int command_cpumf(const struct invocation *call)
{
    struct error err;
    struct machine *machine = cli_open_machine(call, &err);
    struct catalog *catalog = machine && check_facilities(&call->options, machine, &err)
                                  ? cli_load_catalog(call, machine, &err)
                                  : NULL;
    int status = catalog ? print_facilities(&call->options, catalog) : console_fail(&err);
    catalog_free(catalog);
    machine_close(machine);
    return status;
}
