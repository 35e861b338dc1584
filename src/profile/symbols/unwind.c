#include "profile/symbols/unwind.h"

#include <dwarf.h>

/* Registers go by DWARF's numbers, with the program counter last. */
#if defined(__aarch64__)
enum {
    FRAME_POINTER = 29,
    STACK_POINTER = 31,
    PROGRAM_COUNTER = 32,
};

/* Pointer authentication signs a return address in its upper bits. */
static const uint64_t address_bits = (UINT64_C(1) << 48) - 1;

static size_t sampled_position(size_t number)
{
    return number;
}
#else
enum {
    FRAME_POINTER = 6,
    STACK_POINTER = 7,
    PROGRAM_COUNTER = 16,
};

static const uint64_t address_bits = UINT64_MAX;

/* The kernel's order is ax bx cx dx si di bp sp ip r8-r15. */
static size_t sampled_position(size_t number)
{
    static const uint8_t positions[] = {0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 8};
    return positions[number];
}
#endif

enum {
    REGISTER_COUNT = PROGRAM_COUNTER + 1,
    DEPTH_LIMIT = 256,
    OPERAND_LIMIT = 8,
};

struct walk {
    const struct user_state *state;
    uint64_t stack_start;
    uint64_t registers[REGISTER_COUNT];
    uint64_t cfa;        /* the canonical frame address: the stack pointer before the call */
    bool is_interrupted; /* the program counter is the next instruction, not a return address */
};

enum step {
    STEP_ON,
    STEP_END,
    STEP_LOST,
};

static bool read_word(const struct walk *walk, uint64_t address, uint64_t *word)
{
    const uint64_t offset = address - walk->stack_start;
    if (offset > walk->state->stack_size || walk->state->stack_size - offset < sizeof(*word))
        return false;
    memcpy(word, walk->state->stack + offset, sizeof(*word));
    return true;
}

static bool read_register(const struct walk *walk, uint64_t number, uint64_t added, uint64_t *value)
{
    *value = number < REGISTER_COUNT ? walk->registers[number] + added : 0;
    return number < REGISTER_COUNT;
}

/* For the operations that take no operand. */
static bool produce(const struct walk *walk, const Dwarf_Op *op, uint64_t *value)
{
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return read_register(walk, (uint64_t)(op->atom - DW_OP_breg0), op->number, value);
    if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
        return read_register(walk, op->number, op->atom == DW_OP_bregx ? op->number2 : 0, value);
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        *value = (uint64_t)(op->atom - DW_OP_lit0);
    else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        *value = op->number;
    else if (op->atom == DW_OP_call_frame_cfa)
        *value = walk->cfa;
    else
        return false;
    return true;
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
    if (atom == DW_OP_plus)
        *left += right;
    else if (atom == DW_OP_minus)
        *left -= right;
    else if (atom == DW_OP_and)
        *left &= right;
    else if (atom == DW_OP_shl)
        *left <<= right & 63;
    else if (atom == DW_OP_ge)
        *left = (int64_t)*left >= (int64_t)right;
    else
        return false;
    return true;
}

/* The operations that compilers, PLTs and signal frames use. */
static bool evaluate(const struct walk *walk, const Dwarf_Op ops[], size_t count, uint64_t *result)
{
    uint64_t operands[OPERAND_LIMIT] = {0};
    size_t top = 0; /* operands[0] is not used */
    for (const Dwarf_Op *op = ops; op < ops + count; op++) {
        if (top + 1 < OPERAND_LIMIT && produce(walk, op, &operands[top + 1]))
            top++;
        else if (op->atom == DW_OP_plus_uconst)
            operands[top] += op->number;
        else if (top > 1 && combine(op->atom, &operands[top - 1], operands[top]))
            top--;
        else if (op->atom != DW_OP_stack_value &&
                 (op->atom != DW_OP_deref || !read_word(walk, operands[top], &operands[top])))
            return false;
    }
    *result = operands[top];
    return top > 0;
}

/* The caller's value of a register. STEP_END says that it has none. */
static enum step restore(const struct walk *walk, Dwarf_Frame *rules, int number, uint64_t *value)
{
    Dwarf_Op room[3], *ops = NULL;
    size_t count = 0;
    if (libdw.dwarf_frame_register(rules, number, room, &ops, &count) != 0)
        return STEP_LOST;
    if (!count)
        return ops ? STEP_END : STEP_ON;
    uint64_t result = 0;
    if (!evaluate(walk, ops, count, &result))
        return STEP_LOST;
    if (ops[count - 1].atom != DW_OP_stack_value && ops[count - 1].atom != DW_OP_regx)
        return read_word(walk, result, value) ? STEP_ON : STEP_LOST;
    *value = result;
    return STEP_ON;
}

/* A register that cannot be restored keeps its value. That is right in an epilogue, where the rules
 * still point to a slot that has been popped, and so lies outside the copy. */
static enum step step_by_rules(struct walk *walk, Dwarf_Frame *rules, uint64_t unchanged)
{
    bool is_signal_frame = false;
    const int link = libdw.dwarf_frame_info(rules, NULL, NULL, &is_signal_frame);
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    if (link < 0 || link >= REGISTER_COUNT || libdw.dwarf_frame_cfa(rules, &ops, &count) != 0 ||
        !evaluate(walk, ops, count, &walk->cfa))
        return STEP_LOST;
    uint64_t caller[REGISTER_COUNT];
    memcpy(caller, walk->registers, sizeof(caller));
    for (int number = 0; number < REGISTER_COUNT; number++) {
        if (unchanged >> number & 1 && number != link)
            continue;
        const enum step step = restore(walk, rules, number, &caller[number]);
        if (number == link && step != STEP_ON)
            return step;
    }
    caller[STACK_POINTER] = walk->cfa;
    caller[PROGRAM_COUNTER] = caller[link] & address_bits;
    if (walk->cfa == walk->registers[STACK_POINTER] &&
        caller[PROGRAM_COUNTER] == walk->registers[PROGRAM_COUNTER])
        return STEP_LOST;
    memcpy(walk->registers, caller, sizeof(caller));
    walk->is_interrupted = is_signal_frame;
    return STEP_ON;
}

/* For code without tables: that of JITs and of Go keeps frame pointers. */
static enum step step_by_frame_pointer(struct walk *walk)
{
    uint64_t *registers = walk->registers;
    const uint64_t frame = registers[FRAME_POINTER];
    if (!frame)
        return STEP_END;
    if (frame < registers[STACK_POINTER] || !read_word(walk, frame, &registers[FRAME_POINTER]) ||
        !read_word(walk, frame + sizeof(uint64_t), &registers[PROGRAM_COUNTER]))
        return STEP_LOST;
    registers[PROGRAM_COUNTER] &= address_bits;
    registers[STACK_POINTER] = frame + 2 * sizeof(uint64_t);
    walk->is_interrupted = false;
    return STEP_ON;
}

/* Frame pointers pass over the caller of a function that has made no frame. Go's rules tell when
 * that is so. They are used for no more, as they restore no frame pointer and follow no change of
 * stacks. */
static bool step_if_frameless(struct walk *walk, const struct code_address *code)
{
    Dwarf_CFI *cfi =
        walk->is_interrupted && code->in_tables ? object_debug_frame(code->object) : NULL;
    Dwarf_Frame *rules = NULL;
    if (!cfi || libdw.dwarf_cfi_addrframe(cfi, code->address, &rules) != 0)
        return false;
    struct walk caller = *walk;
    const bool is_frameless = step_by_rules(&caller, rules, 0) == STEP_ON &&
                              caller.cfa - walk->registers[STACK_POINTER] <= sizeof(uint64_t);
    free(rules);
    if (is_frameless)
        *walk = caller;
    return is_frameless;
}

/* A frame saves few of the registers, and asking libdw about each is most of the work of a step. */
static uint64_t find_unchanged(Dwarf_Frame *rules)
{
    uint64_t unchanged = 0;
    for (int number = 0; number < REGISTER_COUNT; number++) {
        Dwarf_Op room[3], *ops = NULL;
        size_t count = 0;
        if (libdw.dwarf_frame_register(rules, number, room, &ops, &count) == 0 && !count)
            unchanged |= UINT64_C(1) << number;
    }
    return unchanged;
}

static struct frame_rules rules_at(struct unwinder *unwinder, const struct code_address *code)
{
    if (!code->in_tables || !code->object->cfi)
        return (struct frame_rules){0};
    const uint64_t hash = (code->address + code->object->id) * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    __auto_type entry = &unwinder->cache[hash % UNWIND_CACHE_SIZE];
    if (entry->object != code->object->id || entry->address != code->address) {
        free(entry->rules.frame);
        entry->object = code->object->id;
        entry->address = code->address;
        Dwarf_Frame *frame = NULL;
        entry->rules = libdw.dwarf_cfi_addrframe(code->object->cfi, code->address, &frame) == 0
                           ? (struct frame_rules){frame, find_unchanged(frame)}
                           : (struct frame_rules){0};
    }
    return entry->rules;
}

bool unwind(struct unwinder *unwinder, struct maps *maps, struct address_space *space,
            const struct user_state *state, struct call_chain *chain)
{
    struct walk walk = {.state = state, .is_interrupted = true};
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        walk.registers[i] = state->registers[sampled_position(i)];
    walk.stack_start = walk.registers[STACK_POINTER];
    for (size_t depth = 0; depth < DEPTH_LIMIT; depth++) {
        const struct code_address code =
            maps_locate(maps, space, walk.registers[PROGRAM_COUNTER] - !walk.is_interrupted);
        if (!code.is_mapped)
            return false;
        vec_push(chain, code);
        const struct frame_rules rules = rules_at(unwinder, &code);
        const enum step step = rules.frame ? step_by_rules(&walk, rules.frame, rules.unchanged)
                               : step_if_frameless(&walk, &code) ? STEP_ON
                                                                 : step_by_frame_pointer(&walk);
        /* A signal handler returns to the first instruction of its caller, which made no call. */
        if (step == STEP_ON && walk.is_interrupted && depth > 0)
            chain->items[chain->count - 1].address++;
        /* In a frame without rules, a register that happens to be 0 proves no start of a thread. */
        if (step != STEP_ON)
            return step == STEP_END && (rules.frame || depth > 0);
        if (!walk.registers[PROGRAM_COUNTER])
            return rules.frame != NULL;
    }
    return false;
}

void unwinder_free(struct unwinder *unwinder)
{
    for (size_t i = 0; i < UNWIND_CACHE_SIZE; i++)
        free(unwinder->cache[i].rules.frame);
}
