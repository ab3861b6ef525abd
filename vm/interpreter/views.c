/* The steps that make one reference from another. A reference is several i64 values (vm/type.h), so
 * this is plain arithmetic on those, and any of them may differ between lanes. */
#include "vm/interpreter/batch.h"

#include <string.h>

static vm_value *extents(vm_value *array) {
    return array + VM_SLOT_EXTENTS;
}

static vm_value *strides(vm_value *array, vm_type type) {
    return extents(array) + type.rank;
}

static vm_value combine(vm_batch *batch, kernel_op op, vm_value a, vm_value b) {
    return vm_combine(batch, op, KERNEL_U64, a, b);
}

/* Takes a number of elements, and moves the reference along a dimension by that many. */
static void advance(vm_batch *batch, vm_value *array, vm_type type, uint32_t dimension,
                    vm_value count) {
    vm_value bytes =
        combine(batch, KERNEL_OP_MUL, count, vm_share(strides(array, type)[dimension]));
    array[VM_SLOT_OFFSET] = combine(batch, KERNEL_OP_ADD, array[VM_SLOT_OFFSET], bytes);
}

static void run_extent(vm_batch *batch, vm_type type, uint32_t dimension) {
    vm_value *array = vm_top_array(batch, type);
    vm_value extent = vm_share(extents(array)[dimension]);
    vm_drop_to(batch, array);
    vm_push(batch, extent);
}

static void remove_slot(vm_batch *batch, vm_value *slot) {
    vm_release(batch, slot->lanes);
    batch->top--;
    memmove(slot, slot + 1, (size_t)(batch->top - slot) * sizeof *slot);
}

static void run_pick(vm_batch *batch, vm_type type, uint32_t dimension) {
    vm_value index = vm_pop(batch), *array = vm_top_array(batch, type);
    vm_site site = {.fault = VM_FAULT_INDEX, .dimension = dimension, .rank = type.rank};
    vm_check_below(batch, site, array, &index, &extents(array)[dimension]);
    advance(batch, array, type, dimension, index);
    remove_slot(batch, &strides(array, type)[dimension]);
    remove_slot(batch, &extents(array)[dimension]);
}

static void check_at_most(vm_batch *batch, vm_site site, const vm_value *array, vm_value bound,
                          vm_value most) {
    vm_value limit = combine(batch, KERNEL_OP_ADD, vm_share(most), vm_uniform(1));
    vm_check_below(batch, site, array, &bound, &limit);
    vm_release(batch, limit.lanes);
}

static void run_slice(vm_batch *batch, vm_type type, uint32_t dimension) {
    vm_value stop = vm_pop(batch), start = vm_pop(batch), *array = vm_top_array(batch, type);
    vm_value *extent = &extents(array)[dimension];
    vm_site site = {.fault = VM_FAULT_SLICE, .dimension = dimension, .rank = type.rank};
    check_at_most(batch, site, array, stop, *extent);
    check_at_most(batch, site, array, start, stop);
    vm_release(batch, extent->lanes);
    *extent = combine(batch, KERNEL_OP_SUB, stop, vm_share(start));
    advance(batch, array, type, dimension, start);
}

static void run_step(vm_batch *batch, vm_type type, uint32_t dimension) {
    vm_value n = vm_pop(batch), *array = vm_top_array(batch, type);
    vm_value *extent = &extents(array)[dimension], *stride = &strides(array, type)[dimension];
    vm_check_divisor(batch, KERNEL_I64, &n);

    /* `sign` is all ones where n is negative. */
    vm_value sign = vm_combine(batch, KERNEL_OP_SHR, KERNEL_I64, vm_share(n), vm_uniform(63));
    vm_value last = combine(batch, KERNEL_OP_SUB, *extent, vm_uniform(1));
    advance(batch, array, type, dimension,
            combine(batch, KERNEL_OP_AND, vm_share(last), vm_share(sign)));

    /* The extent is below 2^63 and |n| is at most that, so their sum cannot wrap. */
    vm_value flipped = combine(batch, KERNEL_OP_XOR, vm_share(n), vm_share(sign));
    vm_value magnitude = combine(batch, KERNEL_OP_SUB, flipped, sign);
    vm_value rounded_up = combine(batch, KERNEL_OP_ADD, last, vm_share(magnitude));
    *extent = combine(batch, KERNEL_OP_DIV, rounded_up, magnitude);
    *stride = combine(batch, KERNEL_OP_MUL, *stride, n);
}

static void run_select(vm_batch *batch, vm_type type) {
    vm_value condition = vm_pop(batch), *b = vm_top_array(batch, type),
             *a = b - vm_slot_count(type);
    for (uint32_t i = 0; i < vm_slot_count(type); i++) {
        vm_operation choice = {
            KERNEL_OP_SELECT, KERNEL_I64, KERNEL_I64, 3, {&a[i], &b[i], &condition}};
        vm_value chosen = vm_apply(batch, &choice);
        vm_release(batch, a[i].lanes);
        a[i] = chosen;
    }
    vm_drop_to(batch, b);
    vm_release(batch, condition.lanes);
}

void vm_run_view(vm_batch *batch, const vm_step *step) {
    switch (step->op) {
    case KERNEL_OP_EXTENT: run_extent(batch, step->type, step->index); break;
    case KERNEL_OP_PICK: run_pick(batch, step->type, step->index); break;
    case KERNEL_OP_SLICE: run_slice(batch, step->type, step->index); break;
    case KERNEL_OP_STEP: run_step(batch, step->type, step->index); break;
    default: run_select(batch, step->type); break;
    }
}
