/* Shapes: reads them from arguments, checks them, and makes the terms that change them. */
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"
#include "frontends/typing/tile/tile.h"

#include <inttypes.h>

const char *tiled_shape_name(typer *t, vm_shape shape) {
    char text[sizeof(vm_list_name)] = "";
    int rank = vm_list_length(shape);
    for (int d = 0; d < rank; d++)
        text_append(text, sizeof text, "%s%" PRId64, d ? ", " : "", vm_shape_extent(shape, d));
    return typer_format(t, "(%s%s)", text, rank == 1 ? "," : "");
}

/* The shape itself; or none, with a problem, if it is too large. */
static vm_shape within_limit(typer *t, vm_shape shape) {
    if (vm_shape_bits(shape, 0) > VM_MAX_TILE_BITS)
        typer_fail(t,
                   "a tile of shape %s is past the limit of %d elements\nloop over smaller tiles",
                   tiled_shape_name(t, shape), KERNEL_MAX_TILE);
    return typer_failed(t) ? 0 : shape;
}

vm_shape tiled_insert_axis(typer *t, vm_shape shape, int axis, int bits) {
    int rank = vm_list_length(shape);
    if (rank == KERNEL_MAX_RANK)
        typer_fail(t, "a tile has at most %d dimensions\nmerge some with reshape", KERNEL_MAX_RANK);
    vm_shape longer = 0;
    for (int d = 0; d <= rank && !typer_failed(t); d++)
        longer = vm_list_with(longer, d, d == axis ? bits : vm_list_at(shape, d - (d > axis)));
    return longer;
}

vm_shape tiled_drop_axes(vm_shape shape, unsigned axes) {
    vm_shape rest = 0;
    for (int d = 0; d < vm_list_length(shape); d++)
        if (!(axes >> d & 1))
            rest = vm_list_with(rest, vm_list_length(rest), vm_list_at(shape, d));
    return rest;
}

vm_shape tiled_common_shape(typer *t, vm_shape a, vm_shape b) {
    vm_shape both = a;
    if (!vm_broadcast(&both, b))
        typer_fail(t,
                   "the shapes %s and %s do not broadcast together\ncounted from the last, each "
                   "two extents must be equal, or one of them 1",
                   tiled_shape_name(t, a), tiled_shape_name(t, b));
    return within_limit(t, both);
}

void tiled_check_broadcast(typer *t, vm_shape from, vm_shape to) {
    vm_shape both = to;
    if (!vm_broadcast(&both, from) || both != to)
        typer_fail(t,
                   "the shape %s does not broadcast to %s\nonly extents of 1 can grow, and new "
                   "dimensions come first",
                   tiled_shape_name(t, from), tiled_shape_name(t, to));
}

vm_list tiled_same_order(int rank) {
    vm_list order = 0;
    for (int d = 0; d < rank; d++)
        order = vm_list_with(order, d, d);
    return order;
}

vm_list tiled_reversed_order(int rank) {
    vm_list order = 0;
    for (int d = 0; d < rank; d++)
        order = vm_list_with(order, d, rank - 1 - d);
    return order;
}

/* ---- Arguments ---- */

const value *tiled_items(typer *t, const value *v) {
    v = value_present(t, v);
    return sequence_is_tuple(v) ? sequence_tuple(t, v) : value_of(t, VALUE_TUPLE, 1, &v);
}

/* Unless `free_axis` is NULL, one extent may be -1. It reads as 1, and its axis is put there. */
static vm_shape read_extents(typer *t, const value *v, int *free_axis) {
    const value *extents = tiled_items(t, v);
    pin_request_all(t, extents);
    vm_shape shape = 0;
    for (int d = 0; d < extents->count && !typer_failed(t); d++) {
        int64_t extent = pin_integer(t, extents->items[d], "a tile's shape");
        if (extent == -1 && free_axis && *free_axis < 0) {
            *free_axis = d;
            extent = 1;
        }
        if (extent < 1 || extent > KERNEL_MAX_TILE || extent & (extent - 1))
            typer_fail(t,
                       "a tile's extent must be a power of two from 1 to %d, not %" PRId64
                       "\nround it up: loads are padded, and stores clipped",
                       KERNEL_MAX_TILE, extent);
        else
            shape = tiled_insert_axis(t, shape, d, __builtin_ctzll((uint64_t)extent));
    }
    return within_limit(t, shape);
}

vm_shape tiled_read_shape(typer *t, const value *v) {
    return read_extents(t, v, NULL);
}

vm_shape tiled_read_new_shape(typer *t, const value *v, vm_shape whole) {
    int free_axis = -1;
    vm_shape shape = read_extents(t, v, &free_axis);
    int left = vm_shape_bits(whole, 0) - vm_shape_bits(shape, 0);
    return free_axis >= 0 && left > 0 && shape ? vm_list_with(shape, free_axis, left) : shape;
}

int tiled_read_axis(typer *t, const value *v, int rank) {
    int64_t axis = pin_integer(t, v, "an axis");
    if (axis < -rank || axis >= rank)
        typer_fail(t, "there is no axis %" PRId64 " among %d\ncount from 0, or back from -1", axis,
                   rank);
    return typer_failed(t) ? 0 : (int)(axis < 0 ? axis + rank : axis);
}

vm_list tiled_read_order(typer *t, const value *v, int rank) {
    const value *axes = tiled_items(t, v);
    vm_list order = 0;
    unsigned named = 0;
    for (int d = 0; d < rank && axes->count == rank; d++) {
        order = vm_list_with(order, d, tiled_read_axis(t, axes->items[d], rank));
        named |= 1U << vm_list_at(order, d);
    }
    if (named + 1 != 1U << rank)
        typer_fail(t, "this is not an order of %d axes\nname each of them once", rank);
    return typer_failed(t) ? tiled_same_order(rank) : order;
}

bool tiled_read_flag(typer *t, const value *v) {
    return v && pin_integer(t, v, "this option");
}

bool tiled_read_index(typer *t, const value *v, int rank, term **index) {
    const value *items = tiled_items(t, v);
    if (items->count != rank)
        typer_fail(t,
                   "the index has a length of %d, and not %d\ngive an integer for each dimension",
                   items->count, rank);
    for (int d = 0; d < rank && !typer_failed(t); d++)
        index[d] = scalar_index(t, items->items[d], "the index of a tile");
    return !typer_failed(t);
}

/* ---- Terms ---- */

term *tiled_instruction(typer *t, kernel_op op, vm_type type, int count, term *const *operands) {
    type.shape = within_limit(t, type.shape);
    return term_append(t, TERM_PURE, op, type, count, operands);
}

static term *rearrange(typer *t, kernel_op op, vm_shape shape, int count, term *const *operands) {
    return tiled_instruction(t, op, (vm_type){term_type(*operands), .shape = shape}, count,
                             operands);
}

term *tiled_broadcast(typer *t, term *x, vm_shape shape) {
    tiled_check_broadcast(t, x->type.shape, shape);
    return x->type.shape == shape ? x : rearrange(t, KERNEL_OP_BROADCAST, shape, 1, &x);
}

term *tiled_reshape(typer *t, term *x, vm_shape shape) {
    if (vm_shape_bits(x->type.shape, 0) != vm_shape_bits(shape, 0))
        typer_fail(t, "cannot reshape %s to %s\ngive a shape with as many elements",
                   tiled_shape_name(t, x->type.shape), tiled_shape_name(t, shape));
    return x->type.shape == shape ? x : rearrange(t, KERNEL_OP_RESHAPE, shape, 1, &x);
}

term *tiled_permute(typer *t, term *x, vm_list order) {
    if (typer_failed(t) || order == tiled_same_order(vm_list_length(order)))
        return x;
    term *made = rearrange(t, KERNEL_OP_PERMUTE, vm_permute(x->type.shape, order), 1, &x);
    made->bits = order;
    return made;
}

term *tiled_iota(typer *t, vm_shape shape) {
    if (!shape)
        return term_i64(t, 0);
    term *made =
        tiled_instruction(t, KERNEL_OP_IOTA, (vm_type){KERNEL_I64, .shape = shape}, 0, NULL);
    made->natural = true;
    return made;
}

term *tiled_extract(typer *t, term *x, term *const *index, vm_shape part) {
    term *operands[1 + KERNEL_MAX_RANK] = {x};
    int rank = vm_list_length(part);
    bool may_trap = false;
    for (int d = 0; d < rank; d++) {
        operands[1 + d] = index[d];
        may_trap |= !term_is_constant(index[d]);
    }
    return term_append(t, may_trap ? TERM_EFFECT : TERM_PURE, KERNEL_OP_EXTRACT,
                       (vm_type){term_type(x), .shape = part}, 1 + rank, operands);
}

term *tiled_cat(typer *t, term *a, term *b, int axis) {
    vm_shape shape = vm_list_with(a->type.shape, axis, vm_list_at(a->type.shape, axis) + 1);
    term *made = rearrange(t, KERNEL_OP_CAT, shape, 2, (term *[]){a, b});
    made->bits = (uint64_t)axis;
    return made;
}
