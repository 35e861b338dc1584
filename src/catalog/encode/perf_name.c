#include "catalog/encode/perf_name.h"

#include <inttypes.h>

#include "base/text.h"
#include "event/cpu_account.h"

static void spell_terms(const struct parsed_event *parsed, const struct encoding *encoding,
                        struct strbuf *out)
{
    struct terms hints;
    struct error ignored;

    hints.count = 0;
    if (parsed->terms)
        hints = *parsed->terms;
    if (parsed->record)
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
    const char *name = parsed->record ? parsed->record->entry.definition.name : "";
    enum origin origin = parsed->record ? parsed->record->origin : ORIGIN_PATH;

    if (cpu_account_named(name) != CPU_ACCOUNT_NONE)
        return NULL;
    if (origin == ORIGIN_TRACEFS || (parsed_is_generic(parsed) && !unit->core_type)) {
        strbuf_add(out, name);
        return ":";
    }
    if (parsed->record && parsed_is_generic(parsed) && encoding->type == parsed->record->type) {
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

char *perf_name_of(const struct catalog *catalog, const struct parsed_event *parsed,
                   const struct encoded *encoded)
{
    struct strbuf out = {0};
    const char *joint = spell(catalog, parsed, encoded, &out);

    if (!joint)
        return NULL;
    modifiers_spell(&parsed->modifiers, joint, &out);
    return strbuf_take(&out);
}
