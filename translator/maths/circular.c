/* The circular functions, their inverses and hypot. Each works on a magnitude, and puts the sign
 * back last, since fast math's arithmetic may lose that of a zero. */
#include "translator/maths/functions.h"

#include <math.h>

/* x + x^3 P(x^2), given the square. */
static ir_value odd_series(const formula *m, const maths_series *pair, ir_value x, ir_value z) {
    return MAD(formula_series(m, pair, z), MUL(z, x), x);
}

/* ---- Sine, cosine and tangent ---- */

/* x - n pi `unit`, for a unit of 1 or 1/2. Three parts of pi leave it accurate at every zero. */
static ir_value reduce(const formula *m, ir_value x, ir_value n, double unit) {
    static const double pi[2][3] = {
        {0x1.921fb6p1, -0x1.777a5cp-24, -0x1.ee59dap-49},
        {0x1.921fb54442d18p1, 0x1.1a62633145c07p-53, -0x1.f1976b7ed8fbcp-109}};
    for (int i = 0; i < 3; i++)
        x = MAD(n, NUMBER(-unit * pi[m->type == KERNEL_F64][i]), x);
    return x;
}

/* Moves one bit of a word to where a float has its sign. Those below it follow. */
static ir_value as_sign(const formula *m, ir_value word, int bit) {
    return BINARY(SHL, word, WORD(BY_TYPE(31, 63) - bit));
}

static ir_value flip_sign(const formula *m, ir_value x, ir_value sign) {
    return FROM_BITS(BINARY(XOR, TO_BITS(x), sign));
}

static ir_value sign_of(const formula *m, ir_value word) {
    return BINARY(AND, word, TO_BITS(NUMBER(-0.0)));
}

static ir_value has_sign(const formula *m, ir_value word) {
    kernel_type type = vm_signed(m->bits);
    return BINARY(LT, ir_convert(m->f, word, type), ir_const(m->f, ir_scalar(type), 0));
}

/* One series serves, about the function's nearest zero. Its rounding errors must not take it past
 * 1, which callers rely on. */
static ir_value by_half_turns(const formula *m, bool cosine, ir_value x) {
    ir_value rounder = NUMBER(m->rounder), inverse = NUMBER(M_1_PI), half = NUMBER(0.5);
    ir_value turns = cosine ? ADD(MAD(x, inverse, half), rounder) : MAD(x, inverse, rounder);
    ir_value n = SUB(turns, rounder), r = reduce(m, x, cosine ? SUB(n, half) : n, 1);
    r = flip_sign(m, r, as_sign(m, TO_BITS(turns), 0));
    ir_value wave = odd_series(m, maths_wide_sin_series, r, MUL(r, r));
    return BINARY(MIN, BINARY(MAX, wave, NUMBER(-1)), NUMBER(1));
}

/* An angle as a number of quarter turns, and the rest. */
typedef struct quarters {
    ir_value count, odd, r;
} quarters;

static quarters in_quarters(const formula *m, ir_value x) {
    ir_value turns = MAD(x, NUMBER(M_2_PI), NUMBER(m->rounder)), count = TO_BITS(turns);
    return (quarters){count, has_sign(m, as_sign(m, count, 0)),
                      reduce(m, x, SUB(turns, NUMBER(m->rounder)), 0.5)};
}

/* Two shorter series, which value numbering shares between a sine and a cosine. */
static ir_value by_quarter_turns(const formula *m, bool cosine, ir_value x) {
    quarters q = in_quarters(m, x);
    ir_value z = MUL(q.r, q.r);
    ir_value both[] = {odd_series(m, maths_sin_series, q.r, z), MAD(SERIES(cos, z), z, NUMBER(1))};
    ir_value sign = sign_of(m, as_sign(m, ADD(q.count, WORD(cosine)), 1));
    return flip_sign(m, CHOOSE(q.odd, both[!cosine], both[cosine]), sign);
}

static ir_value tangent(const formula *m, ir_value x) {
    quarters q = in_quarters(m, x);
    ir_value near = odd_series(m, maths_tan_series, q.r, MUL(q.r, q.r));
    return CHOOSE(q.odd, DIV(NUMBER(-1), near), near);
}

ir_value maths_wave(const formula *m, kernel_op op, ir_value x, bool paired) {
    ir_value size = ABS(x), huge = BINARY(LT, NUMBER(BY_TYPE(0x1p17, 0x1p40)), size);
    ir_value usual = op == KERNEL_OP_TAN ? tangent(m, size)
                                         : (paired ? by_quarter_turns
                                                   : by_half_turns)(m, op == KERNEL_OP_COS, size);
    if (op != KERNEL_OP_COS)
        usual = flip_sign(m, usual, sign_of(m, TO_BITS(x)));
    return formula_unless(m, huge, usual, op, x, 0);
}

/* ---- Inverses ---- */

/* asin(size) up to 1/2, and for a size that is `steep`, acos(size) / 2. */
static ir_value small_arc(const formula *m, ir_value size, ir_value steep) {
    ir_value z = BINARY(MIN, MUL(size, size), MAD(size, NUMBER(-0.5), NUMBER(0.5)));
    return odd_series(m, maths_asin_series, CHOOSE(steep, UNARY(SQRT, z), size), z);
}

ir_value maths_asin(const formula *m, ir_value x) {
    ir_value steep = BINARY(LT, NUMBER(0.5), ABS(x)), arc = small_arc(m, ABS(x), steep);
    return BINARY(COPYSIGN, CHOOSE(steep, MAD(arc, NUMBER(-2), NUMBER(M_PI_2)), arc), x);
}

ir_value maths_acos(const formula *m, ir_value x) {
    ir_value steep = BINARY(LT, NUMBER(0.5), ABS(x));
    ir_value arc = BINARY(COPYSIGN, small_arc(m, ABS(x), steep), x);
    ir_value end = CHOOSE(BINARY(LT, x, NUMBER(0)), NUMBER(M_PI), NUMBER(0));
    return CHOOSE(steep, MAD(arc, NUMBER(2), end), SUB(NUMBER(M_PI_2), arc));
}

/* The lesser of two magnitudes over the greater. */
static ir_value slope(const formula *m, ir_value rise, ir_value run) {
    return DIV(BINARY(MIN, rise, run), BINARY(MAX, run, rise));
}

static ir_value angle(const formula *m, ir_value ratio, ir_value steep) {
    ir_value arc = odd_series(m, maths_atan_series, ratio, MUL(ratio, ratio));
    return CHOOSE(steep, SUB(NUMBER(M_PI_2), arc), arc);
}

ir_value maths_atan(const formula *m, ir_value x) {
    ir_value rise = ABS(x), run = NUMBER(1);
    return BINARY(COPYSIGN, angle(m, slope(m, rise, run), BINARY(LT, run, rise)), x);
}

/* Two zeros have the slope 0, and two infinities 1. */
ir_value maths_atan2(const formula *m, ir_value y, ir_value x) {
    ir_value rise = ABS(y), run = ABS(x);
    ir_value level = CHOOSE(BINARY(EQ, run, NUMBER(0)), NUMBER(0), NUMBER(1));
    ir_value ratio = CHOOSE(BINARY(EQ, rise, run), level, slope(m, rise, run));
    ir_value arc = angle(m, ratio, BINARY(LT, run, rise));
    return BINARY(COPYSIGN, CHOOSE(has_sign(m, TO_BITS(x)), SUB(NUMBER(M_PI), arc), arc), y);
}

/* An infinite side gives infinity, even beside a NaN. */
ir_value maths_hypot(const formula *m, ir_value y, ir_value x) {
    ir_value rise = ABS(y), run = ABS(x), infinity = NUMBER(INFINITY);
    ir_value ratio = CHOOSE(BINARY(EQ, rise, run), NUMBER(1), slope(m, rise, run));
    ir_value length = MUL(BINARY(MAX, run, rise), UNARY(SQRT, MAD(ratio, ratio, NUMBER(1))));
    return CHOOSE(BINARY(OR, BINARY(EQ, rise, infinity), BINARY(EQ, run, infinity)), infinity,
                  length);
}
