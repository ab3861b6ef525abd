/* The elements of tiles: their types, promotion and conversion. */
#include "frontends/typing/scalar.h"
#include "frontends/typing/tile/tile.h"

#include <math.h>
#include <sys/param.h>

const char *tiled_dtype_name(const typer *t, int dtype) {
    return dtype == TILE_TF32 ? "tfloat32" : value_type_name(t, dtype);
}

/* No array and no number has tf32, so it is not a type to the language, but a builtin that casts.
 */
const value *tiled_dtype_value(typer *t, int dtype) {
    return dtype == TILE_TF32 ? builtin_value(t, "tile.tfloat32", NULL)
                              : value_make(t, (value){.kind = VALUE_TYPE, .tag = dtype});
}

int tiled_read_dtype(typer *t, const value *v) {
    if (v->kind == VALUE_BUILTIN && value_same_head(v, tiled_dtype_value(t, TILE_TF32)))
        return TILE_TF32;
    int dtype = builtin_type(t, v);
    if (dtype & VALUE_COMPLEX_TYPE)
        typer_fail(t, "a tile cannot hold complex numbers\nkeep a tile for each part");
    return dtype & ~VALUE_COMPLEX_TYPE;
}

const value *tiled_make(typer *t, term *x, int dtype) {
    return x->type.shape ? value_make(t, (value){.kind = VALUE_TILE, .tag = dtype, .term = x})
                         : value_number(t, x, false);
}

static const value *refuse(typer *t, const builtin_use *use, const value *v, const char *wanted) {
    return typer_fail(t, "%s() takes %s here, not %s\n%s", use->name, wanted, value_name(t, v),
                      value_is_array(v) ? "load a tile from the array first"
                                        : "make a tile with load, full or arange");
}

const value *tiled_operand(typer *t, const builtin_use *use, const value *v) {
    v = value_present(t, v);
    return v->kind == VALUE_TILE || v->kind == VALUE_NUMBER
               ? v
               : refuse(t, use, v, "a tile or a real number");
}

const value *tiled_argument(typer *t, const builtin_use *use, const value *v) {
    v = value_present(t, v);
    return v->kind == VALUE_TILE ? v : refuse(t, use, v, "a tile");
}

/* ---- Promotion ---- */

/* Bools, then integers, then floats. */
static int family(int dtype) {
    return tiled_is_float(dtype) ? 2 : dtype != KERNEL_BOOL;
}

/* A weak number that cannot take the other operand's type has 32 bits, unless it needs more. */
static int own_dtype(typer *t, const value *v) {
    int dtype = tiled_dtype_of(v);
    if (v->weak && dtype == KERNEL_F64)
        return KERNEL_F32;
    bool is_small = v->weak && dtype == KERNEL_I64 &&
                    (!term_is_constant(v->term) || scalar_fits(t, v->term, KERNEL_I32)->bits);
    return is_small ? KERNEL_I32 : dtype;
}

/* The wider of two dtypes of one family; or 0 if neither holds all of the other. */
static int wider(int a, int b) {
    int first = MIN(a, b), last = MAX(a, b);
    if (last > KERNEL_F64)
        return first == last || first <= KERNEL_F64 ? first : 0;
    return vm_is_signed(first) == vm_is_signed(last) ? last : 0;
}

int tiled_promote(typer *t, const value *a, const value *b) {
    int x = own_dtype(t, a), y = own_dtype(t, b);
    if (x == TILE_TF32 || y == TILE_TF32)
        typer_fail(t, "tfloat32 is only for the factors of a matrix product\nconvert it with "
                      "astype(float32) first");
    if (family(x) != family(y))
        return family(x) > family(y) ? x : y;
    if (a->weak != b->weak)
        return a->weak ? y : x;
    if (!wider(x, y))
        typer_fail(t, "%s and %s have no common type\nconvert one of them with astype",
                   tiled_dtype_name(t, x), tiled_dtype_name(t, y));
    return typer_failed(t) ? x : wider(x, y);
}

/* ---- Conversion ---- */

static term *round_to_tf32(typer *t, term *x) {
    enum { LOST_BITS = 13, UNIT = 1 << LOST_BITS };
    term *bits = term_bitcast(t, x, KERNEL_U32);
    term *odd = term_with(t, KERNEL_OP_AND, term_with(t, KERNEL_OP_SHR, bits, LOST_BITS), 1);
    bits = term_binary(t, KERNEL_OP_ADD, term_with(t, KERNEL_OP_ADD, bits, UNIT / 2 - 1), odd);
    term *rounded = term_bitcast(t, term_with(t, KERNEL_OP_AND, bits, -UNIT), KERNEL_F32);
    return term_select(t, term_unary(t, KERNEL_OP_IS_NAN, x), x, rounded);
}

/* Such a constant stays one, so that 0 and the 2 of a square are still known for what they are. */
static bool suits_every_float(const term *x) {
    enum { MOST_IN_BF16 = 256 };
    double number = term_is_constant(x) ? term_real(x) : NAN;
    return isinf(number) || (number == floor(number) && fabs(number) <= MOST_IN_BF16);
}

term *tiled_round(typer *t, term *x, int dtype) {
    if (dtype <= KERNEL_F64 || suits_every_float(x))
        return x;
    term *rounded = dtype == TILE_TF32 ? round_to_tf32(t, x) : scalar_round(t, x, dtype);
    rounded->unrounded = x;
    return rounded;
}

term *tiled_convert(typer *t, const value *operand, int dtype) {
    if (tiled_dtype_of(operand) == dtype)
        return operand->term;
    if (dtype <= KERNEL_F64)
        return term_convert(t, operand->term, dtype);
    return tiled_round(t, scalar_round_to_odd(t, operand->term), dtype);
}

term *tiled_adapt(typer *t, const value *operand, int dtype) {
    return operand->weak && vm_is_integer(dtype)
               ? scalar_adapt(t, operand, (scalar_type){dtype, false})
               : tiled_convert(t, operand, dtype);
}

term *tiled_convert_unrounded(typer *t, const value *operand, int dtype) {
    term *x = tiled_convert(t, operand, dtype);
    return dtype > KERNEL_F64 && x->unrounded ? x->unrounded : x;
}

/* ---- Builtins ---- */

/* The variant is the dtype, or 0 if an argument gives that. */
static const value *as_type(typer *t, const builtin_use *use) {
    const value *x = tiled_operand(t, use, use->at[0]);
    int dtype = use->variant ? use->variant : tiled_read_dtype(t, use->at[1]);
    return tiled_make(t, tiled_convert(t, x, dtype), dtype);
}

static size_t size_of(int dtype) {
    return kernel_type_size(dtype == TILE_TF32 ? KERNEL_F32 : dtype);
}

static const value *bit_cast(typer *t, const builtin_use *use) {
    const value *operand = tiled_operand(t, use, use->at[0]);
    int from = tiled_dtype_of(operand), to = tiled_read_dtype(t, use->at[1]);
    if (size_of(from) != size_of(to) || from == KERNEL_BOOL || to == KERNEL_BOOL || to == TILE_TF32)
        return typer_fail(t,
                          "cannot read the bits of %s as %s\ngive two types of number of one size, "
                          "or convert with astype",
                          tiled_dtype_name(t, from), tiled_dtype_name(t, to));
    term *x = operand->term;
    if (from == KERNEL_F16 || from == KERNEL_BF16)
        x = term_unary(t, from == KERNEL_F16 ? KERNEL_OP_TO_F16 : KERNEL_OP_TO_BF16, x);
    x = term_bitcast(t, x, vm_stored_as(to));
    if (to == KERNEL_F16 || to == KERNEL_BF16)
        x = term_unary(t, to == KERNEL_F16 ? KERNEL_OP_FROM_F16 : KERNEL_OP_FROM_BF16, x);
    return tiled_make(t, x, to);
}

const builtin builtin_tile_dtypes[] = {
    {"tile.astype", as_type, "x dtype", 0},
    {"tile.tfloat32", as_type, "x", TILE_TF32},
    {"tile.bitcast", bit_cast, "x dtype", 0},
    {0},
};
