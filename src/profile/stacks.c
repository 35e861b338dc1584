#include "profile/stacks.h"

#include <inttypes.h>

#include "base/files/file.h"
#include "base/text.h"
#include "profile/symbols/demangle.h"

#define KERNEL_MODULE "[kernel]"

void stacks_init(struct stacks *stacks, struct profile *profile)
{
    memset(stacks, 0, sizeof(*stacks));
    stacks->profile = profile;
    objects_init(&stacks->maps.objects);
}

void stacks_free(struct stacks *stacks)
{
    unwinder_free(&stacks->unwinder);
    maps_free(&stacks->maps);
    symbol_table_free(&stacks->kernel);
    if (stacks->kallsyms)
        fclose(stacks->kallsyms);
    vec_free(&stacks->chain);
    vec_free(&stacks->functions);
}

/* A symbol remembers its function, plus 1, so that a name is demangled and looked up once. */
static uint32_t function_of_symbol(struct stacks *stacks, const struct symbol_table *table,
                                   struct symbol *symbol, const char *module,
                                   enum function_kind kind)
{
    if (!symbol->function) {
        char room[DEMANGLED_SIZE];
        const struct function function = {demangle(room, symbol_name(table, symbol)), module, kind,
                                          NULL};
        symbol->function = profile_function(stacks->profile, &function) + 1;
    }
    return symbol->function - 1;
}

static uint32_t kernel_function(struct stacks *stacks, uint64_t address)
{
    if (!stacks->has_opened_kallsyms && (stacks->kallsyms = fopen("/proc/kallsyms", "re")))
        setbuf(stacks->kallsyms, stacks->kallsyms_buffer);
    stacks->has_opened_kallsyms = true;
    if (stacks->kallsyms)
        symbol_table_read_kallsyms(&stacks->kernel, stacks->kallsyms, address);
    struct symbol *symbol = symbol_table_find(&stacks->kernel, address);
    /* The last symbol only marks the end. Past it lies code that the list does not have. */
    if (symbol && symbol != &stacks->kernel.items[stacks->kernel.count - 1])
        return function_of_symbol(stacks, &stacks->kernel, symbol, KERNEL_MODULE, FUNCTION_KERNEL);
    static const struct function hidden = {
        KERNEL_MODULE, KERNEL_MODULE, FUNCTION_KERNEL,
        "/proc/kallsyms does not name this code. For a user it hides all addresses: use sudo, "
        "with kernel.kptr_restrict below 2."};
    return profile_function(stacks->profile, &hidden);
}

static enum function_kind kind_of_module(const char *name)
{
    static const char *const libraries[] = {"libc.so", "libc-2.",   "libpthread", "ld-linux",
                                            "ld-musl", "libstdc++", "libc++",     VDSO_NAME};
    return text_starts_with_any(name, libraries, COUNT_OF(libraries)) ? FUNCTION_LIBC
                                                                      : FUNCTION_USER;
}

static uint32_t object_function(struct stacks *stacks, const struct code_address *code)
{
    const struct object *object = code->object;
    struct symbol *symbol =
        code->in_tables ? symbol_table_find(&object->symbols, code->address) : NULL;
    if (symbol && symbol->function)
        return symbol->function - 1;
    const char *module = file_base_name(object->path);
    if (symbol && symbol_name(&object->symbols, symbol)[0])
        return function_of_symbol(stacks, &object->symbols, symbol, module, kind_of_module(module));

    const uint64_t base = code->in_tables ? object->segments.items[0].p_vaddr : 0;
    char *name =
        mem_printf("%s+0x%" PRIx64, module, (symbol ? symbol->start : code->address) - base);
    const uint32_t function = profile_function(
        stacks->profile, &(struct function){name, module, kind_of_module(module), object->remark});
    free(name);
    if (symbol)
        symbol->function = function + 1;
    return function;
}

static uint32_t user_function(struct stacks *stacks, struct address_space *space,
                              const struct code_address *code)
{
    if (code->object)
        return object_function(stacks, code);
    if (!code->is_mapped)
        return profile_gap(stacks->profile, "[unknown]",
                           "Code whose mapping is not known: its process ended before it could be "
                           "looked at, or lies outside this pid namespace.");
    const char *name = maps_jit_name(space, code->address);
    char module[sizeof("[jit -2147483648]")];
    snprintf(module, sizeof(module), "[jit %d]", (int)space->pid);
    return profile_function(stacks->profile,
                            &(struct function){name ? name : module, module, FUNCTION_USER,
                                               name ? NULL : space->jit_remark});
}

static uint32_t process_function(struct stacks *stacks, const struct address_space *space)
{
    const char *name = space->comm[0] ? space->comm : "(unknown)";
    return profile_function(stacks->profile, &(struct function){name, "", FUNCTION_PROCESS, NULL});
}

/* The part of the kernel's chain that follows `mark`. A precise sample's own address
 * is better than the first, and the others are return addresses, which lie past their calls. */
static size_t chain_part(const struct sample *sample, uint64_t mark, const uint64_t **addresses)
{
    size_t first = 0;
    while (first < sample->chain_length && sample->chain[first++] != mark)
        ;
    size_t end = first;
    while (end < sample->chain_length && sample->chain[end] < PERF_CONTEXT_MAX)
        end++;
    *addresses = sample->chain + first;
    return end - first;
}

static void add_kernel_frames(struct stacks *stacks, const struct sample *sample)
{
    const uint64_t *addresses = NULL;
    const size_t count = chain_part(sample, PERF_CONTEXT_KERNEL, &addresses);
    vec_push(&stacks->functions, kernel_function(stacks, sample->ip));
    for (size_t i = 1; i < count; i++)
        vec_push(&stacks->functions, kernel_function(stacks, addresses[i] - 1));
}

/* Returns whether the chain is whole, as far as can be told. */
static bool find_user_frames(struct stacks *stacks, struct address_space *space,
                             const struct sample *sample)
{
    struct call_chain *chain = &stacks->chain;
    bool whole = !sample->has_user_side;
    if (sample->user.registers) {
        whole = unwind(&stacks->unwinder, &stacks->maps, space, &sample->user, chain);
    } else {
        const uint64_t *addresses = NULL;
        const size_t count = chain_part(sample, PERF_CONTEXT_USER, &addresses);
        for (size_t i = 0; i < count && whole; i++) {
            const struct code_address code =
                maps_locate(&stacks->maps, space, addresses[i] - (i > 0));
            whole = code.is_mapped;
            if (whole)
                vec_push(chain, code);
        }
    }
    if (!sample->in_kernel) {
        if (!chain->count)
            (void)vec_add(chain);
        chain->items[0] = maps_locate(&stacks->maps, space, sample->ip);
    }
    return whole;
}

uint32_t stacks_under_process(struct stacks *stacks, pid_t pid, pid_t tid, uint32_t function)
{
    const uint32_t frames[] = {function,
                               process_function(stacks, maps_space(&stacks->maps, pid, tid))};
    return profile_whole_stack(stacks->profile, frames, COUNT_OF(frames));
}

struct placed_sample stacks_place(struct stacks *stacks, const struct sample *sample)
{
    struct profile *profile = stacks->profile;
    struct placed_sample placed = {0};
    if (sample->in_guest) {
        placed.stack = stacks_under_process(
            stacks, sample->pid, sample->tid,
            profile_gap(profile, "[guest]", "A virtual machine ran. Profile it from inside."));
        return placed;
    }
    if (stacks->hides_idle && sample->pid == 0) {
        placed.stack = profile_stack(profile, PROFILE_NONE, profile_gap(profile, "[idle]", NULL));
        return placed;
    }
    struct address_space *space = maps_space(&stacks->maps, sample->pid, sample->tid);
    stacks->functions.count = stacks->chain.count = 0;
    if (sample->in_kernel)
        add_kernel_frames(stacks, sample);
    const bool whole = find_user_frames(stacks, space, sample);
    bool has_spot = sample->in_kernel && !profile->in_kernel;
    vec_each(code, &stacks->chain) {
        const uint32_t function = user_function(stacks, space, code);
        vec_push(&stacks->functions, function);
        if (has_spot ||
            (profile->in_kernel && function_is_system(profile->functions.items[function].kind)))
            continue;
        has_spot = true;
        if (code->in_tables)
            placed.spot = (struct spot){
                .function = function, .object = code->object->id, .address = code->address};
    }
    if (!whole)
        vec_push(&stacks->functions, profile_cut(profile));
    vec_push(&stacks->functions, process_function(stacks, space));
    placed.stack = profile_whole_stack(profile, stacks->functions.items, stacks->functions.count);
    return placed;
}

void stacks_charge(struct stacks *stacks, const struct placed_sample *placed,
                   const struct amount *amount)
{
    amount_add(&stacks->profile->stacks.items[placed->stack].self, amount);
    struct spot spot = placed->spot;
    spot.weight = amount->weight;
    if (spot.object)
        profile_add_spot(stacks->profile, &spot);
}
