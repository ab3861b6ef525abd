/* The operators and functions that work on each element of a tile. */
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/tile/tile.h"

#include <sys/param.h>

/* Two operands in one dtype, and the shape of the result. One operand serves as both. */
typedef struct pair {
    term *x, *y;
    int dtype;
    vm_shape shape;
    bool weak; /* there is no tile, and only the language's own numbers */
} pair;

/* The least family of dtypes that an operation is done in. */
typedef enum need { ANY, NUMBERS, FLOATS } need;

/* `shape` is that of any further operand. */
static pair align(typer *t, const value *a, const value *b, vm_shape shape, need least) {
    shape =
        tiled_common_shape(t, shape, tiled_common_shape(t, tiled_shape_of(a), tiled_shape_of(b)));
    pair p = {.shape = shape, .weak = !shape && a->weak && b->weak};
    p.dtype = p.weak ? MAX(tiled_dtype_of(a), tiled_dtype_of(b)) : tiled_promote(t, a, b);
    if (least == FLOATS && !tiled_is_float(p.dtype))
        p.dtype = p.weak ? KERNEL_F64 : KERNEL_F32;
    if (least == NUMBERS && p.dtype == KERNEL_BOOL)
        p.dtype = p.weak ? KERNEL_I64 : KERNEL_I32;
    p.x = tiled_adapt(t, a, p.dtype);
    p.y = a == b ? p.x : tiled_adapt(t, b, p.dtype);
    return p;
}

/* A result that needs no rounding. One such as x ** 0 has yet to get its shape. */
static const value *exact(typer *t, const pair *p, term *x) {
    int dtype = term_type(x) == KERNEL_BOOL ? KERNEL_BOOL : p->dtype;
    return p->weak ? value_number(t, x, true)
                   : tiled_make(t, tiled_broadcast(t, x, p->shape), dtype);
}

static const value *rounded(typer *t, const pair *p, term *x) {
    return exact(t, p, term_type(x) == KERNEL_BOOL ? x : tiled_round(t, x, p->dtype));
}

/* ---- Operators ---- */

static need need_of(kernel_operation operation) {
    switch (operation) {
    case KERNEL_DIVIDE: return FLOATS;
    case KERNEL_BIT_AND:
    case KERNEL_BIT_OR:
    case KERNEL_BIT_XOR:
    case KERNEL_INVERT:
    case KERNEL_EQUAL:
    case KERNEL_NOT_EQUAL: return ANY;
    default: return NUMBERS;
    }
}

/* The padding of a divisor is usually 0, so that gives 0, as in NumPy, and not a trap. */
static term *divide_integers(typer *t, kernel_operation operation, term *x, term *y) {
    term *is_zero = term_with(t, KERNEL_OP_EQ, y, 0);
    term *divisor = term_select(t, is_zero, term_int(t, term_type(y), 1), y);
    term *result = operator_compute(t, operation, x, divisor, false);
    return term_select(t, is_zero, term_int(t, term_type(y), 0), result);
}

static const value *compute(typer *t, kernel_operation operation, const pair *p) {
    bool integers = !tiled_is_float(p->dtype);
    if (operation == KERNEL_PLUS)
        return exact(t, p, p->x);
    if (operation == KERNEL_NEGATE || operation == KERNEL_INVERT)
        return exact(
            t, p, term_unary(t, operation == KERNEL_NEGATE ? KERNEL_OP_NEG : KERNEL_OP_NOT, p->x));
    if (operation >= KERNEL_EQUAL)
        return exact(t, p, term_binary(t, KERNEL_OP_EQ + (operation - KERNEL_EQUAL), p->x, p->y));
    if (integers && p->y->type.shape &&
        (operation == KERNEL_FLOOR_DIVIDE || operation == KERNEL_MODULO))
        return exact(t, p, divide_integers(t, operation, p->x, p->y));
    if (integers && operation == KERNEL_POWER && !pin_request(t, p->y))
        return typer_fail(t, "a power of a tile of integers needs a constant exponent\nconvert the "
                             "base to a float with astype");
    return rounded(t, p, operator_compute(t, operation, p->x, p->y, false));
}

const value *tiled_operate(typer *t, kernel_operation operation, const value *a, const value *b) {
    const value *second = b ? b : a;
    if (!a->term || !second->term || value_is_array(a) || value_is_array(second))
        return operator_refuse(t, operation, a, b);
    pair p = align(t, a, second, 0, need_of(operation));
    if (operator_is_bitwise(operation) && tiled_is_float(p.dtype))
        return operator_refuse(t, operation, a, b);
    return compute(t, operation, &p);
}

static const value *operate(typer *t, const builtin_use *use) {
    const value *x = tiled_operand(t, use, use->at[0]);
    return operator_apply(t, use->variant, x,
                          use->at[1] ? tiled_operand(t, use, use->at[1]) : NULL);
}

/* Nothing is negated or added before the division, where it could wrap. */
static const value *divide_up(typer *t, const builtin_use *use) {
    const value *x = tiled_operand(t, use, use->at[0]), *y = tiled_operand(t, use, use->at[1]);
    const value *quotient = operator_apply(t, KERNEL_FLOOR_DIVIDE, x, y);
    const value *rest = operator_apply(t, KERNEL_MODULO, x, y);
    return operator_apply(t, KERNEL_ADD, quotient,
                          operator_apply(t, KERNEL_NOT_EQUAL, rest, value_int(t, 0)));
}

/* ---- Functions ---- */

static pair arguments_of(typer *t, const builtin_use *use, need least) {
    const value *x = tiled_operand(t, use, use->at[0]);
    return align(t, x, use->at[1] ? tiled_operand(t, use, use->at[1]) : x, 0, least);
}

static const value *function(typer *t, const builtin_use *use) {
    pair p = arguments_of(t, use, FLOATS);
    return rounded(t, &p,
                   use->at[1] ? term_binary(t, use->variant, p.x, p.y)
                              : term_unary(t, use->variant, p.x));
}

/* ABS, FLOOR or CEIL, which leave an integer one. */
static const value *keep_type(typer *t, const builtin_use *use) {
    pair p = arguments_of(t, use, NUMBERS);
    bool applies = use->variant == KERNEL_OP_ABS || tiled_is_float(p.dtype);
    return exact(t, &p, applies ? term_unary(t, use->variant, p.x) : p.x);
}

/* MIN and MAX give their first operand if either is NaN. */
static const value *extreme(typer *t, const builtin_use *use) {
    pair p = arguments_of(t, use, NUMBERS);
    term *result = term_binary(t, use->variant, p.x, p.y);
    if (tiled_is_float(p.dtype)) {
        term *tested = tiled_read_flag(t, use->at[2]) ? p.y : p.x;
        result = term_select(t, term_binary(t, KERNEL_OP_NE, tested, tested), p.y, result);
    }
    return exact(t, &p, result);
}

static const value *where(typer *t, const builtin_use *use) {
    term *condition = tiled_convert(t, tiled_operand(t, use, use->at[0]), KERNEL_BOOL);
    const value *x = tiled_operand(t, use, use->at[1]), *y = tiled_operand(t, use, use->at[2]);
    pair p = align(t, x, y, condition->type.shape, ANY);
    return exact(t, &p, term_select(t, condition, p.x, p.y));
}

// clang-format off
#define UNARY(name, op) {"tile." name, function, "x", KERNEL_OP_##op}
#define BINARY(name, operation) {"tile." name, operate, "x y", KERNEL_##operation}

const builtin builtin_tile_maths[] = {
    UNARY("exp", EXP), UNARY("exp2", EXP2), UNARY("expm1", EXPM1),
    UNARY("log", LOG), UNARY("log2", LOG2), UNARY("log1p", LOG1P),
    UNARY("sqrt", SQRT), UNARY("rsqrt", RSQRT), UNARY("erf", ERF), UNARY("isnan", IS_NAN),
    UNARY("sin", SIN), UNARY("cos", COS), UNARY("tan", TAN),
    UNARY("sinh", SINH), UNARY("cosh", COSH), UNARY("tanh", TANH),
    BINARY("add", ADD), BINARY("sub", SUBTRACT), BINARY("mul", MULTIPLY), BINARY("truediv", DIVIDE),
    BINARY("floordiv", FLOOR_DIVIDE), BINARY("mod", MODULO), BINARY("pow", POWER),
    BINARY("bitwise_and", BIT_AND), BINARY("bitwise_or", BIT_OR), BINARY("bitwise_xor", BIT_XOR),
    BINARY("bitwise_lshift", SHIFT_LEFT), BINARY("bitwise_rshift", SHIFT_RIGHT),
    BINARY("equal", EQUAL), BINARY("less", LESS), BINARY("less_equal", LESS_EQUAL),
    BINARY("not_equal", NOT_EQUAL), BINARY("greater", GREATER), BINARY("greater_equal", GREATER_EQUAL),
    {"tile.negative", operate, "x", KERNEL_NEGATE},
    {"tile.bitwise_not", operate, "x", KERNEL_INVERT},
    {"tile.cdiv", divide_up, "x y", 0},
    {"tile.atan2", function, "x y", KERNEL_OP_ATAN2},
    {"tile.abs", keep_type, "x", KERNEL_OP_ABS},
    {"tile.floor", keep_type, "x", KERNEL_OP_FLOOR},
    {"tile.ceil", keep_type, "x", KERNEL_OP_CEIL},
    {"tile.minimum", extreme, "x y ? propagate_nan", KERNEL_OP_MIN},
    {"tile.maximum", extreme, "x y ? propagate_nan", KERNEL_OP_MAX},
    {"tile.where", where, "cond x y", 0},
    {0},
};
// clang-format on
