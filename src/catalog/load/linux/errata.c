#include "catalog/load/linux/errata.h"

#include "base/strbuf.h"
#include "base/text.h"

/* These units and events select a sub-event with more than 8 bits. Where its lower 8 are 0, Linux's
 * copy has none of it. */
static bool is_sub_event_with_wide_mask(const char *name)
{
    static const char *const units[] = {
        "UNC_CHA_",     "UNC_M2M_", "UNC_M2HBM_", "UNC_B2CMI_", "UNC_UPI_TxL_HDR_MATCH",
        "UNC_Q_MESSAGE"};
    return text_starts_with_any(name, units, COUNT_OF(units)) && strchr(name, '.');
}

static bool lacks_a_mask(const struct fields *fields, const char *path)
{
    const char *const *text = fields->text;
    const char *name = text[FIELD_EVENT_NAME];
    if (!text_starts_with(name, "UNC_") || text[FIELD_UMASK_EXT] || text[FIELD_FILTER])
        return false;
    if (!text[FIELD_UMASK] && is_sub_event_with_wide_mask(name))
        return true;

    /* Other models have events of these names that need no mask. */
    uint64_t ports = 0;
    struct error ignored;
    if (!path || (!strstr(path, "/sapphirerapids/") && !strstr(path, "/emeraldrapids/")))
        return false;
    if (text_starts_with(name, "UNC_IIO_COMP_BUF_OCCUPANCY.") ||
        text_equal(name, "UNC_IIO_NUM_TGT_MATCHED_REQ_OF_CPU"))
        return fields_number(fields, FIELD_PORT_MASK, &ports, &ignored) && ports == 0;
    return !text[FIELD_UMASK] && (text_equal(name, "UNC_M2M_CMS_CLOCKTICKS") ||
                                  text_equal(name, "UNC_M2HBM_CMS_CLOCKTICKS"));
}

bool linux_errata_lacks_ext_sel(const struct fields *fields)
{
    static const char *const families[] = {
        "CTO_COUNT",    "RxL_CREDITS_CONSUMED_", "RxL_CYCLES_NE_", "RxL_FLITS_G1",
        "RxL_FLITS_G2", "RxL_INSERTS_",          "RxL_OCCUPANCY_", "RxL_STALLS_VN",
        "TxL_FLITS_G1", "TxL_FLITS_G2",          "TxR_",           "VNA_CREDIT_RETURN"};
    const char *name = fields->text[FIELD_EVENT_NAME];
    return !fields->text[FIELD_EXT_SEL] && text_starts_with(name, "UNC_Q_") &&
           text_starts_with_any(name + strlen("UNC_Q_"), families, COUNT_OF(families));
}

const char *linux_errata_of_event(const struct fields *fields, const char *path)
{
    return lacks_a_mask(fields, path) ? "Linux's table has lost a mask of this event; name a copy "
                                        "of Intel's perfmon repository with --catalog"
                                      : NULL;
}

/* The formulas for Skylake-X and Cascade Lake give the second filter register of a CHA as config1,
 * but the kernel takes that register from config1's upper half and drops the lower. */
const char *linux_errata_mend_formula(const char *formula, struct arena *arena)
{
    static const char event[] = "cha@UNC_CHA_TOR_";
    static const char term[] = "\\,config1\\=0x";
    const size_t register_digits = 8;
    if (!formula || !strstr(formula, event))
        return formula;
    AUTO_FREE(strbuf) out = {0};
    for (const char *at = NULL; (at = strstr(formula, event)); formula = at) {
        at += strlen(event);
        at += strcspn(at, "\\@");
        size_t digits = 0;
        if (text_starts_with(at, term)) {
            digits = strspn(at + strlen(term), "0123456789abcdefABCDEF");
            at += strlen(term) + digits;
        }
        strbuf_add_bytes(&out, formula, (size_t)(at - formula));
        if (digits > 0 && digits <= register_digits && *at == '@')
            strbuf_add(&out, "00000000");
    }
    return arena_printf(arena, "%s%s", strbuf_text(&out), formula);
}
