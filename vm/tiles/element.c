/* Writes the code for one element of a tile. */
#include "vm/tiles/writer.h"

tile_variable tile_scalar(tile_writer *w, tile_node *node) {
    if (node->kind != TILE_CONSTANT)
        return node->variable;
    if (node->type.rank)
        return tile_declare(w, node->type);
    tile_put_bits(w, node->type.element, node->step.bits);
    return tile_keep(w, node->type);
}

tile_variable tile_element(tile_writer *w, tile_node *node, const tile_place *place) {
    if (node->kind == TILE_CONSTANT || !node->type.shape || tile_failed(w->g))
        return tile_scalar(w, node);
    for (uint32_t i = w->known.count; i-- > 0;)
        if (w->known.at[i].node == node && tile_same_place(&w->known.at[i].place, place))
            return w->known.at[i].value;
    tile_variable value =
        node->buffer ? tile_read(w, node->buffer, place) : tile_compute(w, node, place);
    (void)VECTOR_PUSH(w->g->memory, &w->known, {node, *place, value});
    return value;
}

/* The element of an operand that broadcasts to that place of its user. */
static tile_variable operand_at(tile_writer *w, tile_node *user, uint32_t index,
                                const tile_place *place) {
    vm_shape whole = user->type.shape, own = user->operands[index]->type.shape;
    int lead = vm_list_length(whole) - vm_list_length(own);
    tile_mask kept = 0;
    for (int d = 0; d < vm_list_length(own); d++)
        kept |= vm_list_at(own, d) ? tile_dimension(whole, lead + d) : 0;
    tile_place at = tile_pick(place, kept);
    return tile_element(w, user->operands[index], &at);
}

static tile_variable apply(tile_writer *w, tile_node *node, const tile_place *place) {
    tile_variable *values = ARENA_NEW(w->g->memory, tile_variable, node->count);
    for (uint32_t i = 0; values && i < node->count; i++)
        values[i] = operand_at(w, node, i, place);
    for (uint32_t i = 0; values && i < node->count; i++)
        tile_get(w, values[i]);
    w->line = node->step.line;
    tile_put(w, node->step);
    return tile_keep(w, node->type);
}

/* ---- Views ---- */

static tile_variable permute(tile_writer *w, tile_node *node, const tile_place *place) {
    tile_node *source = node->operands[0];
    tile_place at = *place;
    for (int d = 0; d < vm_list_length(node->type.shape); d++)
        at = tile_deposit(
            &at, tile_dimension(source->type.shape, vm_list_at((vm_list)node->step.bits, d)),
            tile_pick(place, tile_dimension(node->type.shape, d)));
    return tile_element(w, source, &at);
}

static int part_bits(const tile_node *extract, int d) {
    return vm_list_at(extract->operands[0]->type.shape, d) - vm_list_at(extract->type.shape, d);
}

static tile_variable extract(tile_writer *w, tile_node *node, const tile_place *place) {
    tile_place at = *place;
    for (int d = 0; d < vm_list_length(node->type.shape); d++)
        at = tile_insert(&at, vm_shape_bits(node->type.shape, d),
                         tile_bits_of(node->corner[d], part_bits(node, d)));
    return tile_element(w, node->operands[0], &at);
}

static tile_variable cat(tile_writer *w, tile_node *node, const tile_place *place) {
    tile_mask side = 1U << (vm_shape_bits(node->type.shape, (int)node->step.bits) - 1);
    tile_place at = tile_pick(place, ~side);
    tile_bit which = tile_pick(place, side).at[0];
    if (!which.width)
        return tile_element(w, node->operands[which.bit], &at);
    tile_variable first = tile_element(w, node->operands[0], &at);
    tile_variable second = tile_element(w, node->operands[1], &at);
    tile_get(w, first);
    tile_get(w, second);
    tile_put_number(w, tile_pick(place, side));
    tile_put_with(w, KERNEL_OP_EQ, 0);
    tile_put_op(w, KERNEL_OP_SELECT, node->type.element);
    return tile_keep(w, node->type);
}

/* ---- Arrays ---- */

/* An element of the array that is a node's first operand. */
typedef struct access {
    tile_variable array, index[KERNEL_MAX_RANK];
    bool guarded; /* it may be outside */
} access;

static access access_at(tile_writer *w, tile_node *node, const tile_place *place) {
    bool counts_tiles =
        node->step.op == KERNEL_OP_TILE_LOAD || node->step.op == KERNEL_OP_TILE_STORE;
    access a = {tile_scalar(w, node->operands[0]), .guarded = !counts_tiles || !w->interior};
    w->needs_barrier |= !node->operands[0]->constant;
    for (int d = 0; d < a.array.type.rank; d++) {
        if (!counts_tiles) {
            a.index[d] = operand_at(w, node, 1U + d, place);
            continue;
        }
        tile_get(w, node->corner[d]);
        tile_put_number(w, tile_pick(place, tile_dimension(node->type.shape, d)));
        tile_put_op(w, KERNEL_OP_ADD, KERNEL_I64);
        a.index[d] = tile_keep(w, vm_scalar(KERNEL_I64));
    }
    return a;
}

/* Opens a region that runs if the element is inside the array, unless it is sure to be. */
static access open_access(tile_writer *w, tile_node *node, const tile_place *place) {
    access a = access_at(w, node, place);
    for (int d = 0; a.guarded && d < a.array.type.rank; d++) {
        tile_get(w, a.index[d]);
        tile_put_convert(w, KERNEL_I64, KERNEL_U64);
        tile_put_extent(w, a.array, d);
        tile_put_convert(w, KERNEL_I64, KERNEL_U64);
        tile_put_op(w, KERNEL_OP_LT, KERNEL_U64);
        if (d)
            tile_put_op(w, KERNEL_OP_AND, KERNEL_BOOL);
    }
    if (a.guarded)
        tile_put_control(w, KERNEL_OP_IF);
    return a;
}

static void put_element(tile_writer *w, const access *a) {
    tile_get(w, a->array);
    for (int d = 0; d < a->array.type.rank; d++)
        tile_get(w, a->index[d]);
}

static void close_access(tile_writer *w, const access *a) {
    if (a->guarded)
        tile_put_control(w, KERNEL_OP_END);
}

void tile_put_origin(tile_writer *w, tile_node *load, const tile_place *place) {
    access a = access_at(w, load, place);
    put_element(w, &a);
}

static tile_variable load(tile_writer *w, tile_node *node, const tile_place *place) {
    tile_get(w, operand_at(w, node, node->count - 1, place));
    tile_variable value = tile_keep(w, node->type);
    access a = open_access(w, node, place);
    w->line = node->step.line;
    put_element(w, &a);
    tile_put(w, (vm_step){KERNEL_OP_LOAD, .type = a.array.type, .proven = true});
    if (node->type.element != vm_stored_as(a.array.type.element))
        tile_put_loaded(w, a.array.type.element);
    tile_set(w, value);
    close_access(w, &a);
    return value;
}

/* An element that is dropped is not computed. Nothing follows that could want what it knew. */
static void store(tile_writer *w, tile_node *node, const tile_place *place) {
    access a = open_access(w, node, place);
    tile_variable value = operand_at(w, node, node->count - 1, place);
    w->line = node->step.line;
    put_element(w, &a);
    tile_get(w, value);
    tile_put_stored(w, a.array.type.element);
    tile_put(w, (vm_step){KERNEL_OP_STORE, .type = a.array.type, .proven = true});
    close_access(w, &a);
}

/* Stores the neighbours whose places differ from this one in the lowest bit at most. */
static void store_pair(tile_writer *w, tile_node *node, const tile_place *place) {
    tile_variable values[2];
    for (uint32_t i = 0; i < 2; i++) {
        tile_place at = tile_deposit(place, 1, tile_fixed(i, 1));
        if (w->interior) {
            values[i] = operand_at(w, node, node->count - 1, &at);
        } else {
            store(w, node, &at);
            w->known.count = 0;
        }
    }
    if (!w->interior)
        return;
    access a = access_at(w, node, place);
    w->line = node->step.line;
    put_element(w, &a);
    for (int i = 0; i < 2; i++) {
        tile_get(w, values[i]);
        tile_put_stored(w, a.array.type.element);
    }
    tile_put(w, (vm_step){KERNEL_OP_VSTORE, .type = a.array.type, .proven = true, .index = 2});
}

static tile_variable update(tile_writer *w, tile_node *node, const tile_place *place) {
    vm_step step = node->step;
    tile_put_bits(w, vm_stored_as(step.type.element), 0);
    tile_variable old = tile_keep(w, vm_scalar(vm_stored_as(step.type.element))), values[2];
    access a = open_access(w, node, place);
    int count = vm_atomic_arity(step.op);
    for (int i = 0; i < count; i++)
        values[i] = operand_at(w, node, node->count - count + i, place);
    w->line = step.line;
    put_element(w, &a);
    for (int i = 0; i < count; i++)
        tile_get(w, values[i]);
    step.proven = true;
    tile_put(w, step);
    if (step.dropped)
        tile_put(w, (vm_step){KERNEL_OP_DROP, .type = old.type});
    else if (node->type.element)
        tile_set(w, old);
    close_access(w, &a);
    return old;
}

tile_variable tile_compute(tile_writer *w, tile_node *node, const tile_place *place) {
    switch (node->step.op) {
    case KERNEL_OP_TILE_LOAD:
    case KERNEL_OP_GATHER: return load(w, node, place);
    case KERNEL_OP_TILE_STORE:
    case KERNEL_OP_SCATTER: store(w, node, place); return (tile_variable){0};
    case KERNEL_OP_IOTA: tile_put_number(w, *place); return tile_keep(w, node->type);
    case KERNEL_OP_BROADCAST: return operand_at(w, node, 0, place);
    case KERNEL_OP_RESHAPE: return tile_element(w, node->operands[0], place);
    case KERNEL_OP_PERMUTE: return permute(w, node, place);
    case KERNEL_OP_EXTRACT: return extract(w, node, place);
    case KERNEL_OP_CAT: return cat(w, node, place);
    default:
        return (vm_opcodes[node->step.op].kind == VM_KIND_ATOMIC ? update : apply)(w, node, place);
    }
}

/* Tensor cores leave each item with pairs of neighbours. */
void tile_perform(tile_writer *w, tile_node *node) {
    tile_sweep s = tile_sweep_over(w, node->type.shape, node);
    s.unrolled = node->step.op == KERNEL_OP_TILE_STORE && s.layout && !(s.layout & 1);
    while (tile_next_version(w, &s)) {
        if (s.unrolled)
            store_pair(w, node, &s.place);
        else
            tile_compute(w, node, &s.place);
    }
}

/* ---- What is the same for all elements ---- */

static void anchor_part(tile_writer *w, tile_node *node, int d) {
    node->corner[d] = tile_scalar(w, node->operands[1 + d]);
    tile_get(w, node->corner[d]);
    tile_put_with(w, KERNEL_OP_SHR, part_bits(node, d));
    tile_put_with(w, KERNEL_OP_EQ, 0);
    tile_put(w, (vm_step){KERNEL_OP_ASSERT, .type = vm_scalar(KERNEL_BOOL),
                          .message = "'extract' names a part outside its tile"});
}

/* Pushes whether the tile is inside along that dimension. The index is clamped, lest it wrap. */
static void anchor_tile(tile_writer *w, tile_node *node, int d) {
    int64_t extent = vm_shape_extent(node->type.shape, d);
    tile_variable array = tile_scalar(w, node->operands[0]);
    tile_get(w, tile_scalar(w, node->operands[1 + d]));
    tile_put_with(w, KERNEL_OP_MAX, -1);
    tile_put_with(w, KERNEL_OP_MIN, INT64_MAX / extent - 1);
    tile_put_with(w, KERNEL_OP_MUL, extent);
    node->corner[d] = tile_keep(w, vm_scalar(KERNEL_I64));
    tile_get(w, node->corner[d]);
    tile_put_with(w, KERNEL_OP_GE, 0);
    tile_get(w, node->corner[d]);
    tile_put_with(w, KERNEL_OP_ADD, extent);
    tile_put_extent(w, array, d);
    tile_put_op(w, KERNEL_OP_LE, KERNEL_I64);
    tile_put_op(w, KERNEL_OP_AND, KERNEL_BOOL);
}

void tile_anchor(tile_writer *w, tile_node *node) {
    int rank = vm_list_length(node->type.shape);
    for (int d = 0; node->step.op == KERNEL_OP_EXTRACT && d < rank; d++)
        anchor_part(w, node, d);
    if (node->step.op != KERNEL_OP_TILE_LOAD && node->step.op != KERNEL_OP_TILE_STORE)
        return;
    tile_put_bits(w, KERNEL_BOOL, true);
    for (int d = 0; d < rank; d++) {
        anchor_tile(w, node, d);
        tile_put_op(w, KERNEL_OP_AND, KERNEL_BOOL);
    }
    node->variable = tile_keep(w, vm_scalar(KERNEL_BOOL));
}
