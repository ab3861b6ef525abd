/* Integer arithmetic that keeps ramps as ramps. It is all inline: with its opcode known, an index
 * or a bounds check for a whole batch comes to a few instructions. */
#ifndef VM_INTERPRETER_RAMP_H
#define VM_INTERPRETER_RAMP_H

#include "vm/interpreter/batch.h"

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
    if (!(a->slope | b->slope)) {
        *less = type == KERNEL_I64 ? (int64_t)a->base < (int64_t)b->base : a->base < b->base;
        return true;
    }
    uint64_t x[2], y[2];
    if (!vm_ramp_ends(batch, type, a, x) || !vm_ramp_ends(batch, type, b, y))
        return false;
    *less = x[0] < y[0];
    return *less == (x[1] < y[1]);
}

VM_INLINE bool vm_order_ramps(const vm_batch *batch, kernel_op op, kernel_type type,
                              const vm_value *a, const vm_value *b, vm_value *result) {
    bool less, swapped = op == KERNEL_OP_GT || op == KERNEL_OP_LE;
    if (!vm_ramp_less(batch, type, swapped ? b : a, swapped ? a : b, &less))
        return false;
    if (op == KERNEL_OP_MIN || op == KERNEL_OP_MAX) {
        const vm_value *chosen = less == (op == KERNEL_OP_MIN) ? a : b;
        *result = (vm_value){.base = chosen->base, .slope = chosen->slope};
    } else {
        *result = vm_uniform(less == (op == KERNEL_OP_LT || op == KERNEL_OP_GT));
    }
    return true;
}

/* These need the operands' bits to be the same in all lanes, and work for any type of integer. */
VM_INLINE bool vm_combine_bits(kernel_op op, uint64_t a, uint64_t b, vm_value *result) {
    switch (op) {
    case KERNEL_OP_AND: *result = vm_uniform(a & b); return true;
    case KERNEL_OP_OR: *result = vm_uniform(a | b); return true;
    case KERNEL_OP_EQ: *result = vm_uniform(a == b); return true;
    case KERNEL_OP_NE: *result = vm_uniform(a != b); return true;
    default: return false;
    }
}

/* Gives the result of a binary opcode if it and both operands are ramps of integers. */
VM_INLINE bool vm_combine_ramps(const vm_batch *batch, kernel_op op, kernel_type type,
                                const vm_value *a, const vm_value *b, vm_value *result) {
    if (a->lanes || b->lanes || vm_is_float(type))
        return false;
    if (!(a->slope | b->slope) && vm_combine_bits(op, a->base, b->base, result))
        return true;
    if (!vm_is_wide_integer(type))
        return false;
    switch (op) {
    case KERNEL_OP_ADD:
        *result = (vm_value){.base = a->base + b->base, .slope = a->slope + b->slope};
        return true;
    case KERNEL_OP_SUB:
        *result = (vm_value){.base = a->base - b->base, .slope = a->slope - b->slope};
        return true;
    case KERNEL_OP_MUL:
        *result =
            (vm_value){.base = a->base * b->base, .slope = a->slope * b->base + a->base * b->slope};
        return !a->slope || !b->slope;
    case KERNEL_OP_SHL:
        *result = (vm_value){.base = a->base << b->base % 64, .slope = a->slope << b->base % 64};
        return !b->slope;
    case KERNEL_OP_LT:
    case KERNEL_OP_LE:
    case KERNEL_OP_GT:
    case KERNEL_OP_GE:
    case KERNEL_OP_MIN:
    case KERNEL_OP_MAX: return vm_order_ramps(batch, op, type, a, b, result);
    default: return false;
    }
}

#endif
