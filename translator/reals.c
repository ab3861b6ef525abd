/* Each result is widened by more than any device errs, whether it rounds, fuses or estimates. */
#include "translator/reals.h"

#include <math.h>

/* The ends keep so far from overflow and from denormals that their reciprocals do too. */
static const double slack = 0x1p-20, smallest = 0x1p-100, largest = 0x1p100;

static const ir_real unknown = {0};

/* It keeps the sign, so that what cannot be negative is still known not to be. */
static double raised(double end) {
    if (fabs(end) < smallest)
        return end > 0 ? smallest : 0;
    return end + fabs(end) * slack;
}

static ir_real about(double low, double high) {
    bool moderate = isgreater(low, -largest) && isless(high, largest);
    return moderate ? (ir_real){true, -raised(-low), raised(high)} : unknown;
}

static ir_real of_corners(kernel_op op, ir_real a, ir_real b) {
    double low = INFINITY, high = -INFINITY;
    for (int corner = 0; corner < 4; corner++) {
        double x = corner & 1 ? a.high : a.low, y = corner & 2 ? b.high : b.low;
        double value = op == KERNEL_OP_ADD   ? x + y
                       : op == KERNEL_OP_SUB ? x - y
                       : op == KERNEL_OP_MUL ? x * y
                                             : x / y;
        low = fmin(low, value), high = fmax(high, value);
    }
    return about(low, high);
}

static ir_real of_operation(kernel_op op, ir_real a, ir_real b) {
    switch (op) {
    case KERNEL_OP_DIV: return b.low > 0 || b.high < 0 ? of_corners(op, a, b) : unknown;
    case KERNEL_OP_ADD:
    case KERNEL_OP_SUB:
    case KERNEL_OP_MUL: return of_corners(op, a, b);
    case KERNEL_OP_CONVERT: return about(a.low, a.high);
    case KERNEL_OP_NEG: return about(-a.high, -a.low);
    case KERNEL_OP_ABS: return about(fmax(0, fmax(a.low, -a.high)), fmax(-a.low, a.high));
    case KERNEL_OP_MIN: return about(fmin(a.low, b.low), fmin(a.high, b.high));
    case KERNEL_OP_MAX: return about(fmax(a.low, b.low), fmax(a.high, b.high));
    case KERNEL_OP_FLOOR: return about(floor(a.low), floor(a.high));
    case KERNEL_OP_CEIL: return about(ceil(a.low), ceil(a.high));
    case KERNEL_OP_SELECT: return about(fmin(a.low, b.low), fmax(a.high, b.high));
    default: return unknown;
    }
}

ir_real ir_bound_real(const ir_function *f, ir_value v, const ir_real *reals,
                      const ir_interval *integers) {
    const ir_instruction *at = ir_at(f, v);
    if (at->op == IR_CONST) {
        double value = vm_float_value(at->type.element, at->immediate);
        return about(value, value);
    }
    if (at->op >= IR_NONE)
        return unknown;
    ir_value a = ir_operand(f, v, 0), b = ir_operand(f, v, at->count > 1);
    if (at->op == KERNEL_OP_CONVERT && ir_has_interval(ir_type_of(f, a).element))
        return integers[a].low <= integers[a].high
                   ? about((double)integers[a].low, (double)integers[a].high)
                   : unknown;
    return reals[a].known && reals[b].known ? of_operation(at->op, reals[a], reals[b]) : unknown;
}

ir_interval ir_bound_by_reals(const ir_function *f, ir_value v, const ir_real *reals) {
    const ir_instruction *at = ir_at(f, v);
    ir_value first = ir_operand(f, v, 0), second = ir_operand(f, v, at->count - 1);
    ir_real a = reals[first], b = reals[second];
    ir_interval whole = ir_interval_of_type(at->type.element);
    if (!a.known || !b.known)
        return whole;
    if (at->op == KERNEL_OP_LT || at->op == KERNEL_OP_LE)
        return (ir_interval){a.high < b.low, a.low <= b.high};
    if (at->op == KERNEL_OP_EQ && first == second)
        return ir_exactly(true);
    if (at->op != KERNEL_OP_CONVERT || !vm_is_signed(at->type.element) || a.low < INT32_MIN ||
        a.high > INT32_MAX)
        return whole;
    ir_interval truncated = {(int64_t)a.low, (int64_t)a.high};
    return ir_covers(whole, truncated) ? truncated : whole;
}
