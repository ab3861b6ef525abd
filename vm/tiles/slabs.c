/* Brings the factors of a product into a device's local memory, a slab at a time. */
#include "support/integer.h"
#include "vm/tiles/product.h"

enum {
    THINNEST_SLAB = 3, /* as a logarithm, without tensor cores */
    MOST_SLAB_BYTES =
        40 << 10, /* unless it is in squares; this leaves a GPU room for several groups */
};

/* A factor that has a buffer already is read there, unless tensor cores are to read it. */
static bool is_staged(const tile_product *p, const tile_factor *f) {
    return p->node->by_fragments || !f->source->buffer;
}

static int k_position(const tile_factor *f, bool along_k) {
    return along_k ? 0 : f->outer_bits;
}

static vm_type slab_type(const tile_product *p, const tile_factor *f, bool along_k) {
    vm_type type = f->source->type;
    type.shape = vm_list_with(type.shape, p->last - along_k, f->outer_bits);
    type.shape = vm_list_with(type.shape, p->last - !along_k, p->slab_bits);
    return type;
}

/* Whether its rows can go from their array to the slab as they are, in packs. */
static bool is_copied(const tile_writer *w, const tile_product *p, const tile_factor *f) {
    const tile_node *source = f->source;
    int row_bits = f->given_along_k ? p->slab_bits : f->outer_bits;
    return w->g->target >= TILE_FOR_TENSOR_CORES && source->step.op == KERNEL_OP_TILE_LOAD &&
           !source->buffer && source->type.element == vm_stored_as(source->step.type.element) &&
           source->step.type.space == KERNEL_GLOBAL && tile_pads_with_zero(source) &&
           f->given_along_k == f->kept_along_k && row_bits >= vm_pack_bits(source->type.element);
}

/* ---- How thick a slab is ---- */

static size_t slab_bytes(const tile_product *p) {
    size_t bytes = 0;
    for (const tile_factor *f = p->factors; f < p->factors + 2; f++)
        if (is_staged(p, f))
            bytes += kernel_type_size(f->source->type.element)
                     << vm_shape_bits(slab_type(p, f, true).shape, 0);
    return bytes;
}

static bool try_slab(const tile_writer *w, tile_product *p, int bits, size_t budget) {
    p->slab_bits = bits;
    p->overlaps = bits < p->depth_bits &&
                  (is_copied(w, p, &p->factors[0]) || is_copied(w, p, &p->factors[1]));
    return slab_bytes(p) << p->overlaps <= budget;
}

static bool suits_squares(const tile_writer *w, const tile_product *p) {
    return w->g->target == TILE_FOR_WARPGROUPS && p->node->by_fragments &&
           p->factors[0].source->type.element == KERNEL_U16 && p->depth_bits >= VM_SQUARE_BITS &&
           least(p->factors[0].outer_bits, p->factors[1].outer_bits) >= VM_SQUARE_BITS;
}

static void choose_slab(const tile_writer *w, tile_product *p) {
    p->in_squares = suits_squares(w, p) && try_slab(w, p, VM_SQUARE_BITS, w->g->slab_budget);
    if (p->in_squares)
        return;
    kernel_type element = p->factors[0].source->type.element;
    int thinnest = p->node->by_fragments ? vm_pack_bits(element) + 1 : THINNEST_SLAB;
    size_t budget = (size_t)least((int64_t)w->g->slab_budget, MOST_SLAB_BYTES);
    for (int bits = p->depth_bits; !try_slab(w, p, bits, budget); bits--) {
        if (bits <= thinnest) {
            p->overlaps = false;
            return;
        }
    }
}

/* ---- Staging ---- */

static tile_place kept_place(const tile_product *p, const tile_factor *f, tile_place slab,
                             tile_place outer, tile_place k) {
    int position = k_position(f, f->kept_along_k);
    tile_place at = tile_insert(&outer, position && p->in_squares ? VM_SQUARE_BITS : position, k);
    return tile_insert(&at, at.count, tile_pick(&slab, p->overlaps));
}

tile_place tile_place_in_slab(const tile_product *p, const tile_factor *f, tile_place outer,
                              tile_place k) {
    if (is_staged(p, f))
        return kept_place(p, f, p->slab, outer, k);
    return tile_insert(&outer, k_position(f, f->given_along_k), tile_insert(&k, k.count, p->slab));
}

static void sweep_slab(tile_writer *w, const tile_product *p, const tile_factor *f, tile_place slab,
                       bool in_packs) {
    int position = k_position(f, f->given_along_k);
    tile_mask k = tile_run(position, p->slab_bits);
    tile_sweep s = tile_sweep_over(w, slab_type(p, f, f->given_along_k).shape, f->source);
    if (in_packs) {
        s.unrolled = tile_run(0, vm_pack_bits(f->source->type.element));
        s.layout = tile_lowest(tile_run(0, vm_shape_bits(s.shape, 0)) & ~s.unrolled, w->group_bits);
    }
    for (s.joins_next = true; tile_next_version(w, &s);) {
        tile_place from = tile_insert(&s.place, position + p->slab_bits, slab);
        tile_place to = kept_place(p, f, slab, tile_pick(&s.place, ~k), tile_pick(&s.place, k));
        if (in_packs)
            tile_copy_pack(w, f->buffer, &to, f->source, &from);
        else
            tile_write(w, f->buffer, &to, tile_element(w, f->source, &from));
    }
}

static bool has_whole_rows(const tile_node *array) {
    while (array->kind == TILE_SCALAR && array->step.op == KERNEL_OP_PICK &&
           array->step.index < array->type.rank)
        array = array->operands[0];
    return array->kind == TILE_PARAMETER;
}

static void stage_factor(tile_writer *w, const tile_product *p, const tile_factor *f,
                         tile_place slab) {
    if (!is_copied(w, p, f)) {
        sweep_slab(w, p, f, slab, false);
        return;
    }
    tile_variable array = tile_scalar(w, f->source->operands[0]);
    tile_get(w, array);
    tile_put(w, (vm_step){KERNEL_OP_EXTENT, KERNEL_I64, .type = array.type,
                          .proven = has_whole_rows(f->source->operands[0]), .route = VM_TO_SLAB});
    tile_put_with(w, KERNEL_OP_NE, 0);
    tile_put_control(w, KERNEL_OP_IF);
    sweep_slab(w, p, f, slab, true);
    tile_put_control(w, KERNEL_OP_ELSE);
    sweep_slab(w, p, f, slab, false);
    tile_put_control(w, KERNEL_OP_END);
}

static void stage(tile_writer *w, const tile_product *p, tile_place slab) {
    for (const tile_factor *f = p->factors; f < p->factors + 2; f++)
        if (is_staged(p, f))
            stage_factor(w, p, f, slab);
}

/* Whether an item may stop in a function's steps from that one on, whose accesses are all proven.
 * In a callee's loop it may hear of another's trap. */
static bool may_stop(const vm_function *f, uint32_t first) {
    for (uint32_t i = first; i < f->steps.count; i++) {
        const vm_step *step = &f->steps.at[i];
        bool divides = step->op == KERNEL_OP_DIV || step->op == KERNEL_OP_REM;
        if (step->op == KERNEL_OP_ASSERT || (divides && vm_is_integer(step->to)))
            return true;
        if (step->op == KERNEL_OP_CALL &&
            (!step->callee->from_library || step->callee->features & VM_USES_LOOPS ||
             may_stop(step->callee, 0)))
            return true;
    }
    return false;
}

static void stage_next(tile_writer *w, const tile_product *p, tile_variable counter) {
    uint32_t first = w->function->steps.count;
    tile_get(w, counter);
    tile_put_with(w, KERNEL_OP_ADD, 1);
    tile_variable next = tile_keep(w, counter.type);
    tile_get(w, next);
    tile_put_with(w, KERNEL_OP_LT, INT64_C(1) << p->slab.count);
    tile_put_control(w, KERNEL_OP_IF);
    stage(w, p, tile_bits_of(next, p->slab.count));
    tile_put_control(w, KERNEL_OP_END);
    if (p->node->by_fragments && may_stop(w->function, first))
        tile_settle(w);
}

static uint32_t buffer_for(tile_writer *w, const tile_product *p, const tile_factor *f) {
    vm_type type = slab_type(p, f, f->kept_along_k);
    type.shape = vm_list_with(type.shape, 0, vm_list_at(type.shape, 0) + p->overlaps);
    if (p->in_squares)
        return tile_new_squares(w, vm_shape_bits(type.shape, 0));
    return is_staged(p, f) ? tile_new_buffer(w, type) : f->source->buffer;
}

void tile_multiply_in_slabs(tile_writer *w, tile_product *p) {
    choose_slab(w, p);
    int bits = p->depth_bits - p->slab_bits;
    w->has_slabs = true;
    p->sums = tile_hold(w, p->node->operands[2]);
    for (int i = 0; i < 2; i++)
        p->factors[i].buffer = buffer_for(w, p, &p->factors[i]);
    if (p->overlaps) {
        stage(w, p, tile_fixed(0, bits));
        tile_settle(w);
    }
    tile_variable counter = tile_open_loop(w, bits);
    p->slab = tile_bits_of(counter, bits);
    if (p->overlaps) {
        stage_next(w, p, counter);
    } else {
        stage(w, p, p->slab);
        tile_settle(w);
    }
    tile_multiply_slab(w, p);
    if (!tile_failed(w->g))
        tile_note_loop_end(w);
    tile_close_loop(w, counter);
}
