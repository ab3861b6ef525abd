/* Tiles as the language sees them, with cuTile's rules. A tile is a leaf whose term has a shape, so
 * merges and calls carry it as they do a number, and term.h's operations apply to each element.
 *
 * A tile with no dimensions is a number. So an "operand" here is either, and both have a term. */
#ifndef FRONTENDS_TYPING_TILE_TILE_H
#define FRONTENDS_TYPING_TILE_TILE_H

#include "frontends/typing/builtin.h"

/* ---- Elements ----
 *
 * A dtype is a kernel_type or TILE_TF32. The bytecode has no floats narrower than f32, so a tile of
 * those is an f32 term whose values have been rounded. */

enum { TILE_TF32 = KERNEL_BF16 + 1 };

static inline bool tiled_is_float(int dtype) {
    return dtype >= KERNEL_F32;
}

static inline int tiled_dtype_of(const value *operand) {
    return operand->kind == VALUE_TILE ? operand->tag : (int)term_type(operand->term);
}

const char *tiled_dtype_name(const typer *t, int dtype);

/* The dtype that an argument is or names; and a value that stands for one. */
int tiled_read_dtype(typer *t, const value *v);
const value *tiled_dtype_value(typer *t, int dtype);

/* A tile, or a strong number if the term has no shape. */
const value *tiled_make(typer *t, term *x, int dtype);

/* An argument that must be an operand; or that must be a tile. */
const value *tiled_operand(typer *t, const builtin_use *use, const value *v);
const value *tiled_argument(typer *t, const builtin_use *use, const value *v);

/* The dtype that an operation on two operands is done in. */
int tiled_promote(typer *t, const value *a, const value *b);

/* A term of f32 rounded to a narrower dtype. With any other dtype it is left as it is. */
term *tiled_round(typer *t, term *x, int dtype);

/* An operand as `astype` converts it; and the same, but that a weak integer must fit. */
term *tiled_convert(typer *t, const value *operand, int dtype);
term *tiled_adapt(typer *t, const value *operand, int dtype);

/* As tiled_convert, for an instruction that does the rounding itself. */
term *tiled_convert_unrounded(typer *t, const value *operand, int dtype);

/* ---- Shapes ---- */

static inline vm_shape tiled_shape_of(const value *operand) {
    return operand->term->type.shape;
}

static inline int tiled_rank_of(const value *operand) {
    return vm_list_length(tiled_shape_of(operand));
}

/* As the language writes it: "(4, 8)". */
const char *tiled_shape_name(typer *t, vm_shape shape);

/* A tuple's items, or any other value as the only one. */
const value *tiled_items(typer *t, const value *v);

/* Each reads an argument that must be known. An axis may count from the end. */
vm_shape tiled_read_shape(typer *t, const value *v);
int tiled_read_axis(typer *t, const value *v, int rank);
vm_list tiled_read_order(typer *t, const value *v, int rank);
bool tiled_read_flag(typer *t, const value *v); /* false if it is left out */

/* The same, but that a -1 stands for what is left of `whole`. */
vm_shape tiled_read_new_shape(typer *t, const value *v, vm_shape whole);

/* The terms of an index with an integer for each dimension. False, with a problem, if it is not. */
bool tiled_read_index(typer *t, const value *v, int rank, term **index);

/* The order that leaves each axis where it is; and the one that puts the last first. */
vm_list tiled_same_order(int rank);
vm_list tiled_reversed_order(int rank);

/* The shape with an extent of 2^bits put in at an axis; and without the axes in a set. */
vm_shape tiled_insert_axis(typer *t, vm_shape shape, int axis, int bits);
vm_shape tiled_drop_axes(vm_shape shape, unsigned axes);

/* What two shapes broadcast to; and a check that one broadcasts to the other. */
vm_shape tiled_common_shape(typer *t, vm_shape a, vm_shape b);
void tiled_check_broadcast(typer *t, vm_shape from, vm_shape to);

/* ---- Terms: each makes no instruction where none is needed ---- */

term *tiled_instruction(typer *t, kernel_op op, vm_type type, int count, term *const *operands);
term *tiled_broadcast(typer *t, term *x, vm_shape shape);
term *tiled_reshape(typer *t, term *x, vm_shape shape);
term *tiled_permute(typer *t, term *x, vm_list order);
term *tiled_iota(typer *t, vm_shape shape);
term *tiled_extract(typer *t, term *x, term *const *index, vm_shape part);
term *tiled_cat(typer *t, term *a, term *b, int axis);

/* ---- What the rest of the engine hands over ---- */

/* Any operation but NOT, IS, IN and LENGTH, with a tile for one operand at least. */
const value *tiled_operate(typer *t, kernel_operation operation, const value *a, const value *b);

/* Calls the builtin "tile.NAME". `b` may be NULL. */
const value *tiled_call(typer *t, const char *name, const value *a, const value *b);

/* An operand's `shape`, `astype` and the like, or NULL. */
const value *tiled_attribute(typer *t, const value *operand, const char *name);

/* tile[key], which can only add dimensions. */
const value *tiled_get(typer *t, const value *tile, const value *key);

#endif
