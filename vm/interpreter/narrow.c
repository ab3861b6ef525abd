/* Arithmetic on 64-bit integers, which are mostly small. The bounds of the operands give bounds for
 * the result. Those may decide it, or show that the routine for i32 gives the same, with twice the
 * lanes in a vector and with instructions that i64 lacks. */
#include "vm/interpreter/bounds.h"
#include "vm/interpreter/ramp.h"

#include "support/integer.h"

/* ---- The bounds of results ---- */

static vm_bounds truth(bool always, bool never) {
    return (vm_bounds){always, !never};
}

static bool is_single(vm_bounds a) {
    return a.low == a.high;
}

static vm_bounds bound_product(vm_bounds a, vm_bounds b) {
    int64_t p, q, r, s;
    if (__builtin_mul_overflow(a.low, b.low, &p) || __builtin_mul_overflow(a.low, b.high, &q) ||
        __builtin_mul_overflow(a.high, b.low, &r) || __builtin_mul_overflow(a.high, b.high, &s))
        return VM_UNBOUNDED;
    return vm_either(vm_between(p, q), vm_between(r, s));
}

/* Those of all numbers that need no more bits than some number within these. */
static vm_bounds bound_bits(vm_bounds a) {
    int64_t high = INT64_MAX >> __builtin_clrsbll(greatest(a.high, ~a.low));
    return (vm_bounds){a.low < 0 ? ~high : 0, high};
}

static vm_bounds bound_and(vm_bounds a, vm_bounds b) {
    if (a.low < 0 && b.low < 0)
        return bound_bits(vm_either(a, b));
    return (vm_bounds){0, least(a.low < 0 ? INT64_MAX : a.high, b.low < 0 ? INT64_MAX : b.high)};
}

static vm_bounds bound_shift(kernel_op op, vm_bounds a, vm_bounds count) {
    if (count.low < 0 || count.high > 62)
        return VM_UNBOUNDED;
    if (op == KERNEL_OP_SHL)
        return bound_product(a, (vm_bounds){INT64_C(1) << count.low, INT64_C(1) << count.high});
    return vm_either((vm_bounds){a.low >> count.low, a.high >> count.low},
                     (vm_bounds){a.low >> count.high, a.high >> count.high});
}

static vm_bounds bound_division(kernel_op op, vm_bounds a, vm_bounds b) {
    if (b.low <= 0)
        return VM_UNBOUNDED;
    if (op == KERNEL_OP_REM)
        return (vm_bounds){least(greatest(a.low, 1 - b.high), 0),
                           greatest(least(a.high, b.high - 1), 0)};
    return (vm_bounds){a.low / (a.low < 0 ? b.low : b.high),
                       a.high / (a.high < 0 ? b.high : b.low)};
}

/* For i64. A bool is 0 or 1. */
static vm_bounds bound_result(kernel_op op, vm_bounds a, vm_bounds b) {
    vm_bounds r;
    switch (op) {
    case KERNEL_OP_ADD:
        return __builtin_add_overflow(a.low, b.low, &r.low) ||
                       __builtin_add_overflow(a.high, b.high, &r.high)
                   ? VM_UNBOUNDED
                   : r;
    case KERNEL_OP_SUB:
        return __builtin_sub_overflow(a.low, b.high, &r.low) ||
                       __builtin_sub_overflow(a.high, b.low, &r.high)
                   ? VM_UNBOUNDED
                   : r;
    case KERNEL_OP_MUL: return bound_product(a, b);
    case KERNEL_OP_DIV:
    case KERNEL_OP_REM: return bound_division(op, a, b);
    case KERNEL_OP_NEG: return bound_product(a, (vm_bounds){-1, -1});
    case KERNEL_OP_ABS:
        return a.low == INT64_MIN ? VM_UNBOUNDED : (vm_bounds){0, greatest(-a.low, a.high)};
    case KERNEL_OP_MIN: return (vm_bounds){least(a.low, b.low), least(a.high, b.high)};
    case KERNEL_OP_MAX: return (vm_bounds){greatest(a.low, b.low), greatest(a.high, b.high)};
    case KERNEL_OP_AND: return bound_and(a, b);
    case KERNEL_OP_OR:
    case KERNEL_OP_XOR: return bound_bits(vm_either(a, b));
    case KERNEL_OP_NOT: return (vm_bounds){~a.high, ~a.low};
    case KERNEL_OP_SHL:
    case KERNEL_OP_SHR: return bound_shift(op, a, b);
    case KERNEL_OP_EQ: return truth(false, a.high < b.low || b.high < a.low);
    case KERNEL_OP_NE: return truth(a.high < b.low || b.high < a.low, false);
    case KERNEL_OP_LT: return truth(a.high < b.low, a.low >= b.high);
    case KERNEL_OP_LE: return truth(a.high <= b.low, a.low > b.high);
    case KERNEL_OP_GT: return truth(a.low > b.high, a.high <= b.low);
    case KERNEL_OP_GE: return truth(a.low >= b.high, a.high < b.low);
    case KERNEL_OP_SELECT: return vm_either(a, b);
    default: return VM_UNBOUNDED;
    }
}

/* The operand that the result is equal to, or NULL. */
static const vm_value *find_equal(const vm_operation *o, vm_bounds a, vm_bounds b) {
    const vm_value *first = o->operands[0], *second = o->operands[1];
    switch (o->op) {
    case KERNEL_OP_ADD:
    case KERNEL_OP_SUB: return is_single(b) && b.low == 0 ? first : NULL;
    case KERNEL_OP_MUL:
    case KERNEL_OP_DIV: return is_single(b) && b.low == 1 ? first : NULL;
    case KERNEL_OP_REM: return a.low >= 0 && a.high < b.low ? first : NULL;
    case KERNEL_OP_MIN: return a.high <= b.low ? first : b.high <= a.low ? second : NULL;
    case KERNEL_OP_MAX: return a.low >= b.high ? first : b.low >= a.high ? second : NULL;
    default: return NULL;
    }
}

/* ---- Narrow lanes ---- */

static vm_value convert(vm_batch *batch, kernel_type type, kernel_type to, const vm_value *value) {
    return vm_apply_routine(batch, &(vm_operation){KERNEL_OP_CONVERT, type, to, 1, {value}});
}

/* Takes a 64-bit value whose lanes no other such value shares. */
static vm_value with_bounds(vm_value value, vm_bounds bounds) {
    if (value.lanes)
        value.lanes->bounds = bounds;
    return value;
}

vm_value vm_narrow(vm_batch *batch, vm_value value, vm_bounds bounds) {
    if (value.lanes && vm_size_for(bounds) < sizeof(int64_t))
        vm_spread(batch, &value, sizeof(int32_t));
    return with_bounds(value, bounds);
}

static vm_bounds measure(const vm_batch *batch, const vm_lanes *lanes) {
    const lane_I32 *numbers = (const lane_I32 *)lanes->bytes;
    int32_t ends[] = {numbers[batch->first], numbers[batch->first]};
    batch->exact->measure(ends, numbers + batch->begin,
                          &batch->active.words[batch->begin / VM_BLOCK],
                          (batch->end - batch->begin) / VM_BLOCK);
    return (vm_bounds){ends[0], ends[1]};
}

/* Makes a 64-bit value of lanes that are narrow as they are. Another may share them already. */
static vm_value adopt(vm_value value, vm_bounds bounds) {
    vm_bounds known = value.lanes->bounds;
    return with_bounds(value, known.low == INT64_MIN ? bounds : vm_either(known, bounds));
}

/* From a float, by way of i32 to see if the lanes fit: those that do not saturate. */
static vm_value widen_float(vm_batch *batch, const vm_operation *o) {
    vm_value value = convert(batch, o->type, KERNEL_I32, o->operands[0]);
    vm_bounds bounds = batch->halted ? VM_UNBOUNDED : measure(batch, value.lanes);
    if (bounds.low > (o->to == KERNEL_U64 ? -1 : INT32_MIN) && bounds.high < INT32_MAX)
        return with_bounds(value, bounds);
    vm_release(batch, value.lanes);
    return vm_apply_routine(batch, o);
}

/* A conversion of lanes to a 64-bit integer, from any other type. */
static vm_value widen(vm_batch *batch, const vm_operation *o) {
    const vm_value *value = o->operands[0];
    switch (o->type) {
    case KERNEL_BOOL: return adopt(vm_share(*value), (vm_bounds){0, 1});
    case KERNEL_U8: return adopt(vm_share(*value), (vm_bounds){0, UINT8_MAX});
    case KERNEL_I16: return adopt(vm_share(*value), (vm_bounds){INT16_MIN, INT16_MAX});
    case KERNEL_I32: return adopt(vm_share(*value), measure(batch, value->lanes));
    case KERNEL_I8:
        return with_bounds(convert(batch, o->type, KERNEL_I16, value),
                           (vm_bounds){INT8_MIN, INT8_MAX});
    case KERNEL_U16:
        return with_bounds(convert(batch, o->type, KERNEL_I32, value), (vm_bounds){0, UINT16_MAX});
    case KERNEL_U32: {
        vm_bounds as_signed = measure(batch, value->lanes);
        return as_signed.low >= 0
                   ? adopt(vm_share(*value), as_signed)
                   : with_bounds(vm_apply_routine(batch, o), (vm_bounds){0, UINT32_MAX});
    }
    default: return widen_float(batch, o);
    }
}

/* A conversion from a 64-bit integer to any other type. */
static vm_value shorten(vm_batch *batch, const vm_operation *o) {
    const vm_value *value = o->operands[0];
    if (vm_is_integer(o->to) && vm_has_lanes_of(value, batch->sizes[o->to]))
        return vm_share(*value);
    vm_bounds a = vm_active_bounds(batch, value);
    bool as_signed = o->type == KERNEL_I64 || a.low >= 0;
    return convert(batch, as_signed ? vm_narrow_type(vm_common_size(value, value, a)) : o->type,
                   o->to, value);
}

/* ---- Operations ---- */

/* A remainder is a ramp if its dividend is, and the quotient is the same in all lanes. */
static bool find_remainder(const vm_operation *o, vm_bounds a, vm_bounds b, vm_value *result) {
    if (o->op != KERNEL_OP_REM || o->operands[0]->lanes || !is_single(b))
        return false;
    vm_bounds quotient = bound_division(KERNEL_OP_DIV, a, b);
    *result = *o->operands[0];
    result->base -= (uint64_t)quotient.low * (uint64_t)b.low;
    return is_single(quotient);
}

/* Where no dividend is negative, and all lanes have one divisor above 1. */
static vm_value divide(vm_batch *batch, const vm_operation *o, size_t size) {
    vm_lanes *lanes = vm_lanes_of(batch, o->operands[0], size);
    vm_value result = {.lanes = vm_new_lanes(batch, size)};
    size_t skipped = batch->begin * size;
    if (!batch->halted)
        batch->exact->divide[size](result.lanes->bytes + skipped, lanes->bytes + skipped,
                                   o->operands[1]->base, o->op == KERNEL_OP_REM,
                                   batch->end - batch->begin);
    vm_release(batch, lanes);
    return result;
}

/* Runs the routine of the narrowest type that will do. */
static vm_value compute(vm_batch *batch, const vm_operation *o, vm_bounds a, vm_bounds b,
                        vm_bounds bounds) {
    size_t size = vm_common_size(o->operands[0], o->operands[o->arity > 1],
                                 vm_either(vm_either(a, b), bounds));
    if (o->op == KERNEL_OP_SHL || o->op == KERNEL_OP_SHR)
        while (size < sizeof(int64_t) && b.high >= 8 * (int64_t)size)
            size *= 2;
    bool wide = size == sizeof(int64_t), divides = o->op == KERNEL_OP_DIV || o->op == KERNEL_OP_REM;
    vm_operation same = *o;
    same.type = vm_narrow_type(size);
    if (wide && o->op == KERNEL_OP_SHR && a.low >= 0)
        same.type = KERNEL_U64; /* whose shift has a vector instruction */
    if (o->to == KERNEL_BOOL)
        return vm_apply_routine(batch, &same);
    same.to = same.type;
    vm_value result = divides && a.low >= 0 && b.low > 1 && vm_is_uniform(o->operands[1])
                          ? divide(batch, o, wide ? size : sizeof(int32_t))
                          : vm_apply_routine(batch, &same);
    return wide ? vm_narrow(batch, result, bounds) : with_bounds(result, bounds);
}

vm_value vm_apply_wide(vm_batch *batch, const vm_operation *o) {
    const vm_value *first = o->operands[0], *second = o->operands[o->arity > 1];
    vm_value result;
    if (o->arity < 3 && vm_is_uniform(first) && vm_is_uniform(second))
        return vm_apply_routine(batch, o);
    if (o->op == KERNEL_OP_CONVERT)
        return vm_is_wide_integer(o->type) ? shorten(batch, o) : widen(batch, o);
    if (o->arity == 2 && vm_combine_ramps(batch, o->op, o->type, first, second, &result))
        return result;

    /* Only where neither is negative is u64 sure to behave as i64 does. */
    vm_bounds a = vm_active_bounds(batch, first), b = vm_active_bounds(batch, second);
    if (o->type == KERNEL_U64 && (a.low < 0 || b.low < 0))
        return vm_apply_routine(batch, o);
    vm_bounds bounds = bound_result(o->op, a, b);
    if (is_single(bounds))
        return vm_uniform((uint64_t)bounds.low);
    const vm_value *equal = find_equal(o, a, b);
    if (equal)
        return vm_share(*equal);
    return find_remainder(o, a, b, &result) ? result : compute(batch, o, a, b, bounds);
}
