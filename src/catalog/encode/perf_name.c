#include "catalog/encode/perf_name.h"

#include <inttypes.h>

#include "base/text.h"

static void spell_terms(const struct plan *plan, const struct encoding *encoding,
                        struct strbuf *out)
{
    struct terms hints;
    struct error ignored;

    hints.count = 0;
    if (plan->terms)
        hints = *plan->terms;
    if (plan->record)
        (void)terms_parse(&hints, plan->record->entry.definition.event.terms, &ignored);
    terms_spell(encoding, &plan->unit->layout, &hints, out);
}

/* Outside x86 and s390 the core PMU's name depends on the CPU, and a raw code needs none. */
static bool wants_raw_code(const struct catalog *catalog, const struct unit *unit)
{
    enum arch arch = unit->foreign ? catalog->model.arch : catalog->machine->arch;

    return unit->class == PMU_CORE && unit->instances.count == 0 && arch != ARCH_X86 &&
           arch != ARCH_S390;
}

/* Returns what goes before the modifiers, or NULL when there is no spelling. */
static const char *spell(const struct catalog *catalog, const struct plan *plan,
                         const struct encoded *encoded, struct strbuf *out)
{
    const struct unit *unit = plan->unit;
    const struct encoding *encoding = &encoded->encoding;
    const char *pmu = unit->instances.count == 1 ? unit->instances.items[0]->name : unit->name;
    const char *name = plan->record ? plan->record->entry.definition.name : "";
    enum origin origin = plan->record ? plan->record->origin : ORIGIN_PATH;
    bool unchanged = !plan->terms || plan->terms->count == 0;

    if (origin == ORIGIN_TRACEFS || (plan_is_generic(plan) && !unit->core_type)) {
        strbuf_add(out, name);
        return ":";
    }
    if (plan->record && plan_is_generic(plan) && encoding->type == plan->record->type) {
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
    if (origin == ORIGIN_SYSFS && unchanged && strchr(name, '/')) {
        /* By its name, perf also applies its scale and unit. */
        strbuf_add(out, strchr(name, '/') + 1);
    } else {
        spell_terms(plan, encoding, out);
        strbuf_add_char(out, '/');
    }
    return "";
}

char *spelling_for_perf(const struct catalog *catalog, const struct plan *plan,
                        const struct encoded *encoded)
{
    struct strbuf out = {0};
    const char *joint = spell(catalog, plan, encoded, &out);

    if (!joint)
        return NULL;
    modifiers_spell(&plan->modifiers, joint, &out);
    return strbuf_take(&out);
}
