/* Integer arithmetic that keeps ramps as ramps. It is all inline: with its opcode known, the
 * address and the bounds check of a whole batch's access come to a few instructions. */
#ifndef VM_INTERPRETER_RAMP_H
#define VM_INTERPRETER_RAMP_H

#include "vm/interpreter/batch.h"

VM_INLINE bool vm_is_wide_integer(kernel_type type) {
    return type == KERNEL_I64 || type == KERNEL_U64;
}

/* A ramp's first and last active lanes, as unsigned numbers in the order of its type. False if it
 * wraps around between them. */
VM_INLINE bool vm_ramp_ends(const vm_batch *batch, kernel_type type, const vm_value *ramp,
                            uint64_t ends[2]) {
    int64_t reach;
    ends[0] = (ramp->base + batch->first * ramp->slope) ^ (uint64_t)(type == KERNEL_I64) << 63;
    return !__builtin_mul_overflow((int64_t)ramp->slope, batch->last - batch->first, &reach) &&
           !__builtin_add_overflow(ends[0], reach, &ends[1]);
}

/* Whether a < b has one answer in all active lanes. Two lines cross once at most, so it does if it
 * has at both ends. */
VM_INLINE bool vm_ramp_less(const vm_batch *batch, kernel_type type, const vm_value *a,
                            const vm_value *b, bool *less) {
    uint64_t x[2], y[2];
    if (!vm_ramp_ends(batch, type, a, x) || !vm_ramp_ends(batch, type, b, y))
        return false;
    *less = x[0] < y[0];
    return *less == (x[1] < y[1]);
}

/* Leaves the result in `a` if it and both operands are ramps of 64-bit integers. */
VM_INLINE bool vm_combine_ramps(const vm_batch *batch, kernel_op op, kernel_type type, vm_value *a,
                                const vm_value *b) {
    if (a->lanes || b->lanes || !vm_is_wide_integer(type))
        return false;
    bool less;
    switch (op) {
    case KERNEL_OP_ADD: a->base += b->base, a->slope += b->slope; return true;
    case KERNEL_OP_SUB: a->base -= b->base, a->slope -= b->slope; return true;
    case KERNEL_OP_MUL:
        if (a->slope && b->slope)
            return false;
        a->slope = a->slope * b->base + a->base * b->slope;
        a->base *= b->base;
        return true;
    case KERNEL_OP_LT:
    case KERNEL_OP_GE:
        if (!vm_ramp_less(batch, type, a, b, &less))
            return false;
        *a = vm_uniform(less == (op == KERNEL_OP_LT));
        return true;
    case KERNEL_OP_GT:
    case KERNEL_OP_LE:
        if (!vm_ramp_less(batch, type, b, a, &less))
            return false;
        *a = vm_uniform(less == (op == KERNEL_OP_GT));
        return true;
    case KERNEL_OP_MIN:
    case KERNEL_OP_MAX:
        if (!vm_ramp_less(batch, type, a, b, &less))
            return false;
        if (less == (op == KERNEL_OP_MAX))
            *a = *b;
        return true;
    default: return false;
    }
}

VM_INLINE bool vm_compares(kernel_op op) {
    switch (op) {
    case KERNEL_OP_EQ:
    case KERNEL_OP_NE:
    case KERNEL_OP_LT:
    case KERNEL_OP_LE:
    case KERNEL_OP_GT:
    case KERNEL_OP_GE: return true;
    default: return false;
    }
}

/* Takes two integers of one type, and gives the result of a PURE opcode that keeps to that type or
 * compares. Nothing traps. */
VM_INLINE vm_value vm_combine(vm_batch *batch, kernel_op op, kernel_type type, vm_value a,
                              vm_value b) {
    if (vm_combine_ramps(batch, op, type, &a, &b))
        return a;
    vm_value operands[] = {a, b};
    vm_run_binary(batch, op, type, vm_compares(op) ? KERNEL_BOOL : type, operands);
    return operands[0];
}

#endif
