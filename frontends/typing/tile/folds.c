/* The builtins that combine a tile's elements along axes: reductions and scans. */
#include "frontends/typing/tile/tile.h"

#include <math.h>

/* The first argument, in a type that has arithmetic. */
static const value *numbers_in(typer *t, const builtin_use *use) {
    const value *x = tiled_operand(t, use, use->at[0]);
    int dtype = x->kind == VALUE_TILE ? tiled_promote(t, x, x) : tiled_dtype_of(x);
    dtype = dtype == KERNEL_BOOL ? KERNEL_I32 : dtype;
    return tiled_make(t, tiled_convert(t, x, dtype), dtype);
}

/* REDUCE or SCAN. */
static term *fold(typer *t, kernel_op op, kernel_op combine, term *x, int axis) {
    vm_type type = x->type;
    if (typer_failed(t) || !vm_list_at(type.shape, axis))
        return x;
    type.shape = op == KERNEL_OP_REDUCE ? vm_list_with(type.shape, axis, 0) : type.shape;
    term *made = tiled_instruction(t, op, type, 1, &x);
    made->combine = combine;
    made->bits = (uint64_t)axis;
    return made;
}

/* ---- Reductions ---- */

/* A bit for each axis; all of them if the argument is left out. */
static unsigned read_axes(typer *t, const value *v, int rank) {
    if (!v)
        return (1U << rank) - 1;
    const value *items = tiled_items(t, v);
    unsigned axes = 0;
    for (int i = 0; i < items->count; i++) {
        int axis = tiled_read_axis(t, items->items[i], rank);
        if (axes >> axis & 1)
            typer_fail(t, "axis %d is named twice\nname it once", axis);
        axes |= 1U << axis;
    }
    return axes;
}

/* The last axis goes last, when the fewest elements are left, since vectors lie along it. */
static term *reduce_along(typer *t, kernel_op combine, term *x, unsigned axes) {
    for (int d = 0; axes >> d; d++)
        x = axes >> d & 1 ? fold(t, KERNEL_OP_REDUCE, combine, x, d) : x;
    return x;
}

/* MIN and MAX keep their first operand against a NaN, which here makes it the least of rivals. */
static term *reduce_numbers(typer *t, const builtin_use *use, term *x, unsigned axes) {
    kernel_op combine = (kernel_op)use->variant;
    bool chooses = combine == KERNEL_OP_MIN || combine == KERNEL_OP_MAX;
    if (chooses && vm_is_float(term_type(x)) && !tiled_read_flag(t, use->at[3])) {
        double identity = combine == KERNEL_OP_MIN ? INFINITY : -INFINITY;
        x = term_binary(t, combine, term_float(t, term_type(x), identity), x);
    }
    return reduce_along(t, combine, x, axes);
}

static term *drop_axes(typer *t, const builtin_use *use, term *x, unsigned axes) {
    return tiled_read_flag(t, use->at[2])
               ? x
               : tiled_reshape(t, x, tiled_drop_axes(x->type.shape, axes));
}

static const value *reduce(typer *t, const builtin_use *use) {
    const value *x = numbers_in(t, use);
    unsigned axes = read_axes(t, use->at[1], tiled_rank_of(x));
    term *result = drop_axes(t, use, reduce_numbers(t, use, x->term, axes), axes);
    return tiled_make(t, tiled_round(t, result, tiled_dtype_of(x)), tiled_dtype_of(x));
}

/* The least place that holds the extreme. If all are NaN and none counts, the count wraps to 0. */
static const value *locate(typer *t, const builtin_use *use) {
    term *x = numbers_in(t, use)->term;
    vm_shape places = x->type.shape;
    int rank = vm_list_length(places);
    unsigned axes = read_axes(t, use->at[1], rank);
    for (int d = 0; d < rank; d++)
        places = axes >> d & 1 ? places : vm_list_with(places, d, 0);
    term *found = term_binary(t, KERNEL_OP_EQ, x, reduce_numbers(t, use, x, axes));
    if (vm_is_float(term_type(x)) && tiled_read_flag(t, use->at[3]))
        found = term_binary(t, KERNEL_OP_OR, found, term_unary(t, KERNEL_OP_IS_NAN, x));
    int64_t count = INT64_C(1) << vm_shape_bits(places, 0);
    term *place = term_convert(t, tiled_iota(t, places), KERNEL_I32);
    place = term_select(t, found, place, term_int(t, KERNEL_I32, count));
    place = term_with(t, KERNEL_OP_AND, reduce_along(t, KERNEL_OP_MIN, place, axes), count - 1);
    return tiled_make(t, drop_axes(t, use, place, axes), KERNEL_I32);
}

/* ---- Scans ---- */

/* Each bit of the place along the axis is flipped in turn, by exchanging halves. */
static term *reverse(typer *t, term *x, int axis) {
    vm_shape shape = x->type.shape;
    int all = vm_shape_bits(shape, 0);
    term *zero = term_i64(t, 0), *one = term_i64(t, 1);
    for (int bit = vm_shape_bits(shape, axis + 1); bit < vm_shape_bits(shape, axis); bit++) {
        vm_shape half = vm_list_with(vm_list_with(vm_list_with(0, 0, all - bit - 1), 1, 0), 2, bit);
        x = tiled_reshape(t, x, vm_list_with(half, 1, 1));
        term *later = tiled_extract(t, x, (term *[]){zero, one, zero}, half);
        x = tiled_cat(t, later, tiled_extract(t, x, (term *[]){zero, zero, zero}, half), 1);
    }
    return tiled_reshape(t, x, shape);
}

static const value *scan(typer *t, const builtin_use *use) {
    const value *numbers = numbers_in(t, use);
    int axis =
        tiled_read_axis(t, use->at[1] ? use->at[1] : value_int(t, 0), tiled_rank_of(numbers));
    bool backwards = tiled_read_flag(t, use->at[2]);
    term *x = backwards ? reverse(t, numbers->term, axis) : numbers->term;
    x = fold(t, KERNEL_OP_SCAN, (kernel_op)use->variant, x, axis);
    x = backwards ? reverse(t, x, axis) : x;
    return tiled_make(t, tiled_round(t, x, numbers->tag), numbers->tag);
}

const builtin builtin_tile_folds[] = {
    {"tile.sum", reduce, "x ? axis keepdims", KERNEL_OP_ADD},
    {"tile.prod", reduce, "x ? axis keepdims", KERNEL_OP_MUL},
    {"tile.min", reduce, "x ? axis keepdims propagate_nan", KERNEL_OP_MIN},
    {"tile.max", reduce, "x ? axis keepdims propagate_nan", KERNEL_OP_MAX},
    {"tile.argmin", locate, "x ? axis keepdims propagate_nan", KERNEL_OP_MIN},
    {"tile.argmax", locate, "x ? axis keepdims propagate_nan", KERNEL_OP_MAX},
    {"tile.cumsum", scan, "x ? axis reverse", KERNEL_OP_ADD},
    {"tile.cumprod", scan, "x ? axis reverse", KERNEL_OP_MUL},
    {0},
};
