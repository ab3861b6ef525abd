/* Each operation is bounded as if it were on i64. Where that does not fit its type it may have
 * wrapped, and has the whole of the type. */
#include "translator/interval.h"

typedef ir_interval interval;

bool ir_has_interval(kernel_type type) {
    return type == KERNEL_BOOL || (vm_is_integer(type) && type != KERNEL_U64);
}

interval ir_interval_of_type(kernel_type type) {
    if (type == KERNEL_BOOL)
        return (interval){0, 1};
    if (!vm_is_integer(type) || kernel_type_size(type) == sizeof(int64_t))
        return ir_anything;
    int64_t count = INT64_C(1) << 8 * kernel_type_size(type);
    return vm_is_signed(type) ? (interval){-count / 2, count / 2 - 1} : (interval){0, count - 1};
}

/* The extremes are at the corners. */
interval ir_interval_combine(kernel_op op, interval a, interval b) {
    interval result = ir_nothing;
    for (int corner = 0; corner < 4; corner++) {
        int64_t x = corner & 1 ? a.high : a.low, y = corner & 2 ? b.high : b.low;
        int64_t value = op == KERNEL_OP_MIN ? least(x, y) : greatest(x, y);
        if (op == KERNEL_OP_ADD   ? __builtin_add_overflow(x, y, &value)
            : op == KERNEL_OP_SUB ? __builtin_sub_overflow(x, y, &value)
                                  : op == KERNEL_OP_MUL && __builtin_mul_overflow(x, y, &value))
            return ir_anything;
        result = ir_hull(result, ir_exactly(value));
    }
    return result;
}

static interval negated(interval a) {
    return ir_interval_combine(KERNEL_OP_SUB, ir_exactly(0), a);
}

/* From 0 up to the least run of ones that covers a natural number. */
static interval bits_up_to(int64_t number) {
    return (interval){0, INT64_MAX >> (__builtin_clzll((uint64_t)number | 1) - 1)};
}

static interval of_shift(kernel_op op, int64_t width, interval a, interval count) {
    if (count.low < 0 || count.high >= width)
        return op == KERNEL_OP_SHR ? ir_hull(a, ir_exactly(0)) : ir_anything;
    if (op == KERNEL_OP_SHR)
        return ir_hull((interval){a.low >> count.low, a.high >> count.low},
                       (interval){a.low >> count.high, a.high >> count.high});
    return count.high < 62
               ? ir_interval_combine(KERNEL_OP_MUL, a,
                                     (interval){INT64_C(1) << count.low, INT64_C(1) << count.high})
               : ir_anything;
}

/* A division by zero gives 0. */
static interval of_division(kernel_op op, interval a, interval b) {
    if (b.low < 0)
        return op == KERNEL_OP_REM ? ir_hull(a, ir_exactly(0)) : ir_anything;
    if (op == KERNEL_OP_REM) {
        int64_t most = greatest(b.high - 1, 0);
        return ir_meet(ir_hull(a, ir_exactly(0)), (interval){-most, most});
    }
    interval largest = {a.low / greatest(b.low, 1), a.high / greatest(b.low, 1)};
    return ir_hull(largest, b.low ? (interval){a.low / b.high, a.high / b.high} : ir_exactly(0));
}

static interval of_test(kernel_op op, interval a, interval b) {
    bool apart = a.high < b.low || b.high < a.low;
    switch (op) {
    case KERNEL_OP_LT: return (interval){a.high < b.low, a.low < b.high};
    case KERNEL_OP_LE: return (interval){a.high <= b.low, a.low <= b.high};
    case KERNEL_OP_EQ: return (interval){0, !apart};
    case KERNEL_OP_NE: return (interval){apart, 1};
    case KERNEL_OP_AND: return (interval){a.low & b.low, a.high & b.high};
    case KERNEL_OP_OR: return (interval){a.low | b.low, a.high | b.high};
    case KERNEL_OP_NOT: return (interval){!a.high, !a.low};
    default: return ir_anything;
    }
}

static interval of_integer(kernel_op op, int64_t width, interval a, interval b) {
    switch (op) {
    case KERNEL_OP_ADD:
    case KERNEL_OP_SUB:
    case KERNEL_OP_MUL:
    case KERNEL_OP_MIN:
    case KERNEL_OP_MAX: return ir_interval_combine(op, a, b);
    case KERNEL_OP_NEG: return negated(a);
    case KERNEL_OP_ABS:
        return a.low == INT64_MIN ? ir_anything
                                  : (interval){greatest(a.low, 0), greatest(a.high, -a.low)};
    case KERNEL_OP_SHL:
    case KERNEL_OP_SHR: return of_shift(op, width, a, b);
    case KERNEL_OP_DIV:
    case KERNEL_OP_REM: return of_division(op, a, b);
    case KERNEL_OP_OR:
    case KERNEL_OP_XOR: return a.low >= 0 && b.low >= 0 ? bits_up_to(a.high | b.high) : ir_anything;
    case KERNEL_OP_AND:
        return a.low < 0 && b.low < 0 ? ir_anything
                                      : (interval){0, least(a.low < 0 ? INT64_MAX : a.high,
                                                            b.low < 0 ? INT64_MAX : b.high)};
    case KERNEL_OP_CLZ:
    case KERNEL_OP_POPCOUNT: return (interval){0, width};
    case KERNEL_OP_CONVERT: return a;
    default: return ir_anything;
    }
}

static interval of_select(const interval *operands) {
    return operands[2].low    ? operands[0]
           : operands[2].high ? ir_hull(operands[0], operands[1])
                              : operands[1];
}

interval ir_interval_apply(kernel_op op, kernel_type from, kernel_type to,
                           const interval *operands) {
    interval whole = ir_interval_of_type(to), a = operands[0], b = operands[1];
    bool beyond_i64 = from == KERNEL_U64 && (a.low < 0 || (vm_arity(op) > 1 && b.low < 0));
    if (vm_is_float(from) || vm_is_float(to) || beyond_i64)
        return whole;
    interval result = op == KERNEL_OP_SELECT ? of_select(operands)
                      : to == KERNEL_BOOL
                          ? of_test(op, a, b)
                          : of_integer(op, 8 * (int64_t)kernel_type_size(from), a, b);
    return ir_covers(whole, result) && (to != KERNEL_U64 || result.low >= 0) ? result : whole;
}
