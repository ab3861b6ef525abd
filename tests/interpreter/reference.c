/* Integers are worked out in 128 bits, and bit operations one bit at a time. */
#include "tests/interpreter/reference.h"

#include <math.h>

__extension__ typedef __int128 wide;
__extension__ typedef unsigned __int128 wide_unsigned;

static bool is_signed(kernel_type type) {
    return type >= KERNEL_I8 && type <= KERNEL_I64;
}

static wide highest(kernel_type type) {
    return ((wide)1 << (width_of(type) - is_signed(type))) - 1;
}

static wide integer_of(kernel_type type, uint64_t bits) {
    return bits > highest(type) ? bits - ((wide)1 << width_of(type)) : bits;
}

/* Exact for every type. */
static long double number_of(kernel_type type, uint64_t bits) {
    return is_float(type) ? value_of(type, bits) : (long double)integer_of(type, bits);
}

static uint64_t unknown(void) {
    CU_FAIL_FATAL("an opcode has no reference");
    return 0;
}

static uint64_t rotate_left(uint64_t a, int by, int width) {
    uint64_t result = 0;
    for (int i = 0; i < width; i++)
        result |= (a >> i & 1) << (i + by) % width;
    return result;
}

static int count_bits(kernel_op op, uint64_t a, int width) {
    int count = 0;
    for (int i = 0; i < width; i++) {
        bool set = a >> (op == KERNEL_OP_CLZ ? width - 1 - i : i) & 1;
        if (set && op != KERNEL_OP_POPCOUNT)
            break;
        count += set || op != KERNEL_OP_POPCOUNT;
    }
    return count;
}

static wide divide_down(wide a, wide b) {
    return b < 0 ? (-a - (-a % -b - b) % -b) / -b : (a - (a % b + b) % b) / b;
}

static wide on_integers(kernel_op op, wide a, wide b, int width) {
    int shift = (int)(b & (width - 1));
    switch (op) {
    case KERNEL_OP_ADD: return a + b;
    case KERNEL_OP_SUB: return a - b;
    case KERNEL_OP_MUL: return (wide)((wide_unsigned)a * (wide_unsigned)b);
    case KERNEL_OP_MUL_HIGH: return (wide)((wide_unsigned)a * (wide_unsigned)b >> width);
    case KERNEL_OP_DIV: return a / b;
    case KERNEL_OP_REM: return a % b;
    case KERNEL_OP_FLOOR_DIV: return divide_down(a, b);
    case KERNEL_OP_FLOOR_MOD: return a - b * divide_down(a, b);
    case KERNEL_OP_NEG: return -a;
    case KERNEL_OP_ABS: return a < 0 ? -a : a;
    case KERNEL_OP_AND: return a & b;
    case KERNEL_OP_OR: return a | b;
    case KERNEL_OP_XOR: return a ^ b;
    case KERNEL_OP_NOT: return -1 - a;
    case KERNEL_OP_SHL: return a * ((wide)1 << shift);
    case KERNEL_OP_SHR: return divide_down(a, (wide)1 << shift);
    case KERNEL_OP_ROTL: return rotate_left((uint64_t)a, shift, width);
    case KERNEL_OP_ROTR: return rotate_left((uint64_t)a, width - shift, width);
    case KERNEL_OP_CLZ:
    case KERNEL_OP_CTZ:
    case KERNEL_OP_POPCOUNT: return count_bits(op, (uint64_t)a, width);
    default: return unknown();
    }
}

static double narrow(kernel_type type, double value) {
    return type == KERNEL_F32 ? (float)value : value;
}

/* Python's // and %, with NumPy's answers where Python raises. */
static double python_divide(kernel_op op, kernel_type type, double a, double b) {
    if (b == 0)
        return op == KERNEL_OP_FLOOR_DIV ? a / b : NAN;
    double rest = fmod(a, b), quotient = narrow(type, narrow(type, a - rest) / b);
    if (rest == 0) {
        rest = copysign(0, b);
    } else if ((rest < 0) != (b < 0)) {
        rest += b;
        quotient = narrow(type, quotient - 1);
    }
    if (op == KERNEL_OP_FLOOR_MOD)
        return rest;
    if (quotient == 0)
        return copysign(0, a / b);
    return quotient - floor(quotient) > 0.5 ? ceil(quotient) : floor(quotient);
}

/* A double has over twice the digits of an f32, so rounding to one and then the other is exact. */
static double on_floats(kernel_op op, kernel_type type, double a, double b, double c) {
    switch (op) {
    case KERNEL_OP_ADD: return a + b;
    case KERNEL_OP_SUB: return a - b;
    case KERNEL_OP_MUL: return a * b;
    case KERNEL_OP_DIV: return a / b;
    case KERNEL_OP_NEG: return -a;
    case KERNEL_OP_ABS: return fabs(a);
    case KERNEL_OP_SQRT: return sqrt(a);
    case KERNEL_OP_RSQRT: return 1 / narrow(type, sqrt(a));
    case KERNEL_OP_FMA:
        return type == KERNEL_F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    case KERNEL_OP_FLOOR: return floor(a);
    case KERNEL_OP_CEIL: return ceil(a);
    case KERNEL_OP_TRUNC: return trunc(a);
    case KERNEL_OP_RINT: return nearbyint(a);
    case KERNEL_OP_ROUND: return round(a);
    case KERNEL_OP_COPYSIGN: return copysign(a, b);
    case KERNEL_OP_FLOOR_DIV:
    case KERNEL_OP_FLOOR_MOD: return python_divide(op, type, a, b);
    default: return (double)unknown();
    }
}

static uint64_t convert(kernel_type type, kernel_type to, uint64_t a) {
    long double x = number_of(type, a);
    if (to == KERNEL_BOOL)
        return x != 0;
    if (is_float(to))
        return bits_of(to, x);
    if (!is_float(type))
        return low_bits(to, (uint64_t)integer_of(type, a));
    wide high = highest(to), low = is_signed(to) ? -high - 1 : 0;
    return isnan(x)
               ? 0
               : low_bits(to, (uint64_t)(wide)fminl(fmaxl(x, (long double)low), (long double)high));
}

uint64_t reference(kernel_op op, kernel_type type, kernel_type to, uint64_t a, uint64_t b,
                   uint64_t c) {
    long double x = number_of(type, a), y = number_of(type, b), z = number_of(type, c);
    switch (op) {
    case KERNEL_OP_EQ: return x == y;
    case KERNEL_OP_NE: return x != y;
    case KERNEL_OP_LT: return x < y;
    case KERNEL_OP_LE: return x <= y;
    case KERNEL_OP_GT: return x > y;
    case KERNEL_OP_GE: return x >= y;
    case KERNEL_OP_MIN: return y < x ? b : a;
    case KERNEL_OP_MAX: return y > x ? b : a;
    case KERNEL_OP_FMIN: return y < x || isnan(x) ? b : a;
    case KERNEL_OP_FMAX: return y > x || isnan(x) ? b : a;
    case KERNEL_OP_IS_NAN: return isnan(x) != 0;
    case KERNEL_OP_IS_INF: return isinf(x) != 0;
    case KERNEL_OP_IS_FINITE: return isfinite(x) != 0;
    case KERNEL_OP_SELECT: return z != 0 ? a : b;
    case KERNEL_OP_CONVERT: return convert(type, to, a);
    case KERNEL_OP_BITCAST: return a;
    default: break;
    }
    if (is_float(type))
        return bits_of(type, on_floats(op, type, (double)x, (double)y, (double)z));
    return low_bits(
        type, (uint64_t)on_integers(op, integer_of(type, a), integer_of(type, b), width_of(type)));
}
