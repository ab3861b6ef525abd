/* PURE and MATH steps. A result stays a ramp where it can; otherwise a routine computes it. */
#include "vm/interpreter/batch.h"

static bool is_comparison(kernel_op op) {
    return op >= KERNEL_OP_EQ && op <= KERNEL_OP_GE;
}

/* A ramp's first and last active lanes, as unsigned numbers in the order of its type. False if it
 * wraps around between them. */
static bool find_ends(const vm_batch *batch, kernel_type type, const vm_value *ramp,
                      uint64_t ends[2]) {
    int64_t reach;
    ends[0] = (ramp->base + batch->first * ramp->slope) ^ (uint64_t)(type == KERNEL_I64) << 63;
    return !__builtin_mul_overflow((int64_t)ramp->slope, batch->last - batch->first, &reach) &&
           !__builtin_add_overflow(ends[0], reach, &ends[1]);
}

/* Whether a < b has one answer in all active lanes. Two lines cross once at most, so it does if it
 * has at both ends. */
static bool settle_less(const vm_batch *batch, kernel_type type, const vm_value *a,
                        const vm_value *b, bool *less) {
    uint64_t x[2], y[2];
    if (!find_ends(batch, type, a, x) || !find_ends(batch, type, b, y))
        return false;
    *less = x[0] < y[0];
    return *less == (x[1] < y[1]);
}

/* Leaves in `a` the result of an operation on two ramps of 64-bit integers, if that is a ramp. */
static bool combine_ramps(const vm_batch *batch, kernel_op op, kernel_type type, vm_value *a,
                          const vm_value *b) {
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
        if (!settle_less(batch, type, a, b, &less))
            return false;
        *a = vm_uniform(less == (op == KERNEL_OP_LT));
        return true;
    case KERNEL_OP_GT:
    case KERNEL_OP_LE:
        if (!settle_less(batch, type, b, a, &less))
            return false;
        *a = vm_uniform(less == (op == KERNEL_OP_GT));
        return true;
    case KERNEL_OP_MIN:
    case KERNEL_OP_MAX:
        if (!settle_less(batch, type, a, b, &less))
            return false;
        if (less == (op == KERNEL_OP_MAX))
            *a = *b;
        return true;
    default: return false;
    }
}

static bool is_wide_integer(kernel_type type) {
    return type == KERNEL_I64 || type == KERNEL_U64;
}

/* Takes the operands, and leaves the routine's result in place of the first. */
static void run_routine(vm_batch *batch, kernel_op op, kernel_type type, kernel_type to,
                        vm_value *operands, int arity) {
    vm_routine *routine = vm_find_routine(op, type, to, batch->launch->kernel->fast_math);
    const void *inputs[3] = {0};
    bool uniform = true;
    for (int i = 0; i < arity; i++) {
        uniform &= vm_is_uniform(&operands[i]);
        inputs[i] = &operands[i].base;
    }
    if (uniform) {
        uint64_t bits = 0;
        routine(&bits, inputs[0], inputs[1], inputs[2], 1);
        operands[0] = vm_uniform(bits);
        return;
    }
    for (int i = 0; i < arity; i++) {
        size_t size = op == KERNEL_OP_SELECT && i == 2 ? sizeof(bool) : batch->sizes[type];
        if (vm_spread(batch, &operands[i], size))
            inputs[i] = operands[i].lanes->bytes + batch->begin * size;
    }
    vm_lanes *result = vm_new_lanes(batch);
    if (!batch->halted)
        routine(result->bytes + batch->begin * batch->sizes[to], inputs[0], inputs[1], inputs[2],
                batch->end - batch->begin);
    for (int i = 0; i < arity; i++)
        vm_release(batch, operands[i].lanes);
    operands[0] = (vm_value){.lanes = result};
}

static inline void apply(vm_batch *batch, kernel_op op, kernel_type type, kernel_type to,
                         vm_value *operands, int arity) {
    if (arity != 2 || !is_wide_integer(type) || operands[0].lanes || operands[1].lanes ||
        !combine_ramps(batch, op, type, &operands[0], &operands[1]))
        run_routine(batch, op, type, to, operands, arity);
}

vm_value vm_combine(vm_batch *batch, kernel_op op, kernel_type type, vm_value a, vm_value b) {
    vm_value operands[] = {a, b};
    apply(batch, op, type, is_comparison(op) ? KERNEL_BOOL : type, operands, 2);
    return operands[0];
}

void vm_check_divisor(vm_batch *batch, kernel_type type, vm_value divisor) {
    vm_mask zero =
        vm_where(batch, vm_combine(batch, KERNEL_OP_EQ, type, vm_share(divisor), vm_uniform(0)));
    if (vm_mask_any(zero))
        vm_trap_lane(batch, vm_mask_next(&zero, 0), (vm_trap){.site.fault = VM_FAULT_DIVISION});
}

/* References are chosen slot by slot. */
static void run_select(vm_batch *batch, vm_type type) {
    vm_value condition = vm_pop(batch);
    uint32_t count = vm_slot_count(type);
    vm_value *b = batch->top - count, *a = b - count;
    for (uint32_t i = 0; i < count; i++) {
        if (condition.lanes && !vm_is_same(&a[i], &b[i])) {
            vm_value operands[] = {a[i], b[i], vm_share(condition)};
            kernel_type lane = vm_slot_type(type);
            run_routine(batch, KERNEL_OP_SELECT, lane, lane, operands, 3);
            a[i] = operands[0];
        } else {
            vm_release(batch, condition.base ? b[i].lanes : a[i].lanes);
            a[i] = condition.base ? a[i] : b[i];
        }
    }
    batch->top = b;
    vm_release(batch, condition.lanes);
}

static bool keeps_bits(const vm_step *step) {
    return step->op == KERNEL_OP_BITCAST ||
           (step->op == KERNEL_OP_CONVERT && is_wide_integer(step->type.element) &&
            is_wide_integer(step->to));
}

void vm_run_arithmetic(vm_batch *batch, const vm_step *step) {
    kernel_op op = step->op;
    kernel_type type = step->type.element;
    if (op == KERNEL_OP_SELECT) {
        run_select(batch, step->type);
    } else if (!keeps_bits(step)) {
        if ((op == KERNEL_OP_DIV || op == KERNEL_OP_REM) && vm_is_integer(type))
            vm_check_divisor(batch, type, batch->top[-1]);
        int arity = vm_arity(op);
        batch->top -= arity - 1;
        apply(batch, op, type, step->to, batch->top - 1, arity);
    }
}
