#include "profile/profile_json.h"

#include "base/text.h"

enum {
    DEEPEST_STACK = 2048
};

static const char *const kind_names[FUNCTION_KIND_COUNT] = {
    [FUNCTION_USER] = "user",       [FUNCTION_LIBC] = "libc", [FUNCTION_KERNEL] = "kernel",
    [FUNCTION_PROCESS] = "process", [FUNCTION_CUT] = "cut",   [FUNCTION_GAP] = "gap",
};

static json_t *stack_to_json(const struct stack *stack)
{
    const json_int_t caller = stack->caller == PROFILE_NONE ? -1 : (json_int_t)stack->caller;
    if (!stack->self.samples && !stack->self.weight)
        return json_pack("[I,I]", caller, (json_int_t)stack->function);
    return json_pack("[I,I,I,I,f,I]", caller, (json_int_t)stack->function,
                     (json_int_t)stack->self.samples, (json_int_t)stack->self.weight,
                     stack->self.squares, (json_int_t)stack->self.first_weight);
}

static json_t *spots_to_json(const struct profile *profile)
{
    json_t *spots = json_array();
    bool *has_lines = mem_array(profile->functions.count, sizeof(*has_lines));
    vec_each(spot, &profile->spots)
        has_lines[spot->function] |= spot->file != NULL;
    vec_each(spot, &profile->spots) {
        if (has_lines[spot->function])
            json_array_append_new(spots, json_pack("[I,I,o,I,o]", (json_int_t)spot->function,
                                                   (json_int_t)spot->weight, json_text(spot->file),
                                                   (json_int_t)spot->line, json_text(spot->text)));
    }
    free(has_lines);
    return spots;
}

json_t *profile_to_json(const struct profile *profile)
{
    json_t *functions = json_array(), *stacks = json_array();
    vec_each(function, &profile->functions)
        json_array_append_new(
            functions, json_pack("[s,o,o,o]", kind_names[function->kind], json_text(function->name),
                                 json_text(function->module), json_text(function->remark)));
    vec_each(stack, &profile->stacks)
        json_array_append_new(stacks, stack_to_json(stack));
    return json_pack("{s:o, s:o, s:f, s:b, s:b, s:I, s:I, s:o, s:o, s:o, s:o}", "event",
                     json_text(profile->event), "unit", json_text(profile->unit), "scale",
                     profile->scale, "time", profile->is_time, "in_kernel", profile->in_kernel,
                     "duration_ns", (json_int_t)profile->duration_ns, "lost",
                     (json_int_t)profile->lost_samples, "notes", json_texts(&profile->notes),
                     "functions", functions, "stacks", stacks, "lines", spots_to_json(profile));
}

static const char *text_at(const json_t *item, size_t index)
{
    return json_string_value(json_array_get(item, index));
}

/* A negative number becomes one that is past every limit. */
static uint64_t number_at(const json_t *item, size_t index)
{
    return (uint64_t)json_integer_value(json_array_get(item, index));
}

static bool read_function(struct profile *profile, const json_t *item)
{
    const size_t kind = text_index(text_at(item, 0), kind_names, FUNCTION_KIND_COUNT);
    const struct function function = {text_at(item, 1), text_at(item, 2), (enum function_kind)kind,
                                      text_at(item, 3)};
    if (!function.name || !function.module || function.kind == FUNCTION_KIND_COUNT ||
        profile->functions.count >= 2 * (size_t)PROFILE_FUNCTION_LIMIT)
        return false;
    profile_append_function(profile, &function);
    return true;
}

static bool read_stacks(struct profile *profile, const json_t *list)
{
    uint16_t *depths = mem_array(json_array_size(list), sizeof(*depths));
    uint64_t room = INT64_MAX;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const uint64_t caller = number_at(item, 0), function = number_at(item, 1);
        const struct amount self = {number_at(item, 2), number_at(item, 3),
                                    json_number_value(json_array_get(item, 4)), number_at(item, 5)};
        if ((caller != UINT64_MAX && (caller >= i || depths[caller] == DEEPEST_STACK)) ||
            function >= profile->functions.count || self.weight > room ||
            self.samples > UINT32_MAX || self.squares < 0 || self.first_weight > self.weight)
            break;
        room -= self.weight;
        depths[i] = caller == UINT64_MAX ? 0 : depths[caller] + 1;
        vec_push(&profile->stacks, (struct stack){(uint32_t)caller, (uint32_t)function, self});
    }
    free(depths);
    return profile->stacks.count == json_array_size(list);
}

static bool read_spot(struct profile *profile, const json_t *item)
{
    vec_push(&profile->spots,
             (struct spot){.function = (uint32_t)number_at(item, 0),
                           .weight = number_at(item, 1),
                           .file = arena_strdup(&profile->texts, text_at(item, 2)),
                           .line = (uint32_t)number_at(item, 3),
                           .text = arena_strdup(&profile->texts, text_at(item, 4))});
    return number_at(item, 0) < profile->functions.count &&
           profile->spots.count <= PROFILE_SPOT_LIMIT;
}

static bool read_note(struct profile *profile, const json_t *item)
{
    if (json_is_string(item))
        strlist_add(&profile->notes, json_string_value(item));
    return json_is_string(item);
}

static bool read_each(struct profile *profile, const json_t *list,
                      bool (*read_item)(struct profile *, const json_t *))
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!read_item(profile, json_array_get(list, i)))
            return false;
    }
    return true;
}

bool profile_from_json(struct profile *profile, const json_t *json, struct error *err)
{
    profile->event = arena_strdup(&profile->texts, json_member_text(json, "event"));
    profile->unit = arena_strdup(&profile->texts, json_member_text(json, "unit"));
    profile->scale = json_number_value(json_object_get(json, "scale"));
    profile->is_time = json_is_true(json_object_get(json, "time"));
    profile->in_kernel = json_is_true(json_object_get(json, "in_kernel"));
    json_to_number(json_object_get(json, "duration_ns"), &profile->duration_ns);
    json_to_number(json_object_get(json, "lost"), &profile->lost_samples);
    const char *wrong = !profile->event ? "event"
                        : !read_each(profile, json_object_get(json, "functions"), read_function)
                            ? "functions"
                        : !read_stacks(profile, json_object_get(json, "stacks"))         ? "stacks"
                        : !read_each(profile, json_object_get(json, "lines"), read_spot) ? "lines"
                        : !read_each(profile, json_object_get(json, "notes"), read_note) ? "notes"
                                                                                         : NULL;
    return !wrong || error_set(err, "the profile is damaged in its '%s'", wrong);
}
