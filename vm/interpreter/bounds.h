/* What is known of a 64-bit value, as a signed number, without a look at its lanes. */
#ifndef VM_INTERPRETER_BOUNDS_H
#define VM_INTERPRETER_BOUNDS_H

#include "vm/interpreter/batch.h"

static inline vm_bounds vm_between(int64_t a, int64_t b) {
    return a < b ? (vm_bounds){a, b} : (vm_bounds){b, a};
}

static inline vm_bounds vm_either(vm_bounds a, vm_bounds b) {
    return (vm_bounds){least(a.low, b.low), greatest(a.high, b.high)};
}

/* The size of the narrowest lanes that hold these. */
static inline size_t vm_size_for(vm_bounds bounds) {
    if (bounds.low < INT32_MIN || bounds.high > INT32_MAX)
        return sizeof(int64_t);
    if (bounds.low < INT16_MIN || bounds.high > INT16_MAX)
        return sizeof(int32_t);
    return bounds.low < 0 || bounds.high > UINT8_MAX ? sizeof(int16_t) : sizeof(uint8_t);
}

/* The size at which two values meet: enough for the bounds, and no less than either is kept at. */
static inline size_t vm_common_size(const vm_value *a, const vm_value *b, vm_bounds bounds) {
    size_t size = vm_size_for(bounds);
    size_t of_a = a->lanes ? a->lanes->size : a->slope ? sizeof(int32_t) : 0;
    size_t of_b = b->lanes ? b->lanes->size : b->slope ? sizeof(int32_t) : 0;
    size = of_a > size ? of_a : size;
    return of_b > size ? of_b : size;
}

static inline kernel_type vm_narrow_type(size_t size) {
    return size == 1 ? KERNEL_U8 : size == 2 ? KERNEL_I16 : size == 4 ? KERNEL_I32 : KERNEL_I64;
}

/* For the lanes from `first` to `last` in which the value means something. */
static inline vm_bounds vm_bounds_of(const vm_value *value, uint32_t first, uint32_t last) {
    if (value->lanes)
        return value->lanes->bounds;
    int64_t start = (int64_t)(value->base + first * value->slope), reach, stop;
    if (__builtin_mul_overflow((int64_t)value->slope, last - first, &reach) ||
        __builtin_add_overflow(start, reach, &stop))
        return VM_UNBOUNDED;
    return vm_between(start, stop);
}

static inline vm_bounds vm_active_bounds(const vm_batch *batch, const vm_value *value) {
    return vm_bounds_of(value, batch->first, batch->last);
}

#endif
