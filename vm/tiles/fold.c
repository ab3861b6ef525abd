/* Reductions and scans. Each is a few sweeps, in which an item folds a *line* of elements in turn:
 * those whose places differ only in one run of bits. */
#include "support/integer.h"
#include "vm/tiles/writer.h"

#include <math.h>

enum {
    SECTOR_BITS = 3, /* so many neighbours on a device share a transfer */
    RADIX_BITS = 4,  /* what each sweep after a reduction's first leaves */
};

static uint64_t identity_of(kernel_op op, kernel_type type) {
    if (vm_is_float(type))
        return vm_float_bits(type, op == KERNEL_OP_ADD   ? -0.0
                                   : op == KERNEL_OP_MUL ? 1
                                   : op == KERNEL_OP_MIN ? INFINITY
                                                         : -INFINITY);
    uint64_t ones = vm_wrap(type, UINT64_MAX), greatest = ones >> vm_is_signed(type);
    switch (op) {
    case KERNEL_OP_MUL: return 1;
    case KERNEL_OP_MIN: return greatest;
    case KERNEL_OP_MAX: return ones - greatest;
    case KERNEL_OP_AND: return ones;
    default: return 0;
    }
}

/* Sets `total`. By themselves, `min` and `max` keep a NaN only if it comes first. */
static void combine(tile_writer *w, kernel_op op, tile_variable total, tile_variable next) {
    kernel_type type = total.type.element;
    tile_get(w, total);
    tile_get(w, next);
    tile_put_op(w, op, type);
    if (vm_is_float(type) && (op == KERNEL_OP_MIN || op == KERNEL_OP_MAX)) {
        for (int i = 0; i < 3; i++)
            tile_get(w, next);
        tile_put_op(w, KERNEL_OP_EQ, type);
        tile_put_op(w, KERNEL_OP_SELECT, type);
    }
    tile_set(w, total);
}

typedef struct fold {
    kernel_op op;
    int dimension;
    tile_node *source;
    int position, bits; /* the run that a line varies in */
    /* Buffers, or 0: for each element, what the line has come to before it, and with it. */
    uint32_t before, after;
    uint32_t totals;
} fold;

/* The type that has one element for each line. */
static vm_type lines_of(const fold *f) {
    vm_type type = f->source->type;
    type.shape =
        vm_list_with(type.shape, f->dimension, vm_list_at(type.shape, f->dimension) - f->bits);
    return type;
}

static void fold_lines(tile_writer *w, const fold *f) {
    vm_type type = lines_of(f);
    for (tile_sweep s = tile_sweep_over(w, type.shape, f->source); tile_next_version(w, &s);) {
        tile_put_bits(w, type.element, identity_of(f->op, type.element));
        tile_variable total = tile_keep(w, type), counter = tile_open_loop(w, f->bits);
        tile_place at = tile_insert(&s.place, f->position, tile_bits_of(counter, f->bits));
        if (f->before)
            tile_write(w, f->before, &at, total);
        combine(w, f->op, total, tile_element(w, f->source, &at));
        if (f->after)
            tile_write(w, f->after, &at, total);
        tile_close_loop(w, counter);
        if (f->totals)
            tile_write(w, f->totals, &s.place, total);
    }
}

static fold fold_of(tile_node *node) {
    int d = (int)node->step.bits;
    vm_shape shape = node->operands[0]->type.shape;
    return (fold){node->step.to, d, node->operands[0], vm_shape_bits(shape, d + 1),
                  .bits = vm_list_at(shape, d)};
}

/* The lowest bits of the dimension that the first sweep keeps, so that it has work for all the
 * items, and they read neighbours. */
static int first_kept(const tile_writer *w, const fold *f) {
    int outer = vm_shape_bits(f->source->type.shape, 0) - f->bits - f->position;
    if (w->g->target != TILE_FOR_POOL)
        return (int)greatest(greatest(w->group_bits - outer, SECTOR_BITS) - f->position, 0);
    return f->position ? (int)greatest(RADIX_BITS - f->position, 0) : w->group_bits;
}

uint32_t tile_reduce(tile_writer *w, tile_node *node) {
    fold f = fold_of(node);
    int inner = f.position, left = f.bits, kept = first_kept(w, &f);
    tile_node partial;
    do {
        if (kept >= left)
            kept = left > RADIX_BITS ? RADIX_BITS : 0;
        f.position = inner + kept;
        f.bits = left - kept;
        vm_type type = lines_of(&f);
        f.totals = tile_new_buffer(w, type);
        fold_lines(w, &f);
        partial = (tile_node){TILE_PHI, .type = type, .buffer = f.totals};
        f.source = &partial;
        left = kept;
    } while (left);
    return f.totals;
}

/* If there are too few lines for the items, each is cut into chunks, which are scanned apart. */
uint32_t tile_scan(tile_writer *w, tile_node *node) {
    fold chunks = fold_of(node);
    int lines = vm_shape_bits(node->type.shape, 0) - chunks.bits;
    int cuts = (int)least(greatest(w->group_bits - lines, 0), chunks.bits / 2);
    chunks.bits -= cuts;
    chunks.after = tile_new_buffer(w, node->type);
    tile_node totals = {TILE_PHI, .type = lines_of(&chunks)};
    totals.buffer = chunks.totals = cuts ? tile_new_buffer(w, totals.type) : 0;
    fold_lines(w, &chunks);
    if (!cuts)
        return chunks.after;

    fold starts = {chunks.op, chunks.dimension,
                   &totals,   chunks.position,
                   cuts,      .before = tile_new_buffer(w, totals.type)};
    fold_lines(w, &starts);
    for (tile_sweep s = tile_sweep_over(w, node->type.shape, NULL); tile_next_version(w, &s);) {
        tile_place chunk = tile_pick(&s.place, ~tile_run(chunks.position, chunks.bits));
        tile_variable total = tile_read(w, starts.before, &chunk);
        combine(w, chunks.op, total, tile_read(w, chunks.after, &s.place));
        tile_write(w, chunks.after, &s.place, total);
    }
    return chunks.after;
}
