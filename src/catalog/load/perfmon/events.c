#include "catalog/load/perfmon/events.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "catalog/load/json/define.h"
#include "catalog/load/json/fields.h"
#include "catalog/load/topic.h"

static void set_number(struct fields *fields, enum field field, uint64_t value)
{
    fields->text[field] = arena_printf(fields->arena, "0x%" PRIx64, value);
}

/* OFFCORE_RESPONSE_0.X and OFFCORE_RESPONSE:request=A:response=B, as perf spells them. */
static void rename_offcore(struct fields *fields)
{
    static const char numbered[] = "OFFCORE_RESPONSE_0.";
    static const char request[] = "OFFCORE_RESPONSE:request=";
    static const char response[] = ":response=";
    const char **name = &fields->text[FIELD_EVENT_NAME];
    const char *second = strstr(*name, response);
    if (text_starts_with(*name, numbered)) {
        fields->text[FIELD_ALIASES] = *name;
        *name = arena_printf(fields->arena, "OFFCORE_RESPONSE.%s", *name + strlen(numbered));
    } else if (text_starts_with(*name, request) && second) {
        const char *first = *name + strlen(request);
        *name = arena_printf(fields->arena, "OFFCORE_RESPONSE.%.*s.%s", (int)(second - first),
                             first, second + strlen(response));
    }
}

/* Here Filter is a remark, not a list of terms. */
static bool convert_filter(struct fields *fields, struct error *err)
{
    uint64_t value = 0;
    bool acts = text_equal(fields->text[FIELD_FILTER], "Filter1");
    fields->text[FIELD_FILTER] = NULL;
    if (acts && !fields_number(fields, FIELD_FILTER_VALUE, &value, err))
        return false;
    if (value)
        fields->text[FIELD_FILTER] = arena_printf(fields->arena, "config1=0x%" PRIx64, value << 32);
    return true;
}

static uint64_t free_running_kind(const char *name)
{
    if (strstr(name, "BANDWIDTH_IN") || strstr(name, "RDCAS"))
        return 2;
    return strstr(name, "BANDWIDTH_OUT") || strstr(name, "WRCAS") ? 3 : 1;
}

static void convert_free_running(struct fields *fields)
{
    const char *name = fields->text[FIELD_EVENT_NAME];
    const char *part = strstr(name, ".PART");
    const char *controller = strstr(name, "_MC");
    const char **unit = &fields->text[FIELD_UNIT];
    *unit = arena_printf(fields->arena, "%s_free_running", *unit);
    if (controller && isdigit((unsigned char)controller[3]))
        *unit = arena_printf(fields->arena, "%s_%c", *unit, controller[3]);
    uint64_t index = part ? strtoul(part + strlen(".PART"), NULL, 10) : 0;
    fields->text[FIELD_EVENT_CODE] = "0xff";
    fields->text[FIELD_UMASK_EXT] = NULL;
    set_number(fields, FIELD_UMASK, 16 * free_running_kind(name) + index);
}

static const char *unit_of_socket_clock(const char *file)
{
    if (text_starts_with(file, "haswell_") || text_starts_with(file, "broadwell_") ||
        text_starts_with(file, "skylake_"))
        return "cbox_0";
    if (text_starts_with(file, "meteorlake_") || text_starts_with(file, "arrowlake_"))
        return "cncu";
    return "clock";
}

/* Up to Broadwell the unit mask's top bits select a C-state, and Linux names them occ_sel. */
static void convert_occupancy(struct fields *fields, const char *file)
{
    static const char *const old_files[] = {"Jaketown", "ivytown", "haswellx", "broadwell"};
    const char *name = fields->text[FIELD_EVENT_NAME];
    const char *state = strrchr(name, 'C');
    if (!text_starts_with(name, "UNC_P_POWER_STATE_OCCUPANCY.") ||
        !isdigit((unsigned char)state[1]))
        return;
    for (size_t i = 0; i < COUNT_OF(old_files); i++) {
        if (strcasestr(file, old_files[i]) == file) {
            fields->text[FIELD_UMASK] = fields->text[FIELD_UMASK_EXT] = NULL;
            fields->text[FIELD_FILTER] =
                arena_printf(fields->arena, "occ_sel=%d", (state[1] - '0') / 3 + 1);
        }
    }
}

static void convert_uncore(struct fields *fields, const char *file)
{
    const char **text = fields->text;
    text[FIELD_PER_PKG] = "1";
    if (text_equal(text[FIELD_UNIT], "NCU") &&
        text_equal(text[FIELD_EVENT_NAME], "UNC_CLOCK.SOCKET"))
        text[FIELD_UNIT] = unit_of_socket_clock(file);
    if (text_equal(text[FIELD_COUNTER_TYPE], "FREERUN")) {
        convert_free_running(fields);
    } else if (text_equal_any_case(text[FIELD_COUNTER], "fixed")) {
        text[FIELD_EVENT_CODE] = "0xff";
        text[FIELD_UMASK] = text[FIELD_UMASK_EXT] = NULL;
    }
    convert_occupancy(fields, file);
}

static bool convert(struct fields *fields, const struct perfmon_file *file, struct error *err)
{
    const char *name = fields->text[FIELD_EVENT_NAME];
    if (!name)
        return error_set(err, "it has no EventName");
    const json_t *mean = json_object_get(json_object_get(file->latencies, name), "MEAN");
    if (json_is_number(mean))
        fields->text[FIELD_RETIREMENT_LATENCY] =
            arena_printf(fields->arena, "%.15g", json_number_value(mean));
    if (strstr(file_base_name(file->path), "experimental"))
        fields->text[FIELD_EXPERIMENTAL] = "1";
    rename_offcore(fields);
    if (!convert_filter(fields, err))
        return false;
    if (fields->text[FIELD_UNIT])
        convert_uncore(fields, file_base_name(file->path));
    return true;
}

static const char *topic_of(const struct fields *fields)
{
    if (!fields->text[FIELD_UNIT])
        return topic_from_name(fields->text[FIELD_EVENT_NAME]);
    char *topic = arena_printf(fields->arena, "uncore %s", fields->text[FIELD_UNIT]);
    text_lower(topic);
    return topic;
}

static void load_event(const struct perfmon_file *file, const struct entries *entry,
                       struct sink *sink)
{
    struct fields fields;
    struct error err;
    bool parsed = fields_read(&fields, entry->object, entry->place, sink, sink_scratch(sink));
    if (parsed && convert(&fields, file, &err)) {
        struct entry_origin origin = {SOURCE_PERFMON, topic_of(&fields), file->pmu, entry->place};
        fields_define(&fields, &origin, sink);
    } else if (parsed) {
        sink_skip(sink, entry->place, fields_name(&fields), err.text);
    }
}

void perfmon_load_events(const struct perfmon_file *file, const char *array, struct sink *sink)
{
    struct entries entries = entries_start(sink, file->path, file->text, array);
    while (entries_next(&entries))
        load_event(file, &entries, sink);
}
