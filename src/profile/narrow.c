#include "profile/narrow.h"

#include "base/text.h"

void profile_narrow(struct profile *profile, const char *process_name)
{
    uint32_t *moved_to = mem_array(profile->stacks.count, sizeof(*moved_to));
    bool *is_shared = mem_array(profile->functions.count, sizeof(*is_shared));
    bool has_gap = false;
    uint32_t kept = 0;
    for (size_t i = 0; i < profile->stacks.count; i++) {
        struct stack stack = profile->stacks.items[i];
        const struct function *function = &profile->functions.items[stack.function];
        const bool is_root = stack.caller == PROFILE_NONE;
        const bool stays =
            is_root ? function->kind == FUNCTION_PROCESS && text_equal(function->name, process_name)
                    : moved_to[stack.caller] != PROFILE_NONE;
        moved_to[i] = stays ? kept : PROFILE_NONE;
        is_shared[stack.function] |= !stays;
        has_gap |= is_root && function->kind != FUNCTION_PROCESS && stack.self.weight;
        stack.caller = is_root ? PROFILE_NONE : moved_to[stack.caller];
        if (stays)
            profile->stacks.items[kept++] = stack;
    }
    profile->stacks.count = kept;
    vec_keep(spot, &profile->spots, !is_shared[spot->function]);
    if (has_gap && profile->stacks.count)
        strlist_add(&profile->notes, "Shares are of this process's samples. The whole profile also "
                                     "has what no sample caught.");
    free(moved_to);
    free(is_shared);
}
