/* PURE and MATH opcodes. A result comes from what is known of the operands where it can; otherwise
 * a routine computes it. */
#include "vm/interpreter/ramp.h"

static vm_routine *routine_of(const vm_batch *batch, const vm_operation *o) {
    vm_routine *routine = vm_exact_routine(batch->exact, o->op, o->type, o->to);
    return routine ? routine
                   : vm_find_routine(o->op, o->type, o->to, batch->launch->kernel->fast_math);
}

static bool commutes(kernel_op op) {
    return op == KERNEL_OP_ADD || op == KERNEL_OP_MUL;
}

/* Runs a routine. Each bit of `singles` is an operand that goes to it as one lane. This is
 * inlined for each arity, so that its loops disappear. */
VM_INLINE vm_value call(vm_batch *batch, vm_routine *routine, const vm_operation *o, int arity,
                        unsigned singles) {
    /* Maths is slow enough for the lanes at the edges of a block to count. */
    bool exact = vm_opcodes[o->op].kind != VM_KIND_MATH;
    size_t begin = exact ? batch->begin : batch->first, end = exact ? batch->end : batch->last + 1;
    const void *inputs[3] = {0};
    vm_lanes *made[3] = {0};
#pragma GCC unroll 3
    for (int i = 0; i < arity; i++) {
        size_t size = i == 2 && o->op == KERNEL_OP_SELECT ? sizeof(bool) : batch->sizes[o->type];
        const vm_value *operand = o->operands[i];
        if (singles >> i & 1) {
            inputs[i] = &operand->base;
        } else if (vm_has_lanes_of(operand, size)) {
            inputs[i] = operand->lanes->bytes + begin * size;
        } else {
            made[i] = vm_lanes_of(batch, operand, size);
            inputs[i] = made[i] ? made[i]->bytes + begin * size : NULL;
        }
    }
    vm_lanes *result = vm_new_lanes(batch, batch->sizes[o->to]);
#pragma GCC unroll 3
    for (int i = 0; i < arity; i++)
        vm_release(batch, made[i]); /* which leaves their contents alone */
    if (!batch->halted)
        routine(result->bytes + begin * result->size, inputs[0], inputs[1], inputs[2], end - begin);
    return (vm_value){.lanes = result};
}

static vm_value call_on_uniforms(const vm_batch *batch, const vm_operation *o) {
    uint64_t bits = 0;
    routine_of(batch, o)(&bits, &o->operands[0]->base, &o->operands[o->arity > 1]->base,
                         &o->operands[o->arity - 1]->base, 1);
    return vm_uniform(bits);
}

static vm_value apply_binary(vm_batch *batch, const vm_operation *o) {
    const vm_value *a = o->operands[0], *b = o->operands[1];
    if (vm_is_uniform(a) && vm_is_uniform(b))
        return call_on_uniforms(batch, o);
    if (vm_is_uniform(a) && commutes(o->op))
        return apply_binary(batch, &(vm_operation){o->op, o->type, o->to, 2, {b, a}});
    unsigned singles = vm_is_uniform(a) + 2U * vm_is_uniform(b);
    vm_routine *routine = NULL;
    if (singles)
        routine = vm_routine_for(
            (singles == 1 ? batch->exact->from_uniform : batch->exact->by_uniform)[o->op], o->type);
    return routine ? call(batch, routine, o, 2, singles)
                   : call(batch, routine_of(batch, o), o, 2, 0);
}

vm_value vm_apply_routine(vm_batch *batch, const vm_operation *o) {
    if (o->arity == 2)
        return apply_binary(batch, o);
    if (vm_is_uniform(o->operands[0]) && vm_is_uniform(o->operands[o->arity / 2]) &&
        vm_is_uniform(o->operands[o->arity - 1]))
        return call_on_uniforms(batch, o);
    return o->arity == 1 ? call(batch, routine_of(batch, o), o, 1, 0)
                         : call(batch, routine_of(batch, o), o, 3, 0);
}

vm_value vm_multiply_add(vm_batch *batch, const vm_operation *o) {
    bool swap = vm_is_uniform(o->operands[0]);
    const vm_value *a = o->operands[swap], *b = o->operands[!swap], *c = o->operands[2];
    if (vm_is_uniform(a)) {
        vm_value product =
            call_on_uniforms(batch, &(vm_operation){KERNEL_OP_MUL, o->type, o->to, 2, {a, b}});
        return apply_binary(batch,
                            &(vm_operation){KERNEL_OP_ADD, o->type, o->to, 2, {&product, c}});
    }
    unsigned singles = vm_is_uniform(b) + 2U * vm_is_uniform(c);
    return call(batch, batch->exact->multiply_add[o->type == KERNEL_F64][singles],
                &(vm_operation){KERNEL_OP_FMA, o->type, o->to, 3, {a, b, c}}, 3, singles << 1);
}

/* The operand of a select that all active lanes take, or NULL. Only a 64-bit integer gains enough,
 * by staying a ramp or keeping its bounds, to pay for a look at the condition's lanes. */
static const vm_value *find_choice(const vm_batch *batch, const vm_operation *o) {
    const vm_value *a = o->operands[0], *b = o->operands[1], *condition = o->operands[2];
    if (!condition->lanes || vm_is_same(a, b))
        return condition->base ? a : b;
    vm_mask ayes;
    if (!vm_is_wide_integer(o->type))
        return NULL;
    return !vm_where(batch, condition, &ayes) ? b : vm_mask_equal(&ayes, &batch->active) ? a : NULL;
}

/* The operand that is the result of an `and` or an `or` of bools, or NULL. */
static const vm_value *find_decider(const vm_operation *o) {
    for (int i = 0; i < 2; i++)
        if (!o->operands[i]->lanes)
            return o->operands[o->operands[i]->base == (o->op == KERNEL_OP_OR) ? i : 1 - i];
    return NULL;
}

vm_value vm_apply(vm_batch *batch, const vm_operation *o) {
    const vm_value *same = NULL;
    if (o->op == KERNEL_OP_SELECT)
        same = find_choice(batch, o);
    else if (o->type == KERNEL_BOOL && (o->op == KERNEL_OP_AND || o->op == KERNEL_OP_OR))
        same = find_decider(o);
    if (same)
        return vm_share(*same);
    return vm_is_wide_integer(o->type) || vm_is_wide_integer(o->to) ? vm_apply_wide(batch, o)
                                                                    : vm_apply_routine(batch, o);
}

vm_value vm_combine(vm_batch *batch, kernel_op op, kernel_type type, vm_value a, vm_value b) {
    bool compares = vm_opcodes[op].effect[sizeof "TT:" - 1] == 'b';
    vm_value result =
        vm_apply(batch, &(vm_operation){op, type, compares ? KERNEL_BOOL : type, 2, {&a, &b}});
    vm_release(batch, a.lanes);
    vm_release(batch, b.lanes);
    return result;
}

void vm_check_divisor(vm_batch *batch, kernel_type type, const vm_value *divisor) {
    if (vm_is_uniform(divisor) && divisor->base)
        return;
    vm_value is_zero = vm_combine(batch, KERNEL_OP_EQ, type, vm_share(*divisor), vm_uniform(0));
    vm_mask zero;
    if (vm_where(batch, &is_zero, &zero))
        vm_trap_lane(batch, vm_mask_next(&zero, 0), (vm_trap){.site.fault = VM_FAULT_DIVISION});
    vm_release(batch, is_zero.lanes);
}
