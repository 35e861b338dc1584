#include "catalog/encode/encode.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "catalog/encode/availability.h"
#include "catalog/load/host/sysfs.h"
#include "catalog/load/host/tracepoints.h"
#include "event/codes.h"
#include "event/cpu_account.h"

static void spell_terms(const struct parsed_event *parsed, const struct encoding *encoding,
                        struct strbuf *out)
{
    struct terms hints;
    struct error ignored;

    hints.count = 0;
    if (parsed->terms)
        hints = *parsed->terms;
    (void)terms_parse(&hints, parsed->record->entry.definition.event.terms, &ignored);
    terms_spell(encoding, &parsed->unit->layout, &hints, out);
}

/* Outside x86 and s390 the core PMU's name depends on the CPU, and a raw code needs none. */
static bool wants_raw_code(const struct catalog *catalog, const struct unit *unit)
{
    enum arch arch = unit->foreign ? catalog->model.arch : catalog->machine->arch;

    return unit->class == PMU_CORE && unit->instances.count == 0 && arch != ARCH_X86 &&
           arch != ARCH_S390;
}

/* Returns what goes before the modifiers, or NULL when there is no spelling. */
static const char *spell(const struct catalog *catalog, const struct parsed_event *parsed,
                         const struct encoded *encoded, struct strbuf *out)
{
    const struct unit *unit = parsed->unit;
    const struct encoding *encoding = &encoded->encoding;
    const char *pmu = unit->instances.count == 1 ? unit->instances.items[0]->name : unit->name;
    const char *name = parsed->record->entry.definition.name;
    enum origin origin = parsed->record->origin;

    if (cpu_account_named(name) != CPU_ACCOUNT_NONE)
        return NULL;
    if (origin == ORIGIN_TRACEFS || (parsed_is_generic(parsed) && !unit->core_type)) {
        strbuf_add(out, name);
        return ":";
    }
    if (parsed_is_generic(parsed) && encoding->type == parsed->record->type) {
        strbuf_addf(out, "%s/%s/", pmu, name);
        return "";
    }
    if (!encoded->known || strchr(pmu, ','))
        return NULL;
    if (wants_raw_code(catalog, unit)) {
        strbuf_addf(out, "r%" PRIx64, encoding->config);
        return ":";
    }
    strbuf_addf(out, "%s/", pmu);
    if (origin == ORIGIN_SYSFS && !parsed_has_terms(parsed) && strchr(name, '/')) {
        /* By its name, perf also applies its scale and unit. */
        strbuf_add(out, strchr(name, '/') + 1);
    } else {
        spell_terms(parsed, encoding, out);
        strbuf_add_char(out, '/');
    }
    return "";
}

/* What `perf stat -e` takes for it, for the caller to free; NULL when there is nothing. */
static char *perf_name_of(const struct catalog *catalog, const struct parsed_event *parsed,
                          const struct encoded *encoded)
{
    struct strbuf out = {0};
    const char *joint = spell(catalog, parsed, encoded, &out);

    if (!joint)
        return NULL;
    modifiers_spell(&parsed->modifiers, joint, &out);
    return strbuf_take(&out);
}

static bool is_software(const struct parsed_event *parsed, uint32_t config)
{
    return parsed_is_generic(parsed) && parsed->record->type == PERF_TYPE_SOFTWARE &&
           parsed->record->config == config;
}

static void encode_generic(const struct parsed_event *parsed, const struct pmu *pmu,
                           struct encoding *out)
{
    const struct arm_event *arm = codes_arm_event(parsed->record->type, parsed->record->config);

    out->type = parsed->record->type;
    out->config = parsed->record->config;
    if (!pmu || !parsed->unit->core_type)
        return;
    if (parsed->unit->listed[0] && arm && arm->code) {
        out->type = pmu->type;
        out->config = arm->code;
    } else {
        out->config |= pmu_extended_type(pmu);
    }
}

static enum state check_parameters(const struct parsed_event *parsed, const struct terms *own,
                                   struct error *why)
{
    for (size_t i = 0; i < own->count; i++) {
        const char *name = own->items[i].name;

        if (own->items[i].wanted && !(parsed->terms && terms_find(parsed->terms, name)))
            return availability_refuse(why, STATE_NEEDS_PARAMETER,
                                       "it needs a value for %s; write %s/EVENT,%s=VALUE/", name,
                                       parsed->unit->name, name);
    }
    return STATE_AVAILABLE;
}

static void encode_terms(const struct parsed_event *parsed, const struct term_layout *layout,
                         struct encoded *out, struct error *why)
{
    const char *text = parsed->record->entry.definition.event.terms;
    const enum terms_mode mode =
        parsed->record->origin == ORIGIN_RAW ? TERMS_COMBINE : TERMS_REPLACE;
    struct terms own;

    own.count = 0;
    if (!text && !parsed_has_terms(parsed))
        out->known = error_set(why, "no code is known for it");
    else
        out->known =
            terms_parse(&own, text, why) &&
            terms_encode(&own, layout, TERMS_COMBINE, &out->encoding, why) &&
            (!parsed->terms || terms_encode(parsed->terms, layout, mode, &out->encoding, why));
    out->state = out->known ? check_parameters(parsed, &own, why) : STATE_UNSUPPORTED;
}

/* `pmu` is one of the unit's instances, or NULL when it has none. */
static struct encoded encode(const struct parsed_event *parsed, const struct pmu *pmu,
                             struct error *why)
{
    struct encoded out = {.state = STATE_AVAILABLE, .known = true};
    const struct term_layout layout =
        pmu ? (struct term_layout){pmu->formats.items, pmu->formats.count} : parsed->unit->layout;

    out.encoding.type = pmu ? pmu->type : unit_usual_type(parsed->unit);
    if (parsed_is_generic(parsed))
        encode_generic(parsed, pmu, &out.encoding);
    else if (parsed->record->origin == ORIGIN_TRACEFS)
        out.known = false;
    else
        encode_terms(parsed, &layout, &out, why);
    modifiers_apply(&parsed->modifiers, &out.encoding);
    return out;
}

static const struct pmu *first_instance(const struct unit *unit)
{
    return unit->instances.count > 0 ? unit->instances.items[0] : NULL;
}

bool encode_check_terms(const struct parsed_event *parsed, struct error *err)
{
    const struct term_layout *layout = &parsed->unit->layout;
    struct encoding scratch = {0};

    if (!parsed_has_terms(parsed))
        return true;
    if (parsed->record->origin == ORIGIN_TRACEFS)
        return error_usage(err, "a tracepoint takes no '%s'", parsed->terms->items[0].name);
    if (parsed->record->origin == ORIGIN_GENERIC && !parsed->record->entry.definition.event.terms &&
        (first_instance(parsed->unit) || parsed->unit->class != PMU_CORE))
        return error_usage(err,
                           "%s is one of the kernel's generic events and takes no '%s'; use the "
                           "CPU's own event or its code",
                           parsed->record->entry.definition.name, parsed->terms->items[0].name);
    /* An absent PMU may have terms that the usual layout does not know. */
    if (!first_instance(parsed->unit) && parsed->unit->class == PMU_UNCORE)
        return true;
    return terms_encode(parsed->terms, layout, TERMS_REPLACE, &scratch, err);
}

enum state encode_judge_record(const struct catalog *catalog, const struct record *record,
                               struct error *why)
{
    const struct parsed_event parsed = {.unit = record->unit, .record = record};
    const struct encoded encoded = encode(&parsed, first_instance(parsed.unit), why);

    return availability_judge(catalog, &parsed, &encoded, why);
}

/* For any instance but the first. On Intel's client CPUs every cache box lists the one fixed
 * counter, the clock, and the driver opens it on the first box alone. */
static bool instance_has_event(const struct catalog *catalog, const struct parsed_event *parsed,
                               const struct pmu *pmu, const struct encoding *encoding)
{
    const uint64_t fixed_counter = 0xff;

    if (text_starts_with(pmu->name, "uncore_cbox_") && encoding->config == fixed_counter)
        return false;
    return parsed->record->origin != ORIGIN_SYSFS ||
           sysfs_has_event(catalog->machine, pmu, parsed->record->entry.definition.name);
}

static void add_parts(const struct catalog *catalog, const struct parsed_event *parsed,
                      const struct encoded *first, struct event *event)
{
    const struct unit *unit = parsed->unit;
    bool has_pmu = unit->class != PMU_SOFTWARE && unit->class != PMU_TRACEPOINT;
    struct error ignored;

    if (!first->known)
        return;
    vec_push(&event->parts,
             (struct event_part){has_pmu ? first_instance(unit) : NULL, first->encoding});
    for (size_t i = 1; i < unit->instances.count; i++) {
        const struct pmu *pmu = unit->instances.items[i];
        const struct encoded encoded = encode(parsed, pmu, &ignored);

        if (encoded.known && instance_has_event(catalog, parsed, pmu, &encoded.encoding))
            vec_push(&event->parts, (struct event_part){pmu, encoded.encoding});
    }
}

static void copy_definition(const struct record *record, struct event *event)
{
    const struct definition *definition = &record->entry.definition;
    const char *unit = NULL;

    event->canonical = mem_strdup(definition->name);
    event->description = mem_strdup(definition->description);
    event->scale = number_parse_scale(definition->scale_unit, &unit);
    event->unit = text_is_empty(unit) ? NULL : mem_strdup(unit);
    event->is_level = record->is_level;
    event->per_package = definition->event.per_package;
}

static void mark_clock(struct event *event)
{
    const double ms_per_ns = 1e-6;

    event->is_clock = true;
    event->scale = ms_per_ns;
    free(event->unit);
    event->unit = mem_strdup("msec");
}

void encode_event(const struct catalog *catalog, const struct parsed_event *parsed,
                  struct event *event)
{
    const struct record *record = parsed->record;
    struct error why;
    struct encoded encoded = encode(parsed, first_instance(parsed->unit), &why);

    if (record->origin == ORIGIN_TRACEFS) {
        encoded.known = tracepoint_id(catalog->machine, record->entry.definition.name,
                                      &encoded.encoding.config);
        if (!encoded.known)
            encoded.state = availability_refuse(&why, STATE_UNSUPPORTED, "tracefs gives it no id");
    }
    *event = (struct event){
        .core_type = mem_strdup(parsed->unit->core_type),
        .perf = perf_name_of(catalog, parsed, &encoded),
        .class = parsed->unit->class,
        .mode = modifiers_mode(&parsed->modifiers),
        .kernel_only = parsed_is_kernel_only(parsed),
        .provisional = catalog->any_imported &&
                       (record->origin == ORIGIN_BUILTIN || record->origin == ORIGIN_SYSFS),
        .state = availability_judge(catalog, parsed, &encoded, &why),
    };
    if (event->state != STATE_AVAILABLE)
        event->reason = mem_strdup(why.text);
    copy_definition(record, event);
    if (is_software(parsed, PERF_COUNT_SW_CPU_CLOCK) ||
        is_software(parsed, PERF_COUNT_SW_TASK_CLOCK))
        mark_clock(event);
    add_parts(catalog, parsed, &encoded, event);
}
