/* Shares out the elements of a shape among a group's items, and writes the loops over them. */
#include "support/integer.h"
#include "vm/cpu.h"
#include "vm/tiles/writer.h"

/* As logarithms: */
enum {
    VECTORS_BITS = 2, /* in a group on the pool, where they hide each other's latency */
    WARP_BITS = 5,
    ITEM_SHARE_BITS = 2,     /* the elements that an item should have of the largest tile */
    FRAGMENT_GROUP_BITS = 7, /* a warp for each of a multiprocessor's tensor cores */
    FRAGMENT_SHARE_BITS = 7, /* the sums that an item has registers for */
};

int tile_choose_group(const tile_graph *g) {
    if (g->target == TILE_FOR_POOL)
        return __builtin_ctzl(vm_vector_bytes(vm_cpu_isa()) / sizeof(float)) + VECTORS_BITS;
    /* The more sums a warp has, the less it reads for each step of its tensor core. */
    int64_t bits = WARP_BITS, for_fragments = 0, most = __builtin_ctz(TILE_MOST_ITEMS);
    for (uint32_t i = 0; i < g->nodes.count; i++) {
        int size = vm_shape_bits(g->nodes.at[i]->type.shape, 0);
        bits = greatest(bits, size - ITEM_SHARE_BITS);
        if (g->nodes.at[i]->by_fragments)
            for_fragments =
                greatest(for_fragments, greatest(FRAGMENT_GROUP_BITS, size - FRAGMENT_SHARE_BITS));
    }
    return (int)least(least(bits, most), for_fragments ? for_fragments : most);
}

/* Items are neighbours in memory. On the pool they keep to one row, so that indices are linear. */
tile_mask tile_layout(const tile_writer *w, vm_shape shape) {
    tile_mask all = tile_run(0, vm_shape_bits(shape, 0));
    if (w->g->target == TILE_FOR_POOL) {
        int row = 0;
        for (int d = vm_list_length(shape); d-- > 0 && !row;)
            row = vm_list_at(shape, d);
        return tile_lowest(all,
                           (int)least(greatest(row, w->group_bits - VECTORS_BITS), w->group_bits));
    }
    for (uint32_t i = 0; i < w->g->nodes.count; i++) {
        const tile_node *node = w->g->nodes.at[i];
        if (node->step.op == KERNEL_OP_MMA && node->type.shape == shape)
            return tile_mma_layout(w, node);
    }
    return tile_lowest(all, w->group_bits);
}

tile_sweep tile_sweep_over(const tile_writer *w, vm_shape shape, tile_node *source) {
    return (tile_sweep){shape, tile_layout(w, shape), .source = source};
}

/* Pushes whether all that a node loads or stores lies inside its arrays, if that is in doubt. */
static void test_edges(tile_writer *w, tile_sweep *s, tile_node *node) {
    if (node->kind != TILE_TILED || node->buffer || node->visited == w->time)
        return;
    node->visited = w->time;
    if (node->step.op == KERNEL_OP_TILE_LOAD || node->step.op == KERNEL_OP_TILE_STORE) {
        tile_get(w, node->variable);
        if (s->has_edges)
            tile_put_op(w, KERNEL_OP_AND, KERNEL_BOOL);
        s->has_edges = true;
    }
    for (uint32_t i = 0; i < node->count; i++)
        if (node->operands[i]->type.shape)
            test_edges(w, s, node->operands[i]);
}

static void begin(tile_writer *w, tile_sweep *s) {
    int active = __builtin_popcount(s->layout);
    if (w->g->target == TILE_FOR_POOL) /* so that it is a phase of its own */
        tile_put(w, (vm_step){.op = KERNEL_OP_BARRIER});
    w->time++;
    w->sweep = s;
    w->known.count = 0;
    s->depth = w->regions.count;
    s->place = tile_fixed(0, vm_shape_bits(s->shape, 0));
    s->place = tile_deposit(&s->place, s->layout, tile_bits_of(w->item, active));
    if (active < w->group_bits) {
        tile_get(w, w->item);
        tile_put_with(w, KERNEL_OP_LT, INT64_C(1) << active);
        tile_put_control(w, KERNEL_OP_IF);
    }
    if (s->source)
        test_edges(w, s, s->source);
    if (s->has_edges)
        tile_put_control(w, KERNEL_OP_IF);
}

static void open_loops(tile_writer *w, tile_sweep *s) {
    for (int d = 0; d < vm_list_length(s->shape); d++) {
        tile_mask rest = tile_dimension(s->shape, d) & ~s->layout & ~s->unrolled;
        if (!rest)
            continue;
        int bits = __builtin_popcount(rest);
        tile_variable counter = tile_open_loop(w, bits);
        s->counters[s->loops++] = counter;
        s->place = tile_deposit(&s->place, rest, tile_bits_of(counter, bits));
    }
}

bool tile_next_version(tile_writer *w, tile_sweep *s) {
    while (s->loops)
        tile_close_loop(w, s->counters[--s->loops]);
    w->known.count = 0;
    w->interior = ++s->version == 1;
    if (s->version == 1) {
        begin(w, s);
    } else if (s->version == 2 && s->has_edges) {
        tile_put_control(w, KERNEL_OP_ELSE);
    } else {
        while (w->regions.count > s->depth && !tile_failed(w->g))
            tile_put_control(w, KERNEL_OP_END);
        w->sweep = NULL;
        if (!s->joins_next)
            tile_settle(w);
        return false;
    }
    open_loops(w, s);
    return true;
}

void tile_fill(tile_writer *w, uint32_t buffer, tile_node *source) {
    if (tile_same_buffer(w, buffer, source->buffer))
        return;
    tile_sweep s = tile_sweep_over(w, source->type.shape, source);
    s.unrolled = source->buffer ? 0 : source->sides & ~s.layout;
    int bits = __builtin_popcount(s.unrolled);
    while (tile_next_version(w, &s)) {
        for (uint32_t side = 0; side < 1U << bits; side++) {
            s.place = tile_deposit(&s.place, s.unrolled, tile_fixed(side, bits));
            tile_write(w, buffer, &s.place, tile_element(w, source, &s.place));
        }
    }
}

uint32_t tile_hold(tile_writer *w, tile_node *source) {
    uint32_t buffer = tile_new_buffer(w, source->type);
    tile_fill(w, buffer, source);
    return buffer;
}

uint32_t tile_buffer_of(tile_writer *w, tile_node *source) {
    return source->buffer ? source->buffer : tile_hold(w, source);
}
