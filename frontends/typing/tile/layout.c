/* The builtins that make tiles and rearrange them, and the members of a tile. */
#include "frontends/typing/infer.h"
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"
#include "frontends/typing/tile/tile.h"

#include <inttypes.h>

/* ---- Making ---- */

static const value *filled(typer *t, const value *shape, const value *fill, const value *type) {
    int dtype = tiled_read_dtype(t, type);
    term *x = tiled_convert(t, fill, dtype);
    return tiled_make(t, tiled_broadcast(t, x, tiled_read_shape(t, shape)), dtype);
}

static const value *full(typer *t, const builtin_use *use) {
    return filled(t, use->at[0], tiled_operand(t, use, use->at[1]), use->at[2]);
}

/* The variant is the value. */
static const value *uniform(typer *t, const builtin_use *use) {
    return filled(t, use->at[0], value_int(t, use->variant), use->at[1]);
}

/* It counts in 64 bits, so that each element is converted just once. */
static const value *arange(typer *t, const builtin_use *use) {
    vm_shape shape = tiled_read_shape(t, value_of(t, VALUE_TUPLE, 1, use->at));
    int dtype = use->at[1] ? tiled_read_dtype(t, use->at[1]) : KERNEL_I64;
    const value *start = use->at[2] ? scalar_real(t, use->at[2], "the start") : value_int(t, 0);
    const value *step = use->at[3] ? scalar_real(t, use->at[3], "the step") : value_int(t, 1);
    kernel_type wide = scalar_is_float(start) || scalar_is_float(step) ? KERNEL_F64 : KERNEL_I64;
    term *x = term_convert(t, tiled_iota(t, shape), wide);
    x = term_binary(t, KERNEL_OP_MUL, x, term_convert(t, step->term, wide));
    x = term_binary(t, KERNEL_OP_ADD, x, term_convert(t, start->term, wide));
    return tiled_make(t, tiled_convert(t, tiled_make(t, x, wide), dtype), dtype);
}

static const value *constant(typer *t, const builtin_use *use) {
    if (!pin_request_all(t, use->at[0]))
        typer_fail(t, "this must be a constant, known when the kernel is compiled\ncompute it from "
                      "literals, arguments, globals or extents");
    return use->at[0];
}

/* ---- Rearranging ---- */

static const value *reshaped(typer *t, const value *x, vm_shape shape) {
    return tiled_make(t, tiled_reshape(t, x->term, shape), tiled_dtype_of(x));
}

static const value *reshape(typer *t, const builtin_use *use) {
    const value *x = tiled_operand(t, use, use->at[0]);
    return reshaped(t, x, tiled_read_new_shape(t, use->at[1], tiled_shape_of(x)));
}

static const value *expand_dims(typer *t, const builtin_use *use) {
    const value *x = tiled_operand(t, use, use->at[0]);
    int axis = tiled_read_axis(t, use->at[1], tiled_rank_of(x) + 1);
    return reshaped(t, x, tiled_insert_axis(t, tiled_shape_of(x), axis, 0));
}

/* As in NumPy, it gives one of the language's own numbers. */
static const value *item(typer *t, const builtin_use *use) {
    term *x = tiled_reshape(t, tiled_operand(t, use, use->at[0])->term, 0);
    kernel_type type = vm_is_float(term_type(x)) ? KERNEL_F64 : term_type(x);
    bool fits_i64 = vm_is_integer(type) && type != KERNEL_U64;
    return value_number(t, term_convert(t, x, fits_i64 ? KERNEL_I64 : type), true);
}

static const value *broadcast_to(typer *t, const builtin_use *use) {
    const value *x = tiled_operand(t, use, use->at[0]);
    int dtype = x->weak ? tiled_promote(t, x, x) : tiled_dtype_of(x);
    term *each = tiled_adapt(t, x, dtype);
    return tiled_make(t, tiled_broadcast(t, each, tiled_read_shape(t, use->at[1])), dtype);
}

static const value *permute(typer *t, const builtin_use *use) {
    const value *x = tiled_argument(t, use, use->at[0]);
    vm_list order = tiled_read_order(t, use->at[1], tiled_rank_of(x));
    return value_with_term(t, x, tiled_permute(t, x->term, order));
}

static const value *transpose(typer *t, const builtin_use *use) {
    const value *x = tiled_argument(t, use, use->at[0]);
    int rank = tiled_rank_of(x), axes[2] = {0, 1};
    if (!use->at[1] != !use->at[2] || (!use->at[1] && rank != 2))
        return typer_fail(t, "which axes of the shape %s are to be exchanged?\nname two of them",
                          tiled_shape_name(t, tiled_shape_of(x)));
    for (int i = 0; i < 2 && use->at[1]; i++)
        axes[i] = tiled_read_axis(t, use->at[1 + i], rank);
    vm_list order = vm_list_with(tiled_same_order(rank), axes[0], axes[1]);
    return value_with_term(t, x, tiled_permute(t, x->term, vm_list_with(order, axes[1], axes[0])));
}

static void check_part(typer *t, vm_shape whole, vm_shape part, term *const *index) {
    int rank = vm_list_length(whole);
    for (int d = 0; d < rank && !typer_failed(t); d++) {
        int spare = vm_list_at(whole, d) - vm_list_at(part, d);
        if (vm_list_length(part) != rank || spare < 0)
            typer_fail(t,
                       "a tile of shape %s has no part of shape %s\ngive as many extents, and "
                       "none that is larger",
                       tiled_shape_name(t, whole), tiled_shape_name(t, part));
        else if (term_is_constant(index[d]) && index[d]->bits >> spare)
            typer_fail(t,
                       "index %" PRId64 " is out of bounds for the parts of shape %s in a tile of "
                       "shape %s\nthe index counts parts, and along axis %d there are %d",
                       term_integer(index[d]), tiled_shape_name(t, part),
                       tiled_shape_name(t, whole), d, 1 << spare);
    }
}

static const value *extract(typer *t, const builtin_use *use) {
    const value *x = tiled_argument(t, use, use->at[0]);
    vm_shape wanted = tiled_read_shape(t, use->at[2]), part = wanted;
    for (int d = 0; !wanted && d < tiled_rank_of(x); d++)
        part = vm_list_with(part, d, 0);
    term *index[KERNEL_MAX_RANK];
    if (!tiled_read_index(t, use->at[1], tiled_rank_of(x), index))
        return t->no_value;
    check_part(t, tiled_shape_of(x), part, index);
    if (typer_failed(t))
        return t->no_value;
    return tiled_make(t, tiled_reshape(t, tiled_extract(t, x->term, index, part), wanted), x->tag);
}

static const value *cat(typer *t, const builtin_use *use) {
    const value *pair = sequence_spread(t, value_present(t, use->at[0]), 2);
    if (typer_failed(t))
        return t->no_value;
    const value *a = tiled_argument(t, use, pair->items[0]);
    const value *b = tiled_argument(t, use, pair->items[1]);
    int axis = tiled_read_axis(t, use->at[1], tiled_rank_of(a));
    if (typer_failed(t) || tiled_shape_of(a) != tiled_shape_of(b))
        return typer_fail(t, "cannot join the shapes %s and %s\ngive two tiles of one shape",
                          tiled_shape_name(t, tiled_shape_of(a)),
                          tiled_shape_name(t, tiled_shape_of(b)));
    int dtype = a->tag == b->tag ? a->tag : tiled_promote(t, a, b);
    term *first = tiled_convert(t, a, dtype);
    return tiled_make(t, tiled_cat(t, first, tiled_convert(t, b, dtype), axis), dtype);
}

const builtin builtin_tile_layout[] = {
    {"tile.full", full, "shape fill_value dtype", 0},
    {"tile.zeros", uniform, "shape dtype", 0},
    {"tile.ones", uniform, "shape dtype", 1},
    {"tile.arange", arange, "size ? dtype start step", 0},
    {"tile.ensure_constant", constant, "value", 0},
    {"tile.reshape", reshape, "x shape", 0},
    {"tile.expand_dims", expand_dims, "x axis", 0},
    {"tile.item", item, "x", 0},
    {"tile.broadcast_to", broadcast_to, "x shape", 0},
    {"tile.permute", permute, "x axes", 0},
    {"tile.transpose", transpose, "x ? axis0 axis1", 0},
    {"tile.extract", extract, "x index shape", 0},
    {"tile.cat", cat, "tiles axis", 0},
    {0},
};

/* ---- Members ---- */

const value *tiled_call(typer *t, const char *name, const value *a, const value *b) {
    return call_value(t, builtin_value(t, typer_format(t, "tile.%s", name), NULL),
                      value_of(t, VALUE_PACK, b ? 2 : 1, (const value *[]){a, b}));
}

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

const value *tiled_attribute(typer *t, const value *operand, const char *name) {
    int rank = tiled_rank_of(operand);
    if (strcmp(name, "shape") == 0) {
        const value *extents[KERNEL_MAX_RANK];
        for (int d = 0; d < rank; d++)
            extents[d] = value_int(t, vm_shape_extent(tiled_shape_of(operand), d));
        return value_of(t, VALUE_TUPLE, rank, extents);
    }
    if (strcmp(name, "ndim") == 0)
        return value_int(t, rank);
    if (strcmp(name, "dtype") == 0)
        return tiled_dtype_value(t, tiled_dtype_of(operand));
    if (strcmp(name, "T") == 0)
        return value_with_term(t, operand,
                               tiled_permute(t, operand->term, tiled_reversed_order(rank)));
    static const char *const methods[] = {"astype",  "reshape", "permute", "transpose",
                                          "extract", "item",    NULL};
    /* A number lacks these, since those of NumPy's numbers give other dtypes. */
    static const char *const reductions[] = {"sum", "prod", "min", "max", "argmin", "argmax", NULL};
    if (is_among(name, methods) || (rank && is_among(name, reductions)))
        return builtin_value(t, typer_format(t, "tile.%s", name), operand);
    return NULL;
}

const value *tiled_get(typer *t, const value *tile, const value *key) {
    const value *keys = tiled_items(t, key);
    vm_shape shape = tiled_shape_of(tile);
    for (int d = 0; d < keys->count && !typer_failed(t); d++) {
        if (keys->items[d]->kind == VALUE_NONE)
            shape = tiled_insert_axis(t, shape, d, 0);
        else if (!sequence_takes_all(keys->items[d]) || d >= vm_list_length(shape))
            typer_fail(t,
                       "a tile's index has `:` for its dimensions, and %s for new ones\ntake a "
                       "part of it with extract",
                       t->rules->none);
    }
    return reshaped(t, tile, shape);
}
