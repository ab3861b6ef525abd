/* PURE and MATH steps. A result stays a ramp where it can; otherwise a routine computes it. */
#include "vm/interpreter/ramp.h"

/* Inlined for each arity, so that its loops disappear. */
VM_INLINE void run_routine(vm_batch *batch, kernel_op op, kernel_type type, kernel_type to,
                           vm_value *operands, int arity) {
    vm_routine *routine = batch->exact->pure[op][type];
    if (!routine)
        routine = vm_find_routine(op, type, to, batch->launch->kernel->fast_math);
    const void *inputs[3] = {0};
    bool uniform = true;
#pragma GCC unroll 3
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
#pragma GCC unroll 3
    for (int i = 0; i < arity; i++) {
        size_t size = op == KERNEL_OP_SELECT && i == 2 ? sizeof(bool) : batch->sizes[type];
        if (vm_spread(batch, &operands[i], size))
            inputs[i] = operands[i].lanes->bytes + batch->begin * size;
    }
    vm_lanes *result = vm_new_lanes(batch);
    if (!batch->halted)
        routine(result->bytes + batch->begin * batch->sizes[to], inputs[0], inputs[1], inputs[2],
                batch->end - batch->begin);
#pragma GCC unroll 3
    for (int i = 0; i < arity; i++)
        vm_release(batch, operands[i].lanes);
    operands[0] = (vm_value){.lanes = result};
}

void vm_run_binary(vm_batch *batch, kernel_op op, kernel_type type, kernel_type to,
                   vm_value *operands) {
    run_routine(batch, op, type, to, operands, 2);
}

void vm_check_divisor(vm_batch *batch, kernel_type type, vm_value divisor) {
    vm_value is_zero = vm_combine(batch, KERNEL_OP_EQ, type, vm_share(divisor), vm_uniform(0));
    vm_mask zero;
    if (vm_where(batch, is_zero, &zero))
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
           (step->op == KERNEL_OP_CONVERT && vm_is_wide_integer(step->type.element) &&
            vm_is_wide_integer(step->to));
}

void vm_run_arithmetic(vm_batch *batch, const vm_step *step) {
    kernel_op op = step->op;
    kernel_type type = step->type.element;
    int arity = vm_arity(op);
    if (arity == 2) {
        if ((op == KERNEL_OP_DIV || op == KERNEL_OP_REM) && vm_is_integer(type))
            vm_check_divisor(batch, type, batch->top[-1]);
        vm_value *operands = --batch->top - 1;
        if (!vm_combine_ramps(batch, op, type, &operands[0], &operands[1]))
            run_routine(batch, op, type, step->to, operands, 2);
    } else if (op == KERNEL_OP_SELECT) {
        run_select(batch, step->type);
    } else if (!keeps_bits(step)) {
        batch->top -= arity - 1;
        run_routine(batch, op, type, step->to, batch->top - 1, arity);
    }
}
