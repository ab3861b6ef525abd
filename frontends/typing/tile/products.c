/* Matrix products of tiles. */
#include "frontends/typing/tile/tile.h"

#include <sys/param.h>

/* The dtype that sums products of a dtype; 0 if it has no matrix product. */
static kernel_type sum_type(int dtype) {
    if (dtype == KERNEL_I8 || dtype == KERNEL_U8)
        return KERNEL_I32;
    return dtype == KERNEL_F64 ? KERNEL_F64 : tiled_is_float(dtype) ? KERNEL_F32 : 0;
}

static kernel_precision precision_of(int dtype) {
    switch (dtype) {
    case KERNEL_F16: return KERNEL_PRECISION_F16;
    case KERNEL_BF16: return KERNEL_PRECISION_BF16;
    case TILE_TF32: return KERNEL_PRECISION_TF32;
    default: return KERNEL_PRECISION_FULL;
    }
}

typedef struct product {
    term *factors[2]; /* of one rank, which is 2 or 3 */
    int dtype;        /* theirs */
    vm_shape shape;
    unsigned added; /* the axes of that which a vector was given, to make it a matrix */
} product;

/* False, with a problem, if the tiles have no product. `least` is the least rank that they may
 * have. */
static bool arrange(typer *t, const value *x, const value *y, int least, product *p) {
    vm_shape shapes[2] = {tiled_shape_of(x), tiled_shape_of(y)};
    int ranks[2] = {tiled_rank_of(x), tiled_rank_of(y)}, last = MAX(MAX(ranks[0], ranks[1]), 2) - 1;
    if (ranks[1] == 1)
        shapes[1] = tiled_insert_axis(t, shapes[1], 1, 0);
    for (int i = 0; i < 2; i++)
        while (vm_list_length(shapes[i]) <= last && !typer_failed(t))
            shapes[i] = tiled_insert_axis(t, shapes[i], 0, 0);
    p->added = (unsigned)(ranks[0] == 1) << (last - 1) | (unsigned)(ranks[1] == 1) << last;
    p->shape = MIN(ranks[0], ranks[1]) >= least ? vm_product_shape(shapes[0], shapes[1]) : 0;
    if (!p->shape)
        typer_fail(
            t,
            "the shapes %s and %s have no matrix product\ngive (m, k) and (k, n); a batch of "
            "either may come first",
            tiled_shape_name(t, tiled_shape_of(x)), tiled_shape_name(t, tiled_shape_of(y)));
    if (!sum_type(p->dtype))
        typer_fail(t, "tiles of %s have no matrix product\nconvert them to floats, int8 or uint8",
                   tiled_dtype_name(t, p->dtype));
    for (int i = 0; i < 2; i++)
        p->factors[i] =
            tiled_reshape(t, tiled_convert_unrounded(t, i ? y : x, p->dtype), shapes[i]);
    return !typer_failed(t);
}

static const value *multiply(typer *t, const product *p, term *start, int dtype) {
    term *operands[] = {p->factors[0], p->factors[1], tiled_broadcast(t, start, p->shape)};
    term *sum = tiled_instruction(t, KERNEL_OP_MMA, operands[2]->type, 3, operands);
    sum->bits = precision_of(p->dtype);
    sum = tiled_reshape(t, sum, tiled_drop_axes(p->shape, p->added));
    return tiled_make(t, tiled_convert(t, tiled_make(t, sum, sum_type(p->dtype)), dtype), dtype);
}

static const value *multiply_and_add(typer *t, const builtin_use *use) {
    const value *x = tiled_argument(t, use, use->at[0]), *y = tiled_argument(t, use, use->at[1]);
    const value *start = tiled_argument(t, use, use->at[2]);
    if (typer_failed(t) || x->tag != y->tag)
        return typer_fail(t, "the factors are a %s and a %s\nconvert them to one type with astype",
                          value_name(t, x), value_name(t, y));
    product p = {.dtype = x->tag};
    if (!arrange(t, x, y, 2, &p))
        return t->no_value;
    if (start->tag != (int)sum_type(p.dtype) &&
        !(start->tag == KERNEL_F16 && p.dtype == KERNEL_F16))
        return typer_fail(t, "products of %s cannot be added to a %s\ngive an accumulator of %s",
                          tiled_dtype_name(t, p.dtype), value_name(t, start),
                          tiled_dtype_name(t, sum_type(p.dtype)));
    return multiply(t, &p, start->term, start->tag);
}

static const value *matrix_product(typer *t, const builtin_use *use) {
    const value *x = value_present(t, use->at[0]), *y = value_present(t, use->at[1]);
    if (x->kind != VALUE_TILE || y->kind != VALUE_TILE)
        return typer_fail(t,
                          "a kernel cannot apply '@' to %s and %s\nwrite the sum of products as a "
                          "loop, or load tiles and multiply those",
                          value_name(t, x), value_name(t, y));
    product p = {.dtype = x->tag == y->tag ? x->tag : tiled_promote(t, x, y)};
    if (!arrange(t, x, y, 1, &p))
        return t->no_value;
    return multiply(t, &p, term_int(t, sum_type(p.dtype), 0), p.dtype);
}

const builtin builtin_tile_products[] = {
    {"tile.mma", multiply_and_add, "x y acc", 0},
    {"tile.matmul", matrix_product, "x y", 0},
    {0},
};
