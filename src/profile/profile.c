#include "profile/profile.h"

#include "base/text.h"

static bool same_function(const struct function *a, const struct function *b)
{
    return a->kind == b->kind && text_equal(a->name, b->name) && text_equal(a->module, b->module);
}

void profile_append_function(struct profile *profile, const struct function *function)
{
    vec_push(&profile->functions,
             (struct function){.name = arena_strdup(&profile->texts, function->name),
                               .module = arena_strdup(&profile->texts, function->module),
                               .kind = function->kind,
                               .remark = arena_strdup(&profile->texts, function->remark)});
}

uint32_t profile_function(struct profile *profile, const struct function *function)
{
    static const struct function other = {"[other]", "", FUNCTION_GAP,
                                          "Functions past the number that a profile holds."};
    for (;; function = &other) {
        uint64_t key = text_hash(text_hash(function->kind + 1U, function->name), function->module);
        for (size_t at = 0; index_find(&profile->function_index, key, &at); key++) {
            if (same_function(&profile->functions.items[at], function))
                return (uint32_t)at;
        }
        if (profile->functions.count < PROFILE_FUNCTION_LIMIT || function->kind >= FUNCTION_CUT) {
            index_add(&profile->function_index, key, profile->functions.count);
            profile_append_function(profile, function);
            return (uint32_t)profile->functions.count - 1;
        }
    }
}

uint32_t profile_gap(struct profile *profile, const char *name, const char *remark)
{
    return profile_function(profile, &(struct function){name, "", FUNCTION_GAP, remark});
}

uint32_t profile_cut(struct profile *profile)
{
    static const struct function cut = {
        "[cut]", "", FUNCTION_CUT,
        "Stacks whose outer callers are not known: too deep, or without unwind tables."};
    return profile_function(profile, &cut);
}

static uint64_t stack_key(uint32_t caller, uint32_t function)
{
    return (uint64_t)caller << 32 | function;
}

uint32_t profile_stack(struct profile *profile, uint32_t caller, uint32_t function)
{
    size_t at = profile->stacks.count;
    if (!index_find(&profile->stack_index, stack_key(caller, function), &at)) {
        at = profile->stacks.count;
        index_add(&profile->stack_index, stack_key(caller, function), at);
        vec_push(&profile->stacks, (struct stack){.caller = caller, .function = function});
    }
    return (uint32_t)at;
}

uint32_t profile_whole_stack(struct profile *profile, const uint32_t functions[], size_t count)
{
    uint32_t stack = PROFILE_NONE;
    for (size_t i = count; i-- > 0;) {
        size_t at = 0;
        if (profile->stacks.count < PROFILE_STACK_LIMIT)
            stack = profile_stack(profile, stack, functions[i]);
        else if (index_find(&profile->stack_index, stack_key(stack, functions[i]), &at))
            stack = (uint32_t)at;
        else
            return profile_stack(
                profile, profile_stack(profile, PROFILE_NONE, profile_cut(profile)), functions[0]);
    }
    return stack;
}

void profile_add_spot(struct profile *profile, const struct spot *spot)
{
    const uint64_t key = (uint64_t)spot->object << 40 ^ spot->address;
    size_t at = 0;
    if (index_find(&profile->spot_index, key, &at)) {
        profile->spots.items[at].weight += spot->weight;
    } else if (profile->spots.count < PROFILE_SPOT_LIMIT) {
        index_add(&profile->spot_index, key, profile->spots.count);
        vec_push(&profile->spots, *spot);
    }
}

void amount_add(struct amount *sum, const struct amount *more)
{
    sum->samples += more->samples;
    sum->weight += more->weight;
    sum->squares += more->squares;
    sum->first_weight += more->first_weight;
}

struct amount profile_total(const struct profile *profile)
{
    struct amount total = {0};
    vec_each(stack, &profile->stacks)
        amount_add(&total, &stack->self);
    return total;
}

void profile_copy(struct profile *copy, const struct profile *profile)
{
    *copy = (struct profile){.scale = profile->scale,
                             .is_time = profile->is_time,
                             .off_cpu = profile->off_cpu,
                             .in_kernel = profile->in_kernel,
                             .duration_ns = profile->duration_ns,
                             .lost_samples = profile->lost_samples};
    copy->event = arena_strdup(&copy->texts, profile->event);
    copy->unit = arena_strdup(&copy->texts, profile->unit);
    vec_each(function, &profile->functions)
        profile_append_function(copy, function);
    vec_each(stack, &profile->stacks)
        vec_push(&copy->stacks, *stack);
    vec_each(spot, &profile->spots) {
        struct spot *added = vec_add(&copy->spots);
        *added = *spot;
        added->file = arena_strdup(&copy->texts, spot->file);
        added->text = arena_strdup(&copy->texts, spot->text);
    }
    vec_each(note, &profile->notes)
        strlist_add(&copy->notes, *note);
}

void profile_free(struct profile *profile)
{
    vec_free(&profile->functions);
    vec_free(&profile->stacks);
    vec_free(&profile->spots);
    strlist_free(&profile->notes);
    arena_free(&profile->texts);
    index_free(&profile->function_index);
    index_free(&profile->stack_index);
    index_free(&profile->spot_index);
    *profile = (struct profile){0};
}
