/* Lowers what works on arrays. A reference is several values, and an access is its checks, the
 * offset that is made from them, and one instruction that moves the element. */
#include "translator/lowering.h"

#include "vm/ordering.h"
#include "vm/tiles/fragment.h"

#include <string.h>

typedef struct reference {
    int rank;
    ir_value array, offset, extent[KERNEL_MAX_RANK], stride[KERNEL_MAX_RANK];
} reference;

static reference pop_reference(lowering *l, vm_type type) {
    reference r = {.rank = type.rank};
    lower_pop_many(l, r.rank, r.stride);
    lower_pop_many(l, r.rank, r.extent);
    r.offset = lower_pop(l);
    r.array = lower_pop(l);
    return r;
}

static void push_reference(lowering *l, const reference *r) {
    lower_push(l, r->array);
    lower_push(l, r->offset);
    lower_push_many(l, r->rank, r->extent);
    lower_push_many(l, r->rank, r->stride);
}

static ir_value check(lowering *l, const reference *r, vm_fault fault, uint32_t dimension,
                      ir_value index, ir_value extent) {
    uint32_t site =
        lower_site(l, (vm_site){.fault = fault, .dimension = dimension, .rank = r->rank});
    return IR_EMIT(l->f, IR_CHECK, ir_scalar(KERNEL_I64), site, index, extent, r->array);
}

static void advance(lowering *l, reference *r, uint32_t d, ir_value count) {
    ir_value bytes = ir_binary(l->f, KERNEL_OP_MUL, count, r->stride[d]);
    r->offset = ir_binary(l->f, KERNEL_OP_ADD, r->offset, bytes);
}

/* ---- Views ---- */

static void pick(lowering *l, reference *r, uint32_t d, ir_value index) {
    advance(l, r, d, check(l, r, VM_FAULT_INDEX, d, index, r->extent[d]));
    r->rank--;
    memmove(&r->extent[d], &r->extent[d + 1], (r->rank - d) * sizeof(ir_value));
    memmove(&r->stride[d], &r->stride[d + 1], (r->rank - d) * sizeof(ir_value));
}

static void slice(lowering *l, reference *r, uint32_t d, ir_value start, ir_value stop) {
    ir_value one = ir_i64(l->f, 1);
    stop = check(l, r, VM_FAULT_SLICE, d, stop, ir_binary(l->f, KERNEL_OP_ADD, r->extent[d], one));
    start = check(l, r, VM_FAULT_SLICE, d, start, ir_binary(l->f, KERNEL_OP_ADD, stop, one));
    advance(l, r, d, start);
    r->extent[d] = ir_binary(l->f, KERNEL_OP_SUB, stop, start);
}

static void step_through(lowering *l, reference *r, uint32_t d, ir_value n) {
    ir_function *f = l->f;
    lower_assert_divisor(l, n);
    ir_value zero = ir_i64(f, 0), one = ir_i64(f, 1);
    ir_value last = ir_binary(f, KERNEL_OP_SUB, r->extent[d], one);
    advance(l, r, d, ir_select(f, last, zero, ir_binary(f, KERNEL_OP_LT, n, zero)));
    ir_value steps = ir_binary(f, KERNEL_OP_DIV, ir_convert(f, last, KERNEL_U64),
                               ir_convert(f, ir_unary(f, KERNEL_OP_ABS, n), KERNEL_U64));
    ir_value count = ir_binary(f, KERNEL_OP_ADD, ir_convert(f, steps, KERNEL_I64), one);
    r->extent[d] = ir_select(f, zero, count, ir_binary(f, KERNEL_OP_LT, last, zero));
    r->stride[d] = ir_binary(f, KERNEL_OP_MUL, r->stride[d], n);
}

static ir_value has_aligned_packs(ir_function *f, const reference *r, const vm_step *step) {
    const ir_target_traits *target = &f->context->target;
    if (!target->packs || (target->aligned_rows && step->proven))
        return ir_i64(f, target->packs);
    ir_value size = ir_i64(f, (int64_t)kernel_type_size(step->type.element));
    ir_value odd = ir_binary(f, KERNEL_OP_XOR, r->stride[r->rank - 1], size);
    for (int d = 0; d < r->rank - 1; d++)
        odd = ir_binary(f, KERNEL_OP_OR, odd,
                        ir_binary(f, KERNEL_OP_AND, r->stride[d], ir_i64(f, VM_PACK_BYTES - 1)));
    return ir_convert(
        f,
        ir_binary(f, KERNEL_OP_AND, ir_binary(f, KERNEL_OP_EQ, odd, ir_i64(f, 0)),
                  IR_EMIT(f, IR_ALIGNED, ir_scalar(KERNEL_BOOL), 0, r->array, r->offset)),
        KERNEL_I64);
}

static void lower_view(lowering *l, const vm_step *step) {
    ir_value operands[2] = {0};
    lower_pop_many(l, vm_arity(step->op) - 1, operands);
    reference r = pop_reference(l, step->type);
    switch (step->op) {
    case KERNEL_OP_EXTENT:
        lower_push(l, step->route ? has_aligned_packs(l->f, &r, step) : r.extent[step->index]);
        return;
    case KERNEL_OP_PICK: pick(l, &r, step->index, operands[0]); break;
    case KERNEL_OP_SLICE: slice(l, &r, step->index, operands[0], operands[1]); break;
    default: step_through(l, &r, step->index, operands[0]); break;
    }
    push_reference(l, &r);
}

/* ---- Accesses ---- */

/* Pops a reference and its indices, and moves it to the first of `count` elements. */
static reference pop_place(lowering *l, const vm_step *step, uint32_t count) {
    vm_type type = step->type;
    ir_value index[KERNEL_MAX_RANK] = {0};
    lower_pop_many(l, type.rank, index);
    reference r = pop_reference(l, type);
    for (int d = 0; d < type.rank; d++) {
        ir_value first =
            step->proven ? index[d] : check(l, &r, VM_FAULT_INDEX, d, index[d], r.extent[d]);
        if (count > 1 && d == type.rank - 1 && !step->proven) {
            /* The offset is made from both checks, so that no access can pass either. */
            ir_value reach = ir_i64(l->f, count - 1);
            ir_value last = ir_binary(l->f, KERNEL_OP_ADD, first, reach);
            first = ir_binary(l->f, KERNEL_OP_SUB,
                              check(l, &r, VM_FAULT_INDEX, d, last, r.extent[d]), reach);
        }
        advance(l, &r, d, first);
    }
    return r;
}

/* Elements along the last dimension, and the values that are moved to or from them. */
typedef struct transfer {
    reference place;
    ir_type type;
    kernel_space space;
    bool storing;
    uint32_t count;
    ir_value values[VM_MAX_VECTOR];
} transfer;

static ir_value offset_of(lowering *l, const transfer *t, uint32_t element) {
    reference r = t->place;
    if (element)
        advance(l, &r, r.rank - 1, ir_i64(l->f, element));
    return r.offset;
}

static void move_singly(lowering *l, transfer *t, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) {
        ir_value offset = offset_of(l, t, i);
        if (t->storing)
            IR_EMIT(l->f, IR_STORE, IR_VOID, t->space, t->place.array, offset, t->values[i]);
        else
            t->values[i] = IR_EMIT(l->f, IR_LOAD, t->type, t->space, t->place.array, offset);
    }
}

static void move_pack(lowering *l, transfer *t, uint32_t first, uint32_t lanes) {
    ir_value operands[2 + VM_MAX_VECTOR] = {t->place.array, offset_of(l, t, first)};
    if (t->storing) {
        memcpy(operands + 2, t->values + first, lanes * sizeof *operands);
        ir_emit(l->f, IR_STORE_PACK, IR_VOID, t->space, 2 + lanes, operands);
        return;
    }
    ir_value pack =
        ir_emit(l->f, IR_LOAD_PACK, (ir_type){t->type.element, lanes}, t->space, 2, operands);
    for (uint32_t i = 0; i < lanes; i++)
        t->values[first + i] = IR_EMIT(l->f, IR_EXTRACT, t->type, 0, pack, ir_i64(l->f, i));
}

static void keep_loaded(lowering *l, const transfer *t, const ir_value *variables, uint32_t count) {
    for (uint32_t i = 0; i < count && !t->storing; i++)
        ir_set(l->f, variables[i], t->values[i]);
}

/* Moves as many elements as fill whole packs, in packs if they turn out to be adjacent. Gives their
 * number. */
static uint32_t move_in_packs(lowering *l, transfer *t) {
    ir_function *f = l->f;
    uint32_t size = kernel_type_size(t->type.element), lanes = VM_PACK_BYTES / size;
    if (t->storing && t->count == 2 && size > 1)
        lanes = 2;
    uint32_t count = t->count / lanes * lanes;
    ir_value variables[VM_MAX_VECTOR] = {0};
    for (uint32_t i = 0; i < count; i++)
        variables[i] = ir_variable(f, ir_const(f, t->type, 0));
    ir_value stride = t->place.stride[t->place.rank - 1];
    ir_value adjacent = ir_open_if(f, ir_binary(f, KERNEL_OP_EQ, stride, ir_i64(f, size)), 0);
    for (uint32_t i = 0; i < count; i += lanes)
        move_pack(l, t, i, lanes);
    keep_loaded(l, t, variables, count);
    ir_else(f, adjacent);
    move_singly(l, t, 0, count);
    keep_loaded(l, t, variables, count);
    ir_close(f, adjacent);
    for (uint32_t i = 0; i < count && !t->storing; i++)
        t->values[i] = ir_get(f, variables[i]);
    return count;
}

static void lower_transfer(lowering *l, const vm_step *step, bool storing, uint32_t count) {
    transfer t = {.type = ir_scalar(vm_stored_as(step->type.element)),
                  .space = step->type.space,
                  .storing = storing,
                  .count = count};
    lower_pop_many(l, storing ? count : 0, t.values);
    t.place = pop_place(l, step, count);
    bool packs = l->f->context->target.packs && count > 1 && t.space != KERNEL_PRIVATE;
    move_singly(l, &t, packs ? move_in_packs(l, &t) : 0, count);
    lower_push_many(l, storing ? 0 : count, t.values);
}

static void lower_copy(lowering *l, const vm_step *step) {
    ir_function *f = l->f;
    ir_value index[KERNEL_MAX_RANK] = {0}, zero = ir_i64(f, 0);
    lower_pop_many(l, step->type.rank, index);
    reference from = pop_reference(l, step->type);
    reference to = pop_place(l, &(vm_step){.type = vm_slab_type(step->type), .proven = true}, 1);
    int last = from.rank - 1;
    ir_value rest = ir_binary(f, KERNEL_OP_SUB, from.extent[last], index[last]);
    ir_value bytes =
        ir_binary(f, KERNEL_OP_MUL, ir_binary(f, KERNEL_OP_MIN, rest, ir_i64(f, step->index)),
                  ir_i64(f, VM_PACK_BYTES / step->index));
    for (int d = last; d >= 0; d--) {
        ir_value inside = ir_binary(f, KERNEL_OP_LT, ir_convert(f, index[d], KERNEL_U64),
                                    ir_convert(f, from.extent[d], KERNEL_U64));
        bytes = ir_select(f, bytes, zero, inside);
        advance(l, &from, d, index[d]);
    }
    IR_EMIT(f, IR_COPY_PACK, IR_VOID, 0, from.array, from.offset, to.array, to.offset,
            ir_convert(f, step->proven ? ir_i64(f, VM_PACK_BYTES) : bytes, KERNEL_U32));
}

static void lower_patches(lowering *l, const vm_step *step) {
    reference r = pop_place(l, step, step->index);
    lower_push_lanes(l, IR_EMIT(l->f, IR_PATCHES, ((ir_type){KERNEL_U32, VM_PATCHES}), step->route,
                                r.array, r.offset));
}

static void lower_squares(lowering *l, const vm_step *step) {
    uint8_t count = (vm_squares){.bits = step->bits}.sums;
    ir_value operands[4 + VM_MOST_SQUARE_SUMS];
    lower_pop_many(l, count, operands + 4);
    for (int first = 2; first >= 0; first -= 2) {
        reference r = pop_place(l, step, 1);
        operands[first] = r.array, operands[first + 1] = r.offset;
    }
    lower_push_lanes(l, ir_emit(l->f, IR_SQUARES, (ir_type){KERNEL_F32, count}, step->bits,
                                4U + count, operands));
}

static void lower_vector(lowering *l, const vm_step *step) {
    if (vm_deals(step))
        lower_patches(l, step);
    else if (step->route == VM_TO_SLAB)
        lower_copy(l, step);
    else
        lower_transfer(l, step, step->op == KERNEL_OP_VSTORE, step->index);
}

static uint64_t describe_atomic(lowering *l, const vm_step *step) {
    l->f->context->hears_outside |=
        step->ordering.scope == KERNEL_SCOPE_SYSTEM && vm_acquires(step->ordering.order);
    ir_atomic atomic = {.bits = 0};
    atomic.op = step->op;
    atomic.space = step->type.space;
    atomic.ordering = step->ordering;
    atomic.dropped = step->dropped || step->op == KERNEL_OP_ATOMIC_STORE;
    return atomic.bits;
}

static void lower_atomic(lowering *l, const vm_step *step) {
    ir_value operands[4];
    int count = vm_atomic_arity(step->op);
    lower_pop_many(l, count, operands + 2);
    reference r = pop_place(l, step, 1);
    operands[0] = r.array, operands[1] = r.offset;
    ir_value old = ir_emit(l->f, IR_ATOMIC, ir_scalar(vm_stored_as(step->type.element)),
                           describe_atomic(l, step), 2 + count, operands);
    lower_push_many(l, step->op != KERNEL_OP_ATOMIC_STORE, &old);
}

static void lower_prefetch(lowering *l, const vm_step *step) {
    reference r = pop_place(l, step, 1);
    vm_shape tile = (vm_shape)step->bits;
    if (!tile) {
        IR_EMIT(l->f, IR_PREFETCH, IR_VOID, 0, r.array, r.offset);
        return;
    }
    int64_t bytes =
        vm_shape_extent(tile, r.rank - 1) * (int64_t)kernel_type_size(step->type.element);
    IR_EMIT(l->f, IR_FORESEE, IR_VOID, 0, r.array, r.offset, r.stride[r.rank - 2],
            ir_i64(l->f, vm_shape_extent(tile, r.rank - 2)), ir_i64(l->f, bytes));
}

void lower_memory_step(lowering *l, const vm_step *step) {
    switch (step->op) {
    case KERNEL_OP_LOAD:
    case KERNEL_OP_STORE: lower_transfer(l, step, step->op == KERNEL_OP_STORE, 1); break;
    case KERNEL_OP_VLOAD:
    case KERNEL_OP_VSTORE: lower_vector(l, step); break;
    case KERNEL_OP_MMA: lower_squares(l, step); break;
    case KERNEL_OP_TILE_LOAD: lower_prefetch(l, step); break;
    case KERNEL_OP_FENCE:
        ir_emit(l->f, IR_FENCE, IR_VOID, describe_atomic(l, step), 0, NULL);
        break;
    default: (vm_opcodes[step->op].kind == VM_KIND_ATOMIC ? lower_atomic : lower_view)(l, step);
    }
}

/* ---- Parameters ---- */

static void zero_private(ir_function *f, ir_value array, kernel_type element, ir_value bytes) {
    ir_value next = ir_variable(f, ir_i64(f, 0));
    ir_value loop = ir_open_loop(f, 0, NULL), offset = ir_get(f, next);
    ir_break_if(f, loop, ir_binary(f, KERNEL_OP_GE, offset, bytes));
    IR_EMIT(f, IR_STORE, IR_VOID, KERNEL_PRIVATE, array, offset,
            ir_const(f, ir_scalar(vm_stored_as(element)), 0));
    ir_set(f, next,
           ir_binary(f, KERNEL_OP_ADD, offset, ir_i64(f, (int64_t)kernel_type_size(element))));
    ir_close(f, loop);
}

void lower_array_parameter(lowering *l, uint32_t index) {
    ir_function *f = l->f;
    const vm_variable *array = &f->context->kernel->variables.at[index];
    reference r = {array->type.rank, ir_i64(f, index + 1), ir_i64(f, 0), {0}, {0}};
    /* Only a view of the host's memory may be anything but dense. */
    bool dense = array->storage || array->type.space != KERNEL_GLOBAL;
    ir_value bytes = ir_i64(f, (int64_t)kernel_type_size(array->type.element));
    for (int d = r.rank; d-- > 0;) {
        r.extent[d] = array->storage ? ir_i64(f, array->storage->extent[d])
                                     : ir_word(f, KERNEL_I64, vm_extent_word(array, d));
        r.stride[d] = dense ? bytes : ir_word(f, KERNEL_I64, vm_stride_word(array, d));
        bytes = ir_binary(f, KERNEL_OP_MUL, bytes, r.extent[d]);
    }
    push_reference(l, &r);
    if (array->type.space == KERNEL_PRIVATE && array->read && !f->context->kernel->block_items)
        zero_private(f, r.array, array->type.element, bytes);
}
