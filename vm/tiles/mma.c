/* Writes a matrix product. The sums start as a copy of the accumulator, and are updated in place.
 *
 * On a device the factors pass through local memory, a *slab* of K at a time. Each item keeps a
 * small *block* of the sums in variables while it runs through a slab, so that what it reads there
 * is used several times. */
#include "vm/tiles/errands.h"
#include "vm/tiles/fragment.h"
#include "vm/tiles/writer.h"

enum {
    MOST_SLAB_BYTES = 20 << 10, /* which leaves a GPU room for two groups */
    /* As logarithms: */
    THINNEST_SLAB = 3, /* the words that a fragment has along K */
    ITEMS_IN_A_ROW = 4,
    BLOCK_SIDE = 3,
};

typedef struct product {
    const tile_node *node;
    int last;                       /* the dimension of the columns */
    tile_mask batch, rows, columns; /* in a place of the sums */
    uint32_t factors[2], sums;      /* buffers */

    /* On a device, where K counts words: */
    int packing;     /* the logarithm of the elements in a word */
    int slab_bits;   /* of K within a slab */
    tile_place slab; /* the rest of K */
} product;

static product product_of(const tile_node *node) {
    vm_shape shape = node->type.shape;
    product p = {node, .last = vm_list_length(shape) - 1};
    p.batch = p.last == 2 ? tile_dimension(shape, 0) : 0;
    p.rows = tile_dimension(shape, p.last - 1);
    p.columns = tile_dimension(shape, p.last);
    return p;
}

static vm_type factor_type(const product *p, int factor) {
    return p->node->operands[factor]->type;
}

static int depth_bits(const product *p) {
    return vm_list_at(factor_type(p, 0).shape, p->last);
}

static bool is_batched(const product *p, vm_type type) {
    return p->last == 2 && vm_list_at(type.shape, 0);
}

/* ---- On the pool ---- */

static bool is_zero(const tile_node *node) {
    return node->step.op == KERNEL_OP_BROADCAST ? is_zero(node->operands[0])
                                                : node->kind == TILE_CONSTANT && !node->step.bits;
}

static vm_matrix lend_matrix(tile_writer *w, const product *p, uint32_t buffer, vm_type type) {
    return (vm_matrix){tile_lend(w, buffer), tile_step_of(w, type, vm_list_at(type.shape, p->last)),
                       is_batched(p, type) ? tile_step_of(w, type, vm_shape_bits(type.shape, 1))
                                           : 0};
}

static void multiply_natively(tile_writer *w, product *p) {
    const tile_node *node = p->node;
    bool from_zero = is_zero(node->operands[2]);
    for (int i = 0; i < 2; i++)
        p->factors[i] = tile_buffer_of(w, node->operands[i]);
    p->sums = from_zero ? tile_new_buffer(w, node->type) : tile_hold(w, node->operands[2]);
    w->time++;
    vm_product errand = {{vm_find_errands()->multiply},
                         node->type.element,
                         from_zero,
                         INT64_C(1) << __builtin_popcount(p->batch),
                         INT64_C(1) << __builtin_popcount(p->rows),
                         INT64_C(1) << __builtin_popcount(p->columns),
                         INT64_C(1) << depth_bits(p),
                         lend_matrix(w, p, p->factors[0], factor_type(p, 0)),
                         lend_matrix(w, p, p->factors[1], factor_type(p, 1)),
                         lend_matrix(w, p, p->sums, node->type)};
    tile_put_errand(w, &errand, sizeof errand);
}

/* ---- Slabs ---- */

/* A factor that has a buffer already is read there, unless it must be packed. */
static bool is_staged(const product *p, int factor) {
    return p->node->by_fragments || !p->node->operands[factor]->buffer;
}

static vm_type slab_type(const product *p, int factor) {
    vm_type type = factor_type(p, factor);
    return (vm_type){p->node->by_fragments ? KERNEL_U32 : type.element,
                     .shape = vm_list_with(type.shape, p->last - factor, p->slab_bits)};
}

static size_t slab_bytes(const product *p, int factor) {
    vm_type type = slab_type(p, factor);
    return is_staged(p, factor) ? kernel_type_size(type.element) << vm_shape_bits(type.shape, 0)
                                : 0;
}

/* The position of K's lowest bit, in a place of a factor. */
static int k_position(const product *p, int factor) {
    return factor ? __builtin_popcount(p->columns) : 0;
}

static tile_variable pack(tile_writer *w, const product *p, int factor, const tile_place *place) {
    kernel_type element = factor_type(p, factor).element;
    tile_put_bits(w, KERNEL_U32, 0);
    tile_variable word = tile_keep(w, vm_scalar(KERNEL_U32));
    for (uint32_t i = 0; i < 1U << p->packing; i++) {
        tile_place at = tile_insert(place, k_position(p, factor), tile_fixed(i, p->packing));
        tile_get(w, tile_element(w, p->node->operands[factor], &at));
        tile_put_convert(w, element, vm_unsigned(element));
        tile_put_convert(w, vm_unsigned(element), KERNEL_U32);
        tile_put_bits(w, KERNEL_U32, i * 32 >> p->packing);
        tile_put_op(w, KERNEL_OP_SHL, KERNEL_U32);
        tile_get(w, word);
        tile_put_op(w, KERNEL_OP_OR, KERNEL_U32);
        tile_set(w, word);
    }
    return word;
}

static uint32_t stage(tile_writer *w, const product *p, int factor) {
    tile_node *source = p->node->operands[factor];
    if (!is_staged(p, factor))
        return source->buffer;
    vm_type type = slab_type(p, factor);
    uint32_t buffer = tile_new_buffer(w, type);
    tile_sweep s = tile_sweep_over(w, type.shape, source);
    for (s.joins_next = true; tile_next_version(w, &s);) {
        tile_place at = tile_insert(&s.place, k_position(p, factor) + p->slab_bits, p->slab);
        tile_write(w, buffer, &s.place,
                   p->node->by_fragments ? pack(w, p, factor, &at) : tile_element(w, source, &at));
    }
    return buffer;
}

/* What a factor gives to a sum at that place, for a K within the slab. */
static tile_variable read_factor(tile_writer *w, const product *p, int factor, tile_place sum,
                                 tile_place k) {
    tile_mask batch = is_batched(p, factor_type(p, factor)) ? p->batch : 0;
    tile_place at = tile_pick(&sum, batch | (factor ? p->columns : p->rows));
    if (!is_staged(p, factor))
        k = tile_insert(&k, k.count, p->slab);
    at = tile_insert(&at, k_position(p, factor), k);
    return tile_read(w, p->factors[factor], &at);
}

/* ---- Blocks ---- */

/* The sums whose places differ only in `rows` and `columns`. */
typedef struct block {
    tile_sweep sweep;
    tile_mask rows, columns;
    int height, width;
    tile_variable sums[1 << BLOCK_SIDE][2 << BLOCK_SIDE];
} block;

static tile_mask fragment_columns(const product *p) {
    return tile_lowest(p->columns, __builtin_ctz(VM_FRAGMENT_COLUMNS));
}

static tile_mask fragment_rows(const product *p) {
    return tile_lowest(p->rows, __builtin_ctz(VM_FRAGMENT_ROWS));
}

/* An item has both values of a fragment's lowest bit of the column, and highest of the row. */
static tile_mask fragment_lanes(const product *p) {
    return (fragment_columns(p) & ~1U) | (fragment_rows(p) & fragment_rows(p) >> 1);
}

static tile_mask widened(const tile_writer *w, tile_mask layout, tile_mask from) {
    return layout | tile_lowest(from & ~layout, w->group_bits - __builtin_popcount(layout));
}

tile_mask tile_mma_layout(const tile_writer *w, const tile_node *node) {
    product p = product_of(node);
    if (node->by_fragments)
        return widened(w, fragment_lanes(&p), (p.rows | p.batch) & ~fragment_rows(&p));
    return widened(w, widened(w, tile_lowest(p.columns, ITEMS_IN_A_ROW), p.rows | p.batch),
                   p.columns);
}

static tile_place place_in(const block *b, int row, int column) {
    tile_place at = tile_deposit(&b->sweep.place, b->rows, tile_fixed((uint32_t)row, BLOCK_SIDE));
    return tile_deposit(&at, b->columns, tile_fixed((uint32_t)column, BLOCK_SIDE + 1));
}

static void add_products(tile_writer *w, const product *p, const block *b) {
    tile_variable counter = tile_open_loop(w, p->slab_bits), across[COUNT_OF(*b->sums)];
    tile_place k = tile_bits_of(counter, p->slab_bits);
    kernel_type type = p->node->type.element;
    for (int j = 0; j < b->width; j++)
        across[j] = read_factor(w, p, 1, place_in(b, 0, j), k);
    for (int i = 0; i < b->height; i++) {
        tile_variable down = read_factor(w, p, 0, place_in(b, i, 0), k);
        for (int j = 0; j < b->width; j++) {
            tile_get(w, down);
            tile_get(w, across[j]);
            if (!vm_is_float(type))
                tile_put_op(w, KERNEL_OP_MUL, type);
            tile_get(w, b->sums[i][j]);
            tile_put_op(w, vm_is_float(type) ? KERNEL_OP_FMA : KERNEL_OP_ADD, type);
            tile_set(w, b->sums[i][j]);
        }
    }
    tile_close_loop(w, counter);
}

static kernel_type fragment_type(const product *p) {
    static const kernel_type types[] = {[KERNEL_PRECISION_F16] = KERNEL_F16,
                                        [KERNEL_PRECISION_BF16] = KERNEL_BF16,
                                        [KERNEL_PRECISION_TF32] = KERNEL_F32};
    return p->node->step.bits ? types[p->node->step.bits] : factor_type(p, 0).element;
}

/* The block is a row of fragments, which share those of a. `g` and `t` are as in fragment.h. */
static void add_fragments(tile_writer *w, const product *p, const block *b) {
    int steps = p->slab_bits - THINNEST_SLAB;
    tile_variable counter = tile_open_loop(w, steps), a[VM_FRAGMENT_A];
    tile_place lane = tile_pick(&b->sweep.place, fragment_lanes(p));
    tile_place t = tile_pick(&lane, 3), g = tile_pick(&lane, ~3U), k[2];
    for (uint32_t half = 0; half < 2; half++) {
        k[half] = tile_insert(&t, t.count, tile_fixed(half, 1));
        k[half] = tile_insert(&k[half], k[half].count, tile_bits_of(counter, steps));
    }
    for (int i = 0; i < VM_FRAGMENT_A; i++)
        a[i] = read_factor(w, p, 0, place_in(b, i % 2, 0), k[i / 2]);
    for (int j = 0; j < b->width; j += 2) {
        tile_place column = place_in(b, 0, j);
        column = tile_deposit(&column, fragment_columns(p), g);
        for (int i = 0; i < VM_FRAGMENT_A; i++)
            tile_get(w, a[i]);
        for (int i = 0; i < VM_FRAGMENT_B; i++)
            tile_get(w, read_factor(w, p, 1, column, k[i]));
        for (int i = 0; i < VM_FRAGMENT_SUMS; i++)
            tile_get(w, b->sums[i / 2][j + i % 2]);
        tile_put(w, (vm_step){KERNEL_OP_MMA, fragment_type(p), .type = b->sums[0][0].type});
        for (int i = VM_FRAGMENT_SUMS; i-- > 0;)
            tile_set(w, b->sums[i / 2][j + i % 2]);
    }
    tile_close_loop(w, counter);
}

static void multiply_slab(tile_writer *w, const product *p) {
    bool fragments = p->node->by_fragments;
    tile_mask layout = tile_mma_layout(w, p->node);
    block b = {.rows = tile_lowest(p->rows & ~layout, fragments ? 1 : BLOCK_SIDE),
               .columns = tile_lowest(p->columns & ~layout, BLOCK_SIDE + fragments)};
    b.height = 1 << __builtin_popcount(b.rows);
    b.width = 1 << __builtin_popcount(b.columns);
    b.sweep = (tile_sweep){p->node->type.shape, layout, .unrolled = b.rows | b.columns};
    while (tile_next_version(w, &b.sweep)) {
        for (int n = 0; n < b.height * b.width; n++) {
            tile_place at = place_in(&b, n / b.width, n % b.width);
            b.sums[n / b.width][n % b.width] = tile_read(w, p->sums, &at);
        }
        (fragments ? add_fragments : add_products)(w, p, &b);
        for (int n = 0; n < b.height * b.width; n++) {
            tile_place at = place_in(&b, n / b.width, n % b.width);
            tile_write(w, p->sums, &at, b.sums[n / b.width][n % b.width]);
        }
    }
}

static void multiply_in_slabs(tile_writer *w, product *p) {
    if (p->node->by_fragments)
        p->packing = __builtin_ctzl(sizeof(uint32_t) / kernel_type_size(factor_type(p, 0).element));
    int depth = p->slab_bits = depth_bits(p) - p->packing;
    while (p->slab_bits > THINNEST_SLAB && slab_bytes(p, 0) + slab_bytes(p, 1) > MOST_SLAB_BYTES)
        p->slab_bits--;
    p->sums = tile_hold(w, p->node->operands[2]);
    tile_variable counter = tile_open_loop(w, depth - p->slab_bits);
    p->slab = tile_bits_of(counter, depth - p->slab_bits);
    for (int i = 0; i < 2; i++)
        p->factors[i] = stage(w, p, i);
    tile_settle(w);
    multiply_slab(w, p);
    if (!tile_failed(w->g))
        tile_note_loop_end(w);
    tile_close_loop(w, counter);
}

uint32_t tile_mma(tile_writer *w, tile_node *node) {
    product p = product_of(node);
    (w->g->target == TILE_FOR_POOL ? multiply_natively : multiply_in_slabs)(w, &p);
    return p.sums;
}
