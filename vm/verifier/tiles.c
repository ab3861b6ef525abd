/* The types of the TILE instructions, and what a kernel with tiles cannot have. A step keeps its
 * instruction's operand in `bits`, and its operator in `to`. */
#include "vm/verifier/verifier.h"

#include <inttypes.h>

bool verify_shape(verifier *v, uint64_t shape) {
    if (!vm_is_list(shape))
        return verify_fail(v, "'%s' has a shape that does not exist", v->function->name);
    return vm_shape_bits((vm_shape)shape, 0) <= VM_MAX_TILE_BITS ||
           verify_fail(v, "a tile of shape %s is past the limit of %d elements",
                       vm_name_shape((vm_shape)shape).text, KERNEL_MAX_TILE);
}

bool verify_lift(verifier *v, vm_type *type) {
    if (!vm_broadcast(&v->lifted, type->shape))
        return verify_fail(v, "'%s' cannot broadcast the shapes %s and %s together", verify_name(v),
                           vm_name_shape(type->shape).text, vm_name_shape(v->lifted).text);
    type->shape = 0;
    return true;
}

static bool pop_value(verifier *v, vm_type *type) {
    verify_value value;
    bool popped = verify_pop(v, "a tile", &value);
    *type = value.type;
    return popped && (!type->rank || verify_fail(v, "'%s' needs a tile, but found the array %s",
                                                 verify_name(v), vm_name_type(*type).text));
}

static bool pop_tile(verifier *v, vm_type *type) {
    return pop_value(v, type) &&
           (type->shape || verify_fail(v, "'%s' needs a tile, but found %s; use 'broadcast'",
                                       verify_name(v), vm_name_type(*type).text));
}

static bool mismatch(verifier *v, vm_type a, const char *b, const char *rule) {
    return verify_fail(v, "'%s' has %s and %s, but %s", verify_name(v), vm_name_type(a).text, b,
                       rule);
}

static bool check_dimension(verifier *v, vm_type tile) {
    return v->at->operand < (uint64_t)vm_list_length(tile.shape) ||
           verify_fail(v, "'%s' names dimension %" PRIu64 ", but %s has %d, counted from 0",
                       verify_name(v), v->at->operand, vm_name_type(tile).text,
                       vm_list_length(tile.shape));
}

/* ---- Each of these pops an instruction's operands, and gives the type of its result ---- */

static bool check_new_shape(verifier *v, vm_type *tile) {
    vm_shape wanted = (vm_shape)v->at->operand, both = wanted;
    if (!pop_value(v, tile))
        return false;
    if (v->at->op == KERNEL_OP_RESHAPE && vm_shape_bits(tile->shape, 0) != vm_shape_bits(wanted, 0))
        return mismatch(v, *tile, vm_name_shape(wanted).text, "they must have as many elements");
    if (v->at->op == KERNEL_OP_BROADCAST && (!vm_broadcast(&both, tile->shape) || both != wanted))
        return mismatch(v, *tile, vm_name_shape(wanted).text,
                        "only new first dimensions and extents of 1 can grow");
    tile->shape = wanted;
    return true;
}

static bool check_permute(verifier *v, vm_type *tile) {
    if (!vm_is_list(v->at->operand))
        return verify_fail(v, "'permute' has an order that does not exist");
    if (!pop_tile(v, tile))
        return false;
    vm_list order = (vm_list)v->at->operand;
    int rank = vm_list_length(tile->shape);
    unsigned named = 0;
    for (int d = 0; d < vm_list_length(order); d++)
        named |= 1U << vm_list_at(order, d);
    if (vm_list_length(order) != rank || named + 1 != 1U << rank)
        return mismatch(v, *tile, vm_name_order(order).text,
                        "the order must name each dimension once");
    tile->shape = vm_permute(tile->shape, order);
    return true;
}

static bool check_extract(verifier *v, vm_type *tile) {
    vm_shape part = (vm_shape)v->at->operand;
    int rank = vm_list_length(part);
    for (int d = 0; d < rank; d++)
        if (!verify_pop_type(v, "an index", vm_scalar(KERNEL_I64), &(verify_value){0}))
            return false;
    if (!pop_tile(v, tile))
        return false;
    bool fits = vm_list_length(tile->shape) == rank;
    for (int d = 0; d < rank; d++)
        fits &= vm_list_at(part, d) <= vm_list_at(tile->shape, d);
    if (!fits)
        return mismatch(v, *tile, vm_name_shape(part).text,
                        "the part must have the tile's rank, and no larger an extent");
    tile->shape = part;
    return true;
}

static bool check_cat(verifier *v, vm_type *tile) {
    vm_type second;
    if (!pop_tile(v, &second) || !pop_tile(v, tile) || !check_dimension(v, *tile))
        return false;
    if (!vm_same_type(*tile, second))
        return mismatch(v, *tile, vm_name_type(second).text, "they must be of one type and shape");
    int d = (int)v->at->operand;
    tile->shape = vm_list_with(tile->shape, d, vm_list_at(tile->shape, d) + 1);
    return true;
}

static bool check_fold(verifier *v, vm_type *tile) {
    kernel_op combine = v->at->type;
    if (!vm_library_combines(combine) || combine == KERNEL_OP_CALL)
        return verify_fail(v, "'%s' combines with add, mul, min, max, and, or or xor",
                           verify_name(v));
    if (!pop_tile(v, tile) || !check_dimension(v, *tile))
        return false;
    const char *wanted =
        verify_outside_domain(vm_opcodes[combine].domain, vm_scalar(tile->element));
    if (wanted)
        return verify_fail(v, "'%s %s' works on %s, but found %s", verify_name(v),
                           vm_opcodes[combine].name, wanted, vm_name_type(*tile).text);
    if (v->at->op == KERNEL_OP_REDUCE)
        tile->shape = vm_list_with(tile->shape, (int)v->at->operand, 0);
    return true;
}

static bool check_mma(verifier *v, vm_type *sum) {
    vm_type a, b;
    if (!vm_precision_name(v->at->operand))
        return verify_fail(v, "'mma' has a precision that does not exist");
    if (!pop_tile(v, sum) || !pop_tile(v, &b) || !pop_tile(v, &a))
        return false;
    bool bytes = a.element == KERNEL_I8 || a.element == KERNEL_U8;
    vm_type product = {bytes ? KERNEL_I32 : a.element, .shape = vm_product_shape(a.shape, b.shape)};
    if (!product.shape)
        return mismatch(v, a, vm_name_type(b).text,
                        "they must be <M,K> and <K,N>, or batches of those");
    if (a.element != b.element || !(bytes || vm_is_float(a.element)))
        return mismatch(v, a, vm_name_type(b).text, "both must be f32, f64, i8 or u8");
    if (v->at->operand && a.element != KERNEL_F32)
        return mismatch(v, a, vm_precision_name(v->at->operand), "only f32 takes a precision");
    return vm_same_type(product, *sum) ||
           verify_fail(v, "'mma' makes a product of %s, but the accumulator is %s",
                       vm_name_type(product).text, vm_name_type(*sum).text);
}

static bool check_result(verifier *v, vm_type *tile) {
    switch (v->at->op) {
    case KERNEL_OP_IOTA:
        *tile = (vm_type){KERNEL_I64, .shape = (vm_shape)v->at->operand};
        return true;
    case KERNEL_OP_BROADCAST:
    case KERNEL_OP_RESHAPE: return check_new_shape(v, tile);
    case KERNEL_OP_PERMUTE: return check_permute(v, tile);
    case KERNEL_OP_EXTRACT: return check_extract(v, tile);
    case KERNEL_OP_CAT: return check_cat(v, tile);
    case KERNEL_OP_MMA: return check_mma(v, tile);
    default: return check_fold(v, tile);
    }
}

bool verify_tile(verifier *v) {
    const vm_instruction *at = v->at;
    verify_uses_tiles(v);
    if (vm_opcodes[at->op].operand == VM_OPERAND_SHAPE && !verify_shape(v, at->operand))
        return false;
    if (at->op <= KERNEL_OP_SCATTER)
        return verify_access(v);
    vm_step step = {.op = at->op, .to = at->type, .bits = at->operand};
    return check_result(v, &step.type) && verify_push(v, (verify_value){.type = step.type}) &&
           verify_emit(v, step);
}

/* ---- Once every function has its features ---- */

static bool check_blocks(verifier *v) {
    const vm_function *f = v->function;
    const char *alien = f->features & VM_USES_GROUPS      ? "groups, barriers or local arrays"
                        : f->features & VM_USES_RECURSION ? "recursion"
                                                          : NULL;
    for (uint32_t i = 0; i < f->variables.count; i++)
        if (f->variables.at[i].type.space == KERNEL_PRIVATE)
            alien = "private arrays";
    return !alien || verify_fail(v, "'%s' uses tiles, and so cannot use %s", f->name, alien);
}

bool verify_tile_functions(verifier *v) {
    for (uint32_t i = 0; i < v->module->functions.count; i++) {
        v->function = &v->module->functions.at[i];
        if (v->function->features & VM_USES_TILES && !check_blocks(v))
            return false;
    }
    unsigned impure = VM_USES_PRINT | VM_USES_HOST | VM_USES_TILES | VERIFY_SEES_RANGE;
    for (uint32_t i = 0; i < v->mappings.count; i++) {
        v->function = v->mappings.at[i].caller;
        v->at = v->mappings.at[i].call;
        if (graph_marks(&v->calls, (uint32_t)v->at->operand) & impure)
            return verify_fail(v,
                               "'%s' is called for each element of a tile, and so cannot use the "
                               "range, tiles, print or host functions",
                               v->module->functions.at[v->at->operand].name);
    }
    return true;
}
