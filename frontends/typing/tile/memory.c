/* The builtins that move tiles to and from arrays: by the tile, and by the element. */
#include "frontends/typing/array.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/tile/tile.h"
#include "vm/opcode.h"

/* The first argument; or NULL, with a problem. */
static const value *array_in(typer *t, const builtin_use *use) {
    const value *array = value_not_none(t, use->at[0]);
    if (array->kind != VALUE_ARRAY)
        typer_fail(t, "%s() takes an array of real numbers, not %s\n%s", use->name,
                   value_name(t, array),
                   value_is_array(array) ? "give one of its fields, or its real or imag"
                                         : "give the array first");
    return typer_failed(t) ? NULL : array;
}

/* An operand that is to be an element of the array. NULL stands for zero. */
static term *as_element(typer *t, const builtin_use *use, const value *array, const value *v) {
    int dtype = array_type(array);
    v = v ? tiled_operand(t, use, v) : value_int(t, 0);
    if (tiled_is_float(tiled_dtype_of(v)) && !tiled_is_float(dtype))
        typer_fail(t, "%s() is given %s for an array of %s\nconvert it with astype", use->name,
                   value_name(t, v), tiled_dtype_name(t, dtype));
    bool writes = use->variant != KERNEL_OP_TILE_LOAD && use->variant != KERNEL_OP_GATHER;
    return (writes ? tiled_convert_unrounded : tiled_convert)(t, v, dtype);
}

/* Some of an array's elements: an index for each of its dimensions, and the shape that they make.
 */
typedef struct place {
    const value *array;
    term *index[KERNEL_MAX_RANK];
    vm_shape shape;
} place;

static term *move_elements(typer *t, kernel_op op, const place *at, int count,
                           term *const *operands) {
    const value *items[1 + KERNEL_MAX_RANK] = {at->array};
    int rank = array_rank(at->array);
    if (typer_failed(t))
        return t->no_term;
    for (int d = 0; d < rank; d++)
        items[1 + d] = tiled_make(t, at->index[d], KERNEL_I64);
    bool gives = op != KERNEL_OP_TILE_STORE && op != KERNEL_OP_SCATTER;
    term *made = element_access(t, op, gives ? vm_loaded_as(array_type(at->array)) : 0,
                                value_of(t, VALUE_ELEMENT, 1 + rank, items), count, operands);
    if (gives && !typer_failed(t))
        made->type.shape = at->shape;
    return made;
}

/* ---- By the tile ---- */

/* For each axis of a tile, the array's. */
static vm_list read_order(typer *t, const value *v, int rank) {
    static const char *const layouts[] = {"C", "F", NULL};
    if (v && v->kind != VALUE_STRING)
        return tiled_read_order(t, v, rank);
    bool reversed = v && builtin_choice(t, v, "the order", layouts);
    return reversed ? tiled_reversed_order(rank) : tiled_same_order(rank);
}

static void check_rank(typer *t, const value *array, vm_shape shape) {
    if (shape && vm_list_length(shape) != array_rank(array))
        typer_fail(t,
                   "a tile of shape %s does not suit a %s\ngive the tile as many dimensions, which "
                   "may have an extent of 1",
                   tiled_shape_name(t, shape), value_name(t, array));
}

/* The bytecode's tiles have their axes in the order that the array is stored in. */
typedef struct tiling {
    place at;
    vm_list to_stored, from_stored; /* the orders that permute a tile either way */
} tiling;

static tiling read_tiling(typer *t, const builtin_use *use, const value *array, vm_shape shape) {
    int rank = array_rank(array);
    vm_list order = read_order(t, use->at[3], rank);
    tiling found = {.at.array = array, .to_stored = tiled_same_order(rank)};
    term *index[KERNEL_MAX_RANK];
    check_rank(t, array, shape);
    if (!tiled_read_index(t, use->at[1], rank, index))
        return found;
    for (int d = 0; d < rank; d++) {
        int stored = array_stored_dimension(array, vm_list_at(order, d));
        found.at.index[vm_list_at(order, d)] = index[d];
        found.from_stored = vm_list_with(found.from_stored, d, stored);
        found.to_stored = vm_list_with(found.to_stored, stored, d);
    }
    found.at.shape = shape ? vm_permute(shape, found.to_stored) : 0;
    return found;
}

static const value *load(typer *t, const builtin_use *use) {
    const value *array = array_in(t, use);
    if (!array)
        return t->no_value;
    vm_shape shape = tiled_read_shape(t, use->at[2]);
    tiling tiles = read_tiling(t, use, array, shape);
    term *padding =
        as_element(t, use, array, use->at[4] ? scalar_real(t, use->at[4], "the padding") : NULL);
    term *x =
        move_elements(t, shape ? KERNEL_OP_TILE_LOAD : KERNEL_OP_GATHER, &tiles.at, 1, &padding);
    return tiled_make(t, shape ? tiled_permute(t, x, tiles.from_stored) : x, array_type(array));
}

static const value *store(typer *t, const builtin_use *use) {
    const value *array = array_in(t, use);
    if (!array)
        return t->no_value;
    term *x = as_element(t, use, array, use->at[2]);
    vm_shape shape = x->type.shape;
    tiling tiles = read_tiling(t, use, array, shape);
    x = shape ? tiled_permute(t, x, tiles.to_stored) : x;
    move_elements(t, shape ? KERNEL_OP_TILE_STORE : KERNEL_OP_SCATTER, &tiles.at, 1, &x);
    return builtin_nothing(t);
}

static const value *count_tiles(typer *t, const builtin_use *use) {
    const value *array = array_in(t, use);
    if (!array)
        return t->no_value;
    int axis = tiled_read_axis(t, use->at[1], array_rank(array));
    vm_shape shape = tiled_read_shape(t, use->at[2]);
    vm_list order = read_order(t, use->at[3], array_rank(array));
    check_rank(t, array, shape);
    int64_t size = shape && !typer_failed(t) ? vm_shape_extent(shape, axis) : 1;
    term *extent = array_extent(t, array, vm_list_at(order, axis));
    term *rounded_up = term_with(t, KERNEL_OP_ADD, extent, size - 1);
    return value_number(t, term_with(t, KERNEL_OP_FLOOR_DIV, rounded_up, size), true);
}

/* ---- By the element ---- */

/* False, with a problem, if the arguments name no elements. What is masked out has the index -1. */
static bool read_place(typer *t, const builtin_use *use, const value *mask, place *at) {
    *at = (place){.array = array_in(t, use)};
    const value *indices = tiled_items(t, use->at[1]);
    if (!at->array)
        return false;
    if (indices->count != array_rank(at->array))
        typer_fail(t,
                   "%s() has indices for %d dimensions of a %s\ngive a tile or an integer for each",
                   use->name, indices->count, value_name(t, at->array));
    for (int d = 0; d < indices->count && !typer_failed(t); d++) {
        const value *index = tiled_operand(t, use, indices->items[d]);
        if (!vm_is_integer(tiled_dtype_of(index)))
            typer_fail(t, "an index must be of integers, not %s\nconvert it with astype",
                       value_name(t, index));
        at->shape = tiled_common_shape(t, at->shape, tiled_shape_of(index));
        at->index[d] = term_convert(t, index->term, KERNEL_I64);
    }
    if (mask && !typer_failed(t)) {
        term *chosen = tiled_convert(t, tiled_operand(t, use, mask), KERNEL_BOOL);
        tiled_check_broadcast(t, chosen->type.shape, at->shape);
        at->index[0] = term_select(t, chosen, at->index[0], term_i64(t, -1));
    }
    return !typer_failed(t);
}

static term *value_for(typer *t, const builtin_use *use, const place *at, const value *v) {
    term *x = as_element(t, use, at->array, v);
    tiled_check_broadcast(t, x->type.shape, at->shape);
    return x;
}

static const value *gather(typer *t, const builtin_use *use) {
    place at;
    if (use->at[3] && use->at[4])
        typer_fail(t, "%s() is given its padding twice\ngive it once", use->name);
    if (!read_place(t, use, use->at[2], &at))
        return t->no_value;
    term *padding = value_for(t, use, &at, use->at[3] ? use->at[3] : use->at[4]);
    return tiled_make(t, move_elements(t, KERNEL_OP_GATHER, &at, 1, &padding),
                      array_type(at.array));
}

static const value *scatter(typer *t, const builtin_use *use) {
    place at;
    if (read_place(t, use, use->at[3], &at))
        move_elements(t, KERNEL_OP_SCATTER, &at, 1, (term *[]){value_for(t, use, &at, use->at[2])});
    return builtin_nothing(t);
}

/* ---- Atomics ---- */

static term *is_inside(typer *t, const place *at) {
    term *inside = term_bool(t, true);
    for (int d = 0; d < array_rank(at->array); d++) {
        term *extent = term_convert(t, array_extent(t, at->array, d), KERNEL_U64);
        term *below =
            term_binary(t, KERNEL_OP_LT, term_convert(t, at->index[d], KERNEL_U64), extent);
        inside = term_binary(t, KERNEL_OP_AND, inside, below);
    }
    return inside;
}

static term *update(typer *t, const builtin_use *use, const place *at, term *const *operands) {
    kernel_op op = (kernel_op)use->variant;
    term *made = move_elements(t, op, at, vm_atomic_arity(op), operands);
    int order = 2 + vm_atomic_arity(op);
    builtin_set_ordering(t, made, use, order);
    made->order = use->at[order] ? made->order : KERNEL_ACQ_REL;
    return made;
}

/* An atomic on scalars would trap outside the array, so it is skipped there. */
static term *update_one(typer *t, const builtin_use *use, const place *at, term *const *operands,
                        term *otherwise) {
    term *old = term_cell(t, otherwise);
    int outside = term_label(t);
    term_jump(t, term_unary(t, KERNEL_OP_NOT, is_inside(t, at)), outside);
    term_assign(t, old, update(t, use, at, operands));
    term_place(t, outside);
    return term_read(t, old);
}

static const value *atomic(typer *t, const builtin_use *use) {
    kernel_op op = (kernel_op)use->variant;
    place at;
    if (!read_place(t, use, NULL, &at))
        return t->no_value;
    kernel_type type = array_type(at.array);
    if (!builtin_check_atomic(t, use, type, false))
        return t->no_value;
    bool compares = op == KERNEL_OP_ATOMIC_CAS;
    term *operands[2] = {value_for(t, use, &at, use->at[2])};
    operands[1] = compares ? value_for(t, use, &at, use->at[3]) : NULL;
    if (!at.shape)
        return tiled_make(
            t, update_one(t, use, &at, operands, compares ? operands[0] : term_int(t, type, 0)),
            type);
    term *old = update(t, use, &at, operands);
    return tiled_make(t, compares ? term_select(t, is_inside(t, &at), old, operands[0]) : old,
                      type);
}

// clang-format off
#define ATOMIC(name, op) \
    {"tile.atomic_" name, atomic, "array indices update ? order scope", KERNEL_OP_ATOMIC_##op}

const builtin builtin_tile_memory[] = {
    {"tile.load", load, "array index shape ? order padding", KERNEL_OP_TILE_LOAD},
    {"tile.store", store, "array index tile ? order", KERNEL_OP_TILE_STORE},
    {"tile.num_tiles", count_tiles, "array axis shape ? order", 0},
    {"tile.gather", gather, "array indices ? mask padding padding_value", KERNEL_OP_GATHER},
    {"tile.scatter", scatter, "array indices value ? mask", KERNEL_OP_SCATTER},
    {"tile.atomic_cas", atomic, "array indices expected desired ? order scope", KERNEL_OP_ATOMIC_CAS},
    ATOMIC("add", ADD), ATOMIC("min", MIN), ATOMIC("max", MAX), ATOMIC("xchg", EXCHANGE),
    ATOMIC("and", AND), ATOMIC("or", OR), ATOMIC("xor", XOR),
    {0},
};
// clang-format on
