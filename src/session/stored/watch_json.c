#include "session/stored/watch_json.h"

#include "base/text.h"
#include "formula/program_json.h"

/* Of an event's parts, formulas ask only how many there are. */
enum {
    SOURCE_LIMIT = 1024
};

static void put_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_text(text));
}

static void put_flag(json_t *object, const char *key, bool flag)
{
    if (flag)
        json_object_set_new(object, key, json_true());
}

static void put_state(json_t *object, enum state state, const char *reason)
{
    put_text(object, "state", state == STATE_AVAILABLE ? NULL : state_name(state));
    put_text(object, "reason", reason);
}

static json_t *event_to_json(const struct event *event, uint32_t counter)
{
    json_t *json = json_object();
    put_text(json, "name", event->name);
    if (counter)
        json_object_set_new(json, "counter", json_integer(counter));
    put_text(json, "canonical", event->canonical);
    put_text(json, "perf", event->perf);
    put_text(json, "filter", event->filter);
    put_text(json, "core_type", event->core_type);
    put_text(json, "class", pmu_class_name(event->class));
    put_text(json, "mode", mode_name(event->mode));
    json_object_set_new(json, "sources", json_integer((json_int_t)event->parts.count));
    json_object_set_new(json, "scale", json_real(event->scale));
    put_text(json, "unit", event->unit);
    put_flag(json, "clock", event->is_clock);
    put_flag(json, "level", event->is_level);
    put_flag(json, "per_package", event->per_package);
    put_flag(json, "per_core", event->per_core);
    if (event->units)
        json_object_set_new(json, "units", json_integer(event->units));
    put_state(json, event->state, event->reason);
    put_text(json, "description", event->description);
    return json;
}

static void put_metric(json_t *json, const struct watch *watch)
{
    put_text(json, "core_type", watch->core_type);
    json_object_set_new(json, "scale", json_real(watch->scale));
    put_text(json, "unit", watch->unit);
    put_text(json, "description", watch->description);
    put_text(json, "formula", watch->formula);
    put_flag(json, "low_is_bad", watch->low_is_bad);
    put_flag(json, "users", watch->is_users);
    json_object_set_new(json, "value_inputs", json_integer((json_int_t)watch->value_input_count));
    if (watch->program)
        json_object_set_new(json, "program", program_to_json(watch->program));
    if (watch->threshold)
        json_object_set_new(json, "threshold", program_to_json(watch->threshold));
}

json_t *watch_to_json(const struct watch *watch)
{
    json_t *json = json_object(), *inputs = json_array();
    put_text(json, "name", watch->name);
    put_text(json, "kind", watch->kind == KIND_METRIC ? "metric" : "event");
    put_text(json, "instance", watch->instance);
    put_state(json, watch->state, watch->reason);
    if (watch->kind == KIND_METRIC)
        put_metric(json, watch);
    const bool counts = watch->counters && watch->state == STATE_AVAILABLE;
    for (size_t i = 0; i < watch->inputs.count; i++)
        json_array_append_new(
            inputs, event_to_json(&watch->inputs.items[i], counts ? watch->counters[i] : 0));
    json_object_set_new(json, "inputs", inputs);
    return json;
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool flag_of(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static uint64_t number_of(const json_t *object, const char *key, uint64_t otherwise)
{
    uint64_t number = 0;
    return json_to_number(json_object_get(object, key), &number) ? number : otherwise;
}

static double scale_of(const json_t *object)
{
    const json_t *scale = json_object_get(object, "scale");
    return json_is_number(scale) ? json_number_value(scale) : 1;
}

static void read_state(const json_t *json, enum state *state, char **reason)
{
    const char *name = text_of(json, "state"), *why = text_of(json, "reason");
    if (!name)
        return;
    if (!state_from_name(name, state) || state_has_value(*state) || *state == STATE_ABSENT)
        *state = STATE_UNSUPPORTED;
    free(*reason);
    *reason = mem_strdup(why || *state == STATE_AVAILABLE ? why : state_label(*state));
}

static void event_from_json(const json_t *json, struct event *event)
{
    *event = (struct event){
        .name = mem_strdup(text_of(json, "name") ? text_of(json, "name") : "?"),
        .canonical = mem_strdup(text_of(json, "canonical")),
        .perf = mem_strdup(text_of(json, "perf")),
        .filter = mem_strdup(text_of(json, "filter")),
        .core_type = mem_strdup(text_of(json, "core_type")),
        .description = mem_strdup(text_of(json, "description")),
        .class = PMU_OTHER,
        .scale = scale_of(json),
        .unit = mem_strdup(text_of(json, "unit")),
        .is_clock = flag_of(json, "clock"),
        .is_level = flag_of(json, "level"),
        .per_package = flag_of(json, "per_package"),
        .per_core = flag_of(json, "per_core"),
        .units = (unsigned)number_of(json, "units", 0),
        .state = STATE_AVAILABLE,
    };
    for (enum pmu_class class = PMU_SOFTWARE; class < PMU_OTHER; class ++) {
        if (text_equal(text_of(json, "class"), pmu_class_name(class)))
            event->class = class;
    }
    mode_from_name(text_of(json, "mode"), &event->mode);
    read_state(json, &event->state, &event->reason);

    /* The counter stands in for the encoding, so that only one counter's events are the same. */
    const uint64_t sources = number_of(json, "sources", 0);
    for (uint64_t i = 0; i < sources && i < SOURCE_LIMIT; i++)
        vec_add(&event->parts)->encoding.config = number_of(json, "counter", 0);
}

static bool read_program(const json_t *json, const char *key, const struct watch *watch,
                         struct program **program, struct error *err)
{
    const json_t *value = json_object_get(json, key);
    *program = value ? program_from_json(value, watch->inputs.count, err) : NULL;
    return !value || *program;
}

static bool read_metric(const json_t *json, struct watch *watch, struct error *err)
{
    watch->kind = KIND_METRIC;
    watch->core_type = mem_strdup(text_of(json, "core_type"));
    watch->description = mem_strdup(text_of(json, "description"));
    watch->unit = mem_strdup(text_of(json, "unit"));
    watch->formula = mem_strdup(text_of(json, "formula"));
    watch->low_is_bad = flag_of(json, "low_is_bad");
    watch->is_users = watch->formula && flag_of(json, "users");
    watch->scale = scale_of(json);
    watch->value_input_count = (size_t)number_of(json, "value_inputs", watch->inputs.count);
    return read_program(json, "program", watch, &watch->program, err) &&
           read_program(json, "threshold", watch, &watch->threshold, err);
}

static bool is_sound(const struct watch *watch)
{
    if (!watch->name || watch->value_input_count > watch->inputs.count)
        return false;
    if (watch->state != STATE_AVAILABLE)
        return true;
    return watch->kind == KIND_EVENT ? watch->inputs.count == 1
                                     : watch->program && watch->inputs.count <= WATCH_INPUT_LIMIT;
}

struct watch *watch_from_json(const json_t *json, struct error *err)
{
    const json_t *inputs = json_object_get(json, "inputs");
    const bool is_metric = text_equal(text_of(json, "kind"), "metric");
    struct event_list events = {0};
    for (size_t i = 0; i < json_array_size(inputs); i++)
        event_from_json(json_array_get(inputs, i), vec_add(&events));

    struct watch *watch = NULL;
    if (!is_metric && events.count == 1) {
        watch = watch_from_event(events.items);
        vec_free(&events);
    } else {
        watch = watch_from_unknown(text_of(json, "name"), NULL, NULL);
        watch->state = STATE_AVAILABLE;
        watch->inputs = events;
    }
    watch->is_recorded = true;
    watch->instance = mem_strdup(text_of(json, "instance"));
    read_state(json, &watch->state, &watch->reason);
    if ((is_metric && !read_metric(json, watch, err)) ||
        (!is_sound(watch) && !error_set(err, "an event or metric lacks its name or its inputs"))) {
        watch_free(watch);
        return NULL;
    }
    if (watch->state == STATE_AVAILABLE)
        watch->counters = mem_array(watch->inputs.count, sizeof(*watch->counters));
    for (size_t i = 0; watch->counters && i < watch->inputs.count; i++)
        watch->counters[i] = (uint32_t)number_of(json_array_get(inputs, i), "counter", 0);
    return watch;
}
