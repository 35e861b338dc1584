#include "profile/summary.h"

#include <math.h>

#include "base/text.h"

/* A gap or a module without names is worth a note from this share on. */
static const double notable_share = 0.02;

static int larger_first(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static int compare_portions(const void *left, const void *right)
{
    const struct portion *a = left, *b = right;
    return a->weight != b->weight ? larger_first(a->weight, b->weight)
                                  : larger_first(b->item, a->item);
}

static int compare_rows(const void *left, const void *right)
{
    const struct function_sum *a = left, *b = right;
    if (a->self.weight != b->self.weight)
        return larger_first(a->self.weight, b->self.weight);
    return a->total != b->total ? larger_first(a->total, b->total)
                                : larger_first(b->function, a->function);
}

static enum function_kind kind_of(const struct profile *profile, uint32_t stack)
{
    return profile->functions.items[profile->stacks.items[stack].function].kind;
}

static void link_branches(struct summary *summary)
{
    const struct profile *profile = summary->profile;
    struct branch *branches = summary->branches;
    struct portions order = {0};
    for (uint32_t i = (uint32_t)profile->stacks.count; i-- > 0;) {
        const struct stack *stack = &profile->stacks.items[i];
        branches[i].total += stack->self.weight;
        branches[i].first_callee = branches[i].next = PROFILE_NONE;
        if (stack->caller != PROFILE_NONE)
            branches[stack->caller].total += branches[i].total;
        if (branches[i].total)
            vec_push(&order, (struct portion){i, branches[i].total});
    }
    vec_sort(&order, compare_portions);
    for (size_t i = order.count; i-- > 0;) {
        const uint32_t stack = order.items[i].item, caller = profile->stacks.items[stack].caller;
        uint32_t *first =
            caller == PROFILE_NONE ? &summary->first_root : &branches[caller].first_callee;
        branches[stack].next = *first;
        *first = stack;
    }
    vec_free(&order);
}

static uint32_t stack_charged(const struct profile *profile, uint32_t stack)
{
    if (!profile->in_kernel)
        return stack;
    uint32_t at = stack, fallback = stack;
    for (; at != PROFILE_NONE && function_is_system(kind_of(profile, at));
         at = profile->stacks.items[at].caller) {
        if (kind_of(profile, at) == FUNCTION_LIBC && kind_of(profile, fallback) == FUNCTION_KERNEL)
            fallback = at;
    }
    return at != PROFILE_NONE && kind_of(profile, at) == FUNCTION_USER ? at : fallback;
}

/* Whether the stack's innermost function is also among its callers. */
static bool recurses(const struct profile *profile, uint32_t stack)
{
    const struct stack *stacks = profile->stacks.items;
    for (uint32_t at = stacks[stack].caller; at != PROFILE_NONE; at = stacks[at].caller) {
        if (stacks[at].function == stacks[stack].function)
            return true;
    }
    return false;
}

void summary_build(struct summary *summary, const struct profile *profile)
{
    *summary = (struct summary){
        .profile = profile,
        .total = profile_total(profile),
        .branches = mem_array(profile->stacks.count, sizeof(struct branch)),
        .first_root = PROFILE_NONE,
    };
    link_branches(summary);

    struct function_sum *sums = mem_array(profile->functions.count, sizeof(*sums));
    const struct stack *stacks = profile->stacks.items;
    for (uint32_t i = 0; i < profile->stacks.count; i++) {
        amount_add(&sums[stacks[stack_charged(profile, i)].function].self, &stacks[i].self);
        if (!recurses(profile, i))
            sums[stacks[i].function].total += summary->branches[i].total;
    }
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        const enum function_kind kind = profile->functions.items[i].kind;
        sums[i].function = i;
        if (kind == FUNCTION_CUT)
            summary->cut_weight += sums[i].total;
        else if (kind != FUNCTION_PROCESS && sums[i].total)
            vec_push(&summary->rows, sums[i]);
    }
    vec_sort(&summary->rows, compare_rows);
    free(sums);
}

void summary_free(struct summary *summary)
{
    vec_free(&summary->rows);
    free(summary->branches);
    *summary = (struct summary){.first_root = PROFILE_NONE};
}

double summary_share(const struct summary *summary, uint64_t weight)
{
    return summary->total.weight ? (double)weight / (double)summary->total.weight : 0;
}

static double in_step_share(const struct summary *summary)
{
    const bool has_every_event = summary->total.samples == summary->total.weight;
    return has_every_event ? 0 : summary_share(summary, summary->total.first_weight);
}

/* The larger of two estimates. The variance of a weighted share sees a function whose few samples
 * are heavy, but is 0 at a share of 1. Agresti and Coull's interval holds at the ends and for few
 * samples, and is given the number of equal samples that would tell as much as ours. */
bool summary_error(const struct summary *summary, const struct amount *self, double *error)
{
    const double z = 1.96, weight = (double)summary->total.weight, squares = summary->total.squares;
    *error = 0;
    if (self->weight && !self->samples && self->squares == 0)
        return false;
    if (squares == 0 || summary->total.samples == summary->total.weight)
        return true;
    const double share = summary_share(summary, self->weight);
    const double variance =
        (self->squares * pow(1 - share, 2) + (squares - self->squares) * pow(share, 2)) /
        pow(weight, 2);
    const double samples = fmin(pow(weight, 2) / squares, weight);
    const double padded = samples + z * z, centre = (share * samples + z * z / 2) / padded;
    *error =
        fmin(1, z * sqrt(fmax(variance, centre * (1 - centre) / padded)) + in_step_share(summary));
    return true;
}

static void add_portion(struct portions *portions, struct index *index, struct portion portion)
{
    size_t at = 0;
    if (index_find(index, portion.item, &at)) {
        portions->items[at].weight += portion.weight;
    } else if (portion.weight) {
        index_add(index, portion.item, portions->count);
        vec_push(portions, portion);
    }
}

/* Adds to the portion whose function has the same remark. */
static void add_remark(const struct profile *profile, struct portions *remarks,
                       const struct function_sum *row)
{
    const struct function *functions = profile->functions.items;
    vec_each(remark, remarks) {
        if (text_equal(functions[remark->item].remark, functions[row->function].remark)) {
            remark->weight += row->self.weight;
            return;
        }
    }
    vec_push(remarks, (struct portion){row->function, row->self.weight});
}

void summary_notes(const struct summary *summary, struct strlist *notes)
{
    const struct profile *profile = summary->profile;
    vec_each(note, &profile->notes)
        strlist_add(notes, *note);
    struct portions remarks = {0};
    vec_each(row, &summary->rows) {
        if (row->self.weight && profile->functions.items[row->function].remark)
            add_remark(profile, &remarks, row);
    }
    vec_sort(&remarks, compare_portions);
    vec_each(remark, &remarks) {
        const struct function *function = &profile->functions.items[remark->item];
        if (summary_share(summary, remark->weight) >= notable_share)
            strlist_addf(notes, "%s: %s",
                         function->kind == FUNCTION_GAP ? function->name : function->module,
                         function->remark);
    }
    vec_free(&remarks);
    if (in_step_share(summary) >= notable_share)
        strlist_addf(notes,
                     "%.0f points of each error come from short threads, which are all sampled at "
                     "the same places. Give a shorter --period, or use -a.",
                     100 * in_step_share(summary));
    const double cut = summary_share(summary, summary->cut_weight);
    if (cut >= notable_share)
        strlist_addf(notes, "%.0f%% of the stacks are cut, so outer functions' totals are too low.",
                     100 * cut);
}

void summary_callers(const struct summary *summary, uint32_t function, struct portions *callers)
{
    const struct profile *profile = summary->profile;
    const struct stack *stacks = profile->stacks.items;
    AUTO_FREE(index) index = {0};
    callers->count = 0;
    for (uint32_t i = 0; i < profile->stacks.count; i++) {
        if (stacks[i].function != function || stacks[i].caller == PROFILE_NONE ||
            recurses(profile, i))
            continue;
        const uint32_t caller = stacks[stacks[i].caller].function;
        add_portion(callers, &index, (struct portion){caller, summary->branches[i].total});
    }
    vec_sort(callers, compare_portions);
}

/* Each stack counts once, for what the innermost call of the function was calling. */
void summary_callees(const struct summary *summary, uint32_t function, struct portions *callees)
{
    const struct profile *profile = summary->profile;
    uint32_t *callee_of = mem_array(profile->stacks.count, sizeof(*callee_of));
    AUTO_FREE(index) index = {0};
    callees->count = 0;
    for (uint32_t i = 0; i < profile->stacks.count; i++) {
        const struct stack *stack = &profile->stacks.items[i];
        if (stack->function == function || stack->caller == PROFILE_NONE)
            callee_of[i] = PROFILE_NONE;
        else if (profile->stacks.items[stack->caller].function == function)
            callee_of[i] = stack->function;
        else
            callee_of[i] = callee_of[stack->caller];
        if (callee_of[i] != PROFILE_NONE)
            add_portion(callees, &index, (struct portion){callee_of[i], stack->self.weight});
    }
    free(callee_of);
    vec_sort(callees, compare_portions);
}

void summary_lines(const struct summary *summary, uint32_t function, struct portions *lines)
{
    const struct spot *spots = summary->profile->spots.items;
    lines->count = 0;
    for (uint32_t i = 0; i < summary->profile->spots.count; i++) {
        if (spots[i].function != function || !spots[i].file)
            continue;
        size_t at = 0;
        while (at < lines->count && (spots[lines->items[at].item].line != spots[i].line ||
                                     !text_equal(spots[lines->items[at].item].file, spots[i].file)))
            at++;
        if (at == lines->count)
            vec_push(lines, (struct portion){i, 0});
        lines->items[at].weight += spots[i].weight;
    }
    vec_sort(lines, compare_portions);
}
