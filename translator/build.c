/* Appends instructions, numbers values, and keeps track of what is reachable. A numbered value may
 * be used again for as long as its arm is open, since it then dominates whatever comes next. */
#include "translator/build.h"

#include <string.h>

/* Past these, a kernel is left to the interpreter. */
enum { MOST_INSTRUCTIONS = 1 << 20, MOST_OPERANDS = 1 << 23 };

bool ir_begin(ir_function *f, ir_context *context) {
    *f = (ir_function){.context = context};
    return !ir_failed(context) &&
           VECTOR_PUSH(&context->memory, &f->code, (ir_instruction){.op = IR_NONE});
}

ir_value *ir_new_values(const ir_function *f, size_t count) {
    return ARENA_NEW(&f->context->memory, ir_value, count);
}

static ir_value append(ir_function *f, ir_instruction instruction, const ir_value *operands) {
    arena *memory = &f->context->memory;
    if (f->code.count >= MOST_INSTRUCTIONS || f->operands.count >= MOST_OPERANDS)
        f->context->too_large = true;
    instruction.arm = f->arm;
    instruction.first = f->operands.count;
    for (uint32_t i = 0; i < instruction.count; i++)
        if (!VECTOR_PUSH(memory, &f->operands, operands[i]))
            return 0;
    return !ir_failed(f->context) && VECTOR_PUSH(memory, &f->code, instruction) ? f->code.count - 1
                                                                                : 0;
}

/* ---- Value numbering ---- */

/* Two checks of one kind that test the same thing are the same, wherever they came from. */
static ir_instruction essence(const ir_function *f, ir_instruction instruction) {
    if (ir_class_of(instruction.op) == IR_CLASS_CHECK && instruction.op != IR_ASSUME) {
        instruction.immediate =
            instruction.op == IR_CHECK ? f->context->sites.at[instruction.immediate].fault : 0;
        instruction.count -= instruction.op == IR_CHECK;
    }
    return instruction;
}

static const ir_value *operands_of(const ir_function *f, ir_value v) {
    return ir_at(f, v)->count ? &f->operands.at[ir_at(f, v)->first] : NULL;
}

/* The place in the table that holds an equal instruction, or else an empty one. */
static ir_value *find_number(const ir_function *f, ir_instruction wanted,
                             const ir_value *operands) {
    static const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15);
    wanted = essence(f, wanted);
    uint64_t hash = (wanted.immediate * multiplier >> 7) ^ wanted.immediate ^
                    ((uint64_t)wanted.op << 16 | (uint64_t)wanted.type.element << 8) * multiplier;
    for (uint32_t i = 0; i < wanted.count; i++)
        hash = (hash + operands[i]) * multiplier;
    for (uint32_t at = (uint32_t)(hash * multiplier >> 32);; at++) {
        ir_value *place = &f->numbers[at & (f->number_capacity - 1)];
        ir_instruction held = essence(f, *ir_at(f, *place));
        if (!*place ||
            (held.op == wanted.op && held.immediate == wanted.immediate &&
             held.type.element == wanted.type.element && held.type.lanes == wanted.type.lanes &&
             (!held.count ||
              !memcmp(operands_of(f, *place), operands, held.count * sizeof *place))))
            return place;
    }
}

static bool grow_numbers(ir_function *f) {
    uint32_t old_capacity = f->number_capacity, capacity = old_capacity ? 2 * old_capacity : 256;
    ir_value *old = f->numbers, *numbers = ir_new_values(f, capacity);
    if (!numbers)
        return false;
    f->numbers = numbers;
    f->number_capacity = capacity;
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i])
            *find_number(f, *ir_at(f, old[i]), operands_of(f, old[i])) = old[i];
    return true;
}

static ir_value append_numbered(ir_function *f, ir_instruction instruction,
                                const ir_value *operands) {
    if (2 * f->number_count >= f->number_capacity && !grow_numbers(f))
        return 0;
    ir_value *place = find_number(f, instruction, operands);
    if (*place && !(ir_at(f, ir_at(f, *place)->arm)->flags & IR_CLOSED))
        return *place;
    f->number_count += !*place;
    return *place = append(f, instruction, operands);
}

/* ---- Instructions ---- */

static ir_value emit_jump(ir_function *f, ir_instruction jump, const ir_value *operands) {
    if (jump.op == IR_BREAK_IF && operands && ir_is_const(f, operands[0])) {
        if (ir_equals(f, operands[0], false))
            return 0;
        jump.op = IR_BREAK, jump.count--, operands++;
    }
    if (jump.op == IR_BREAK || jump.op == IR_BREAK_IF)
        f->code.at[jump.immediate].flags |= IR_REACHED;
    ir_value v = append(f, jump, operands);
    f->unreachable = jump.op != IR_BREAK_IF;
    return v;
}

static void mark_syncing(ir_function *f) {
    ir_value r = ir_at(f, f->arm)->op == IR_ELSE ? (ir_value)ir_at(f, f->arm)->immediate : f->arm;
    for (; r && !(ir_at(f, r)->flags & IR_SYNCS); r = ir_parent(f, r))
        f->code.at[r].flags |= IR_SYNCS;
}

ir_value ir_emit(ir_function *f, unsigned op, ir_type type, uint64_t immediate, uint32_t count,
                 const ir_value *operands) {
    if (!ir_is_open(f))
        return 0;
    if (op == IR_SYNC || op == IR_WHOLE || op == IR_PHASE || (op >= IR_BARRIER && op <= IR_RANK))
        mark_syncing(f);
    ir_instruction instruction = {.op = op, .type = type, .count = count, .immediate = immediate};
    ir_class class = ir_class_of(op);
    if (class == IR_CLASS_JUMP)
        return emit_jump(f, instruction, operands);
    if (class == IR_CLASS_READ && count && ir_reads_constant_memory(f, op, operands[0]))
        return append_numbered(f, instruction, operands);
    if (class != IR_CLASS_PURE && class != IR_CLASS_CHECK)
        return append(f, instruction, operands);

    ir_draft draft = {op, type, count, {0}};
    for (uint32_t i = 0; i < count; i++)
        draft.operands[i] = operands[i];
    bool pinned = op == IR_ASSUME && immediate;
    ir_value folded = count && !pinned ? ir_fold(f, &draft) : 0;
    instruction.op = draft.op;
    return folded || !ir_is_open(f) ? folded : append_numbered(f, instruction, draft.operands);
}

ir_value ir_const(ir_function *f, ir_type type, uint64_t bits) {
    return ir_is_open(f) ? ir_emit(f, IR_CONST, type, vm_wrap(type.element, bits), 0, NULL) : 0;
}

ir_value ir_i64(ir_function *f, int64_t value) {
    return ir_const(f, ir_scalar(KERNEL_I64), (uint64_t)value);
}

ir_value ir_bool(ir_function *f, bool value) {
    return ir_const(f, ir_scalar(KERNEL_BOOL), value);
}

bool ir_equals(const ir_function *f, ir_value v, uint64_t bits) {
    return ir_is_const(f, v) && ir_at(f, v)->immediate == vm_wrap(ir_type_of(f, v).element, bits);
}

ir_value ir_word(ir_function *f, kernel_type type, uint32_t word) {
    const ir_assumptions *assumed = &f->context->assumptions;
    return ir_is_known(assumed, word) ? ir_const(f, ir_scalar(type), assumed->words[word])
                                      : ir_emit(f, IR_WORD, ir_scalar(type), word, 0, NULL);
}

ir_value ir_splat(ir_function *f, ir_value v, unsigned lanes) {
    ir_type type = ir_type_of(f, v);
    return type.lanes == lanes ? v : IR_EMIT(f, IR_SPLAT, ((ir_type){type.element, lanes}), 0, v);
}

ir_value ir_apply(ir_function *f, kernel_op op, kernel_type to, const ir_value *operands) {
    int count = vm_arity(op);
    ir_type type = ir_scalar(to);
    for (int i = 0; i < count; i++)
        if (ir_type_of(f, operands[i]).lanes > 1)
            type.lanes = ir_type_of(f, operands[i]).lanes;
    ir_value widened[3];
    for (int i = 0; i < count; i++)
        widened[i] = ir_splat(f, operands[i], type.lanes);
    return ir_emit(f, op, type, 0, count, widened);
}

ir_value ir_unary(ir_function *f, kernel_op op, ir_value a) {
    return ir_binary(f, op, a, 0);
}

ir_value ir_binary(ir_function *f, kernel_op op, ir_value a, ir_value b) {
    bool compares = strchr(vm_opcodes[op].effect, 'b');
    return ir_apply(f, op, compares ? KERNEL_BOOL : ir_type_of(f, a).element, (ir_value[3]){a, b});
}

ir_value ir_select(ir_function *f, ir_value a, ir_value b, ir_value condition) {
    return ir_apply(f, KERNEL_OP_SELECT, ir_type_of(f, a).element, (ir_value[3]){a, b, condition});
}

ir_value ir_convert(ir_function *f, ir_value a, kernel_type to) {
    return ir_apply(f, KERNEL_OP_CONVERT, to, (ir_value[3]){a});
}

ir_value ir_bits_of(ir_function *f, ir_value v) {
    kernel_type type = ir_type_of(f, v).element;
    return vm_is_float(type) ? ir_apply(f, KERNEL_OP_BITCAST, vm_unsigned(type), (ir_value[3]){v})
                             : v;
}

ir_value ir_variable(ir_function *f, ir_value initial) {
    return IR_EMIT(f, IR_VARIABLE, ir_type_of(f, initial), 0, initial);
}

ir_value ir_get(ir_function *f, ir_value variable) {
    return IR_EMIT(f, IR_GET, ir_type_of(f, variable), 0, variable);
}

void ir_set(ir_function *f, ir_value variable, ir_value value) {
    IR_EMIT(f, IR_SET, IR_VOID, 0, variable, ir_splat(f, value, ir_type_of(f, variable).lanes));
}

/* ---- Regions ---- */

static ir_value open_region(ir_function *f, ir_op op, unsigned flags, uint32_t count,
                            const ir_value *operands) {
    ir_value region = ir_emit(f, op, IR_VOID, 0, count, operands);
    if (region) {
        f->code.at[region].flags = (uint8_t)flags;
        f->arm = region;
    }
    return region;
}

ir_value ir_open_block(ir_function *f) {
    return open_region(f, IR_BLOCK, 0, 0, NULL);
}

ir_value ir_open_phase(ir_function *f) {
    return open_region(f, IR_PHASE, 0, 0, NULL);
}

ir_value ir_open_loop(ir_function *f, uint32_t count, const ir_value *arguments) {
    return open_region(f, IR_LOOP, 0, count, arguments);
}

/* With a constant condition it opens a BLOCK, in which only one of the two arms is reachable. */
ir_value ir_open_if(ir_function *f, ir_value condition, unsigned flags) {
    if (!ir_is_const(f, condition))
        return open_region(f, IR_IF, flags, 1, &condition);
    bool never = ir_equals(f, condition, false);
    ir_value region = open_region(f, IR_BLOCK, never ? IR_SECOND_ARM : 0, 0, NULL);
    f->unreachable |= never;
    return region;
}

static void end_arm(ir_function *f, ir_value region) {
    ir_emit(f, ir_at(f, region)->op == IR_LOOP ? IR_REPEAT : IR_BREAK, IR_VOID, region, 0, NULL);
}

/* Appends an ELSE or END, which stands outside the region's arms. */
static ir_value append_marker(ir_function *f, ir_op op, ir_value region) {
    f->code.at[f->arm].flags |= IR_CLOSED;
    f->arm = ir_at(f, region)->arm;
    return append(f, (ir_instruction){.op = op, .type = IR_VOID, .immediate = region}, NULL);
}

void ir_else(ir_function *f, ir_value region) {
    if (!region || ir_failed(f->context))
        return;
    end_arm(f, region);
    ir_instruction *opener = &f->code.at[region];
    f->unreachable = opener->op == IR_BLOCK && !(opener->flags & IR_SECOND_ARM);
    opener->flags &= ~IR_SECOND_ARM;
    if (opener->op == IR_IF)
        f->arm = append_marker(f, IR_ELSE, region);
}

void ir_close(ir_function *f, ir_value region) {
    if (!region || ir_failed(f->context))
        return;
    if (f->arm == region &&
        (ir_at(f, region)->op == IR_IF || ir_at(f, region)->flags & IR_SECOND_ARM))
        ir_else(f, region);
    end_arm(f, region);
    ir_value end = append_marker(f, IR_END, region);
    f->code.at[region].immediate = end;
    f->unreachable = !(ir_at(f, region)->flags & IR_REACHED);
}

void ir_break(ir_function *f, ir_value region) {
    ir_emit(f, IR_BREAK, IR_VOID, region, 0, NULL);
}

void ir_break_if(ir_function *f, ir_value region, ir_value condition) {
    IR_EMIT(f, IR_BREAK_IF, IR_VOID, region, condition);
}
