#include "catalog/load/host/libpfm.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

/* The library's header would define the kernel's structures a second time. */
#define __PERFMON_PERF_EVENT_H__ /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
#include <perfmon/pfmlib_perf_event.h>

#include "base/library.h"
#include "base/text.h"
#include "catalog/load/cpu_id.h"

/* The library has global state and no locks. All that is static below runs under this one. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

enum {
    PMU_ID_LIMIT = 1024 /* past the header's PFM_PMU_MAX, as the installed library may be newer */
};

/* clang-format off */
#define LIBPFM_FUNCTIONS(X)                                                          \
    X(pfm_initialize) X(pfm_strerror) X(pfm_get_pmu_info) X(pfm_get_event_info)      \
    X(pfm_get_event_next) X(pfm_get_event_attr_info) X(pfm_get_os_event_encoding)
/* clang-format on */

static struct libpfm {
    LIBPFM_FUNCTIONS(LIBRARY_MEMBER)
} library;

static bool is_tried, is_ready;

/* Linked, the relocation of its tables would add 2 MB and a millisecond to every run of pmtop. */
static bool load_library(struct error *err)
{
#define LIBPFM_ENTRY(name) {#name, offsetof(struct libpfm, name)},
    static const struct library_function entries[] = {LIBPFM_FUNCTIONS(LIBPFM_ENTRY)};
    const char *failure =
        is_tried ? NULL : library_load("libpfm.so.4", entries, COUNT_OF(entries), &library);

    return !failure ||
           error_set(err, "cannot load libpfm4 (%s); install libpfm4, or libpfm", failure);
}

/* The library takes its options from the environment while it starts. It is to encode for absent
 * PMUs too, and to skip its own list of the kernel's events, which is slow to build. setenv()
 * could free what another thread is reading, so a copy stands in for that moment, and is kept. */
static bool start(void)
{
    static char inactive[] = "LIBPFM_ENCODE_INACTIVE=1";
    static char disabled[] = "LIBPFM_DISABLED_PMUS=perf";
    static char **volatile extended; /* volatile, or the compiler drops the only pointer to it */
    char **own = environ;
    size_t count = 0;

    if (is_tried)
        return is_ready;
    is_tried = true;
    while (own && own[count])
        count++;
    extended = mem_array(count + 3, sizeof *extended);
    for (size_t i = 0; i < count; i++)
        extended[i] = own[i];
    extended[count] = inactive;
    extended[count + 1] = disabled;
    environ = extended;
    is_ready = library.pfm_initialize() == PFM_SUCCESS;
    environ = own;
    return is_ready;
}

/* A forced PMU counts as present, whatever the CPU. */
static bool is_forced(void)
{
    return getenv("LIBPFM_FORCE_PMU") != NULL;
}

/* The library cannot detect a described CPU. These are the ones that its core tables are for. */
static bool is_for_described(const struct machine *machine, const char *pmu)
{
    static const char *const cores[][2] = {
        {"snb", "GenuineIntel-6-2A"},
        {"snb_ep", "GenuineIntel-6-2D"},
        {"ivb", "GenuineIntel-6-3A"},
        {"ivb_ep", "GenuineIntel-6-3E"},
        {"hsw", "GenuineIntel-6-(3C|45|46)"},
        {"hsw_ep", "GenuineIntel-6-3F"},
        {"bdw", "GenuineIntel-6-(3D|47)"},
        {"bdw_ep", "GenuineIntel-6-(4F|56)"},
        {"skl", "GenuineIntel-6-(4E|5E|8E|9E|A5|A6)"},
        {"skx", "GenuineIntel-6-55-[0-4]"},
        {"clx", "GenuineIntel-6-55-[5-9A-F]"},
        {"icl", "GenuineIntel-6-(7D|7E|8C|8D|A7)"},
        {"icx", "GenuineIntel-6-(6A|6C)"},
        {"spr", "GenuineIntel-6-8F"},
        {"slm", "GenuineIntel-6-(37|4C|4D)"},
        {"glm", "GenuineIntel-6-(5C|5F)"},
        {"amd64_fam17h_zen1", "AuthenticAMD-23-[12]?[0-9A-F]"},
        {"amd64_fam17h_zen2", "AuthenticAMD-23-[3-9A-F][0-9A-F]"},
        {"amd64_fam19h_zen3", "AuthenticAMD-25-[245]?[0-9A-F]"},
        {"amd64_fam19h_zen4", "AuthenticAMD-25-[167A][0-9A-F]"},
    };

    return machine->arch == ARCH_X86 &&
           model_id_matches(ARCH_X86, text_look_up(pmu, cores, COUNT_OF(cores)), machine->cpu_id);
}

static bool succeeded(int result)
{
    if (result == PFM_ERR_NOMEM)
        mem_exhausted();
    return result == PFM_SUCCESS;
}

static bool read_pmu(pfm_pmu_t id, pfm_pmu_info_t *pmu)
{
    *pmu = (pfm_pmu_info_t){.size = sizeof *pmu};
    return succeeded(library.pfm_get_pmu_info(id, pmu));
}

static bool read_event(int index, pfm_event_info_t *event)
{
    *event = (pfm_event_info_t){.size = sizeof *event};
    return succeeded(library.pfm_get_event_info(index, PFM_OS_NONE, event));
}

static const struct pmu *pmu_of_type(const struct machine *machine, uint32_t type)
{
    return vec_find(pmu, &machine->pmus, pmu->type == type);
}

/* Without their sysfs PMU some uncore events fall back to the core's type, and would count
 * something else there. */
static bool choose_pmu(const struct machine *machine, const pfm_pmu_info_t *info, uint32_t type,
                       struct libpfm_event *event)
{
    const struct pmu *pmu = machine->kernel ? pmu_of_type(machine, type) : NULL;

    event->foreign =
        machine->kernel ? !info->is_present || is_forced() : !is_for_described(machine, info->name);
    if (info->type == PFM_PMU_TYPE_CORE) {
        /* On Arm the type is the raw one, which names no cluster, and the library knows only the
         * first CPU of /proc/cpuinfo. */
        if (!pmu)
            pmu = machine_core_pmu_of_cpu(machine, cpuset_next(&machine->topology.online, -1));
        if (pmu && pmu->class == PMU_CORE && machine->core_pmu_count > 1 && !event->foreign)
            text_copy(event->pmu, sizeof event->pmu, pmu->name);
        return true;
    }
    if (!pmu || pmu->class != PMU_UNCORE)
        return false;
    text_copy(event->pmu, sizeof event->pmu, pmu->name);
    return true;
}

/* The library sets exclude bits that nobody asked for, so only the levels are taken from it. */
static void take_attributes(const union perf_attr *attr, struct libpfm_event *event)
{
    const struct perf_event_attr *fields = &attr->fields;

    (void)snprintf(event->terms, sizeof event->terms,
                   "config=0x%" PRIx64 ",config1=0x%" PRIx64 ",config2=0x%" PRIx64,
                   (uint64_t)fields->config, (uint64_t)fields->config1, (uint64_t)fields->config2);
    if (fields->exclude_user != fields->exclude_kernel) {
        event->modifiers.user = !fields->exclude_user;
        event->modifiers.kernel = !fields->exclude_kernel;
    }
}

static int encode(const char *spec, union perf_attr *attr, int *index)
{
    pfm_perf_encode_arg_t argument = {.attr = &attr->fields, .size = sizeof argument};

    memset(attr, 0, sizeof *attr);
    attr->fields.size = sizeof attr->fields;

    int result = library.pfm_get_os_event_encoding(spec, PFM_PLM0 | PFM_PLM3 | PFM_PLMH,
                                                   PFM_OS_PERF_EVENT, &argument);

    if (result == PFM_ERR_NOMEM)
        mem_exhausted();
    *index = argument.idx;
    return result;
}

/* One of the library's PMUs, while its events are listed. */
struct libpfm_listing {
    struct catalog *catalog;
    pfm_pmu_info_t info;
    struct strlist *stems; /* of the uncore units listed so far */
    const char *stem;      /* of its PMU in sysfs; NULL for the core PMUs */
    bool repeated;         /* another instance of one of those */
    size_t added;
};

static bool claim_unit(struct libpfm_listing *listing, const char *pmu_name)
{
    const struct pmu *pmu = machine_find_pmu(listing->catalog->machine, pmu_name);

    if (listing->stem || !pmu)
        return true;
    listing->stem = pmu->stem;
    listing->repeated = pmu->class == PMU_UNCORE && strlist_has(listing->stems, listing->stem);
    strlist_add(listing->stems, listing->stem);
    return !listing->repeated;
}

static void add_event(struct libpfm_listing *listing, const pfm_event_info_t *info,
                      const pfm_event_attr_info_t *mask)
{
    const char *mask_name = mask ? mask->name : "";
    char *spec =
        mem_printf("%s::%s%s%s", listing->info.name, info->name, mask ? ":" : "", mask_name);
    struct libpfm_event event = {0};
    union perf_attr attr;
    int index;

    if (encode(spec, &attr, &index) == PFM_SUCCESS &&
        choose_pmu(listing->catalog->machine, &listing->info, attr.fields.type, &event) &&
        claim_unit(listing, event.pmu)) {
        take_attributes(&attr, &event);
        (void)snprintf(event.name, sizeof event.name, "%s%s%s", info->name, mask ? "." : "",
                       mask_name);

        const struct definition definition = {
            .source = SOURCE_LIBPFM4,
            .name = event.name,
            .aliases = spec,
            .pmu = listing->stem,
            .topic = listing->info.type == PFM_PMU_TYPE_CORE ? "libpfm4" : NULL,
            .description = mask ? mask->desc : info->desc,
            .long_description = mask ? info->desc : NULL,
            .other_cpu = event.foreign,
            .event.terms = event.terms,
            .event.precise =
                (mask ? mask->is_precise : info->is_precise) ? PRECISE_POSSIBLE : PRECISE_NO,
        };

        catalog_add(listing->catalog, &definition, ORIGIN_LIBPFM);
        listing->added++;
    }
    free(spec);
}

/* The bare event is listed too where it has a default mask, or none. */
static void list_event(struct libpfm_listing *listing, const pfm_event_info_t *info)
{
    add_event(listing, info, NULL);
    for (int i = 0; i < info->nattrs && !listing->repeated; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};

        if (succeeded(library.pfm_get_event_attr_info(info->idx, i, PFM_OS_NONE, &mask)) &&
            mask.type == PFM_ATTR_UMASK)
            add_event(listing, info, &mask);
    }
}

static void list_pmu(struct libpfm_listing *listing)
{
    pfm_event_info_t info;

    for (int index = listing->info.first_event; index != -1 && !listing->repeated;
         index = library.pfm_get_event_next(index))
        if (read_event(index, &info))
            list_event(listing, &info);
    if (listing->added > 0)
        strlist_addf(&listing->catalog->sources, "libpfm4: %s (%s)", listing->info.name,
                     listing->info.desc);
}

bool libpfm_load(struct catalog *catalog, struct error *err)
{
    AUTO_FREE(strlist) stems = {0};

    if (!reader_is_live(catalog->machine->reader) || catalog->model.foreign)
        return true;
    pthread_mutex_lock(&lock);

    const bool is_loaded = load_library(err);

    for (int id = is_loaded && start() ? PFM_PMU_NONE : PMU_ID_LIMIT; id < PMU_ID_LIMIT; id++) {
        struct libpfm_listing listing = {.catalog = catalog, .stems = &stems};

        if (read_pmu((pfm_pmu_t)id, &listing.info) && listing.info.is_present &&
            listing.info.type != PFM_PMU_TYPE_OS_GENERIC)
            list_pmu(&listing);
    }
    pthread_mutex_unlock(&lock);
    return is_loaded;
}

/* Where it does, a name that cannot exist is merely not found. */
static bool encodes_for_perf(void)
{
    union perf_attr attr;
    int index;

    return encode("-", &attr, &index) != PFM_ERR_NOTSUPP;
}

static enum resolution encode_spec(const struct machine *machine, const char *spec,
                                   struct libpfm_event *event, struct error *err)
{
    union perf_attr attr;
    pfm_event_info_t info;
    pfm_pmu_info_t pmu;
    int index;
    int result = encode(spec, &attr, &index);

    if (result == PFM_ERR_NOTFOUND)
        return RESOLVE_UNKNOWN;
    if (result == PFM_ERR_NOTSUPP && !encodes_for_perf()) {
        error_set(err,
                  "libpfm4 encodes nothing where it cannot see "
                  "/proc/sys/kernel/perf_event_paranoid; mount /proc, or use a catalog's name");
        return RESOLVE_FAILED;
    }
    if (result != PFM_SUCCESS) {
        error_usage(err,
                    "libpfm4 knows the event, but not with that unit mask or modifier (%s); `pmtop "
                    "list` shows the unit masks",
                    library.pfm_strerror(result));
        return RESOLVE_FAILED;
    }
    /* The kernel's generic events are the catalog's own business. */
    if (!read_event(index, &info) || !read_pmu(info.pmu, &pmu) ||
        pmu.type == PFM_PMU_TYPE_OS_GENERIC)
        return RESOLVE_UNKNOWN;
    if (choose_pmu(machine, &pmu, attr.fields.type, event))
        take_attributes(&attr, event);
    else
        text_copy(event->pmu, sizeof event->pmu, pmu.name);
    event->description = info.desc;
    return RESOLVE_DONE;
}

enum resolution libpfm_encode(const struct machine *machine, const char *spec,
                              struct libpfm_event *event, struct error *err)
{
    enum resolution answer = RESOLVE_UNKNOWN;

    *event = (struct libpfm_event){0};
    /* Without a PMU's name the library would answer for the host, not the described machine. */
    if (!machine->kernel && !strstr(spec, "::"))
        return answer;
    text_copy(event->name, sizeof event->name, spec);
    pthread_mutex_lock(&lock);
    if (!load_library(err))
        answer = strstr(spec, "::") ? RESOLVE_FAILED : RESOLVE_UNKNOWN;
    else if (start())
        answer = encode_spec(machine, spec, event, err);
    pthread_mutex_unlock(&lock);
    return answer;
}
