/* Writes a matrix product. The sums start as a copy of the accumulator, and are updated in place.
 */
#include "vm/tiles/errands.h"
#include "vm/tiles/product.h"

/* Tensor cores can read across rows only for elements of 16 bits. */
static tile_factor factor_of(const tile_product *p, int which) {
    tile_node *source = p->node->operands[which];
    bool along_k = which == p->node->transposed[which];
    return (tile_factor){
        source, __builtin_popcount(which ? p->columns : p->rows),
        .is_batched = p->last == 2 && vm_list_at(source->type.shape, 0), .given_along_k = along_k,
        .kept_along_k = along_k || (p->node->by_fragments && source->type.element != KERNEL_U16)};
}

static tile_product product_of(const tile_node *node) {
    vm_shape shape = node->type.shape;
    tile_product p = {node, .last = vm_list_length(shape) - 1};
    p.batch = p.last == 2 ? tile_dimension(shape, 0) : 0;
    p.rows = tile_dimension(shape, p.last - 1);
    p.columns = tile_dimension(shape, p.last);
    p.depth_bits = vm_list_at(node->operands[0]->type.shape, p.last - node->transposed[0]);
    for (int i = 0; i < 2; i++)
        p.factors[i] = factor_of(&p, i);
    return p;
}

static bool is_zero(const tile_node *node) {
    return node->step.op == KERNEL_OP_BROADCAST ? is_zero(node->operands[0])
                                                : node->kind == TILE_CONSTANT && !node->step.bits;
}

static vm_matrix lend_matrix(tile_writer *w, uint32_t buffer, vm_type type) {
    int last = vm_list_length(type.shape) - 1;
    bool is_batched = last == 2 && vm_list_at(type.shape, 0);
    return (vm_matrix){tile_lend(w, buffer), tile_step_of(w, type, vm_list_at(type.shape, last)),
                       is_batched ? tile_step_of(w, type, vm_shape_bits(type.shape, 1)) : 0};
}

static void multiply_natively(tile_writer *w, tile_product *p) {
    const tile_node *node = p->node;
    tile_factor *a = &p->factors[0], *b = &p->factors[1];
    bool from_zero = is_zero(node->operands[2]);
    a->buffer = tile_buffer_of(w, a->source);
    b->buffer = tile_buffer_of(w, b->source);
    p->sums = from_zero ? tile_new_buffer(w, node->type) : tile_hold(w, node->operands[2]);
    w->time++;
    vm_product errand = {{vm_find_errands()->multiply},
                         node->type.element,
                         from_zero,
                         INT64_C(1) << __builtin_popcount(p->batch),
                         INT64_C(1) << a->outer_bits,
                         INT64_C(1) << b->outer_bits,
                         INT64_C(1) << p->depth_bits,
                         lend_matrix(w, a->buffer, a->source->type),
                         lend_matrix(w, b->buffer, b->source->type),
                         lend_matrix(w, p->sums, node->type)};
    tile_put_errand(w, &errand, sizeof errand);
}

uint32_t tile_mma(tile_writer *w, tile_node *node) {
    tile_product p = product_of(node);
    (w->g->target == TILE_FOR_POOL ? multiply_natively : tile_multiply_in_slabs)(w, &p);
    return p.sums;
}

tile_mask tile_mma_layout(const tile_writer *w, const tile_node *node) {
    tile_product p = product_of(node);
    return tile_layout_of_sums(w, &p);
}
