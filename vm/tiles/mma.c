/* Writes a matrix product. The sums start as a copy of the accumulator, and are updated in place.
 * On a device each item keeps a small block of them in variables while it runs through K, so that
 * what it reads from local memory is used several times. */
#include "vm/tiles/errands.h"
#include "vm/tiles/fragment.h"
#include "vm/tiles/writer.h"

/* As logarithms: the items along a row of the sums, and the most that an item's block has along
 * each side. */
enum { ITEMS_IN_A_ROW = 4, BLOCK_SIDE = 3 };

typedef struct product {
    tile_node *node, *factors[2];
    int last;                       /* the dimension of the columns */
    tile_mask batch, rows, columns; /* in a place of the sums */
    uint32_t a, b, sums;            /* buffers */
} product;

static product product_of(const tile_node *node) {
    vm_shape shape = node->type.shape;
    product p = {.factors = {node->operands[0], node->operands[1]},
                 .last = vm_list_length(shape) - 1};
    p.batch = p.last == 2 ? tile_dimension(shape, 0) : 0;
    p.rows = tile_dimension(shape, p.last - 1);
    p.columns = tile_dimension(shape, p.last);
    return p;
}

static int depth_bits(const product *p) {
    return vm_list_at(p->factors[0]->type.shape, p->last);
}

/* The place in a factor for a place in the sums. */
static tile_place factor_place(const product *p, int factor, const tile_place *sum, tile_place k) {
    bool batched = p->last == 2 && vm_list_at(p->factors[factor]->type.shape, 0);
    tile_place at = tile_pick(sum, (batched ? p->batch : 0) | (factor ? p->columns : p->rows));
    return tile_insert(&at, factor ? __builtin_popcount(p->columns) : 0, k);
}

/* ---- On the pool ---- */

static vm_matrix lend_matrix(tile_writer *w, const product *p, uint32_t buffer, vm_type type) {
    bool batched = p->last == 2 && vm_list_at(type.shape, 0);
    return (vm_matrix){tile_lend(w, buffer), tile_step_of(w, type, vm_list_at(type.shape, p->last)),
                       batched ? tile_step_of(w, type, vm_shape_bits(type.shape, 1)) : 0};
}

static void multiply_natively(tile_writer *w, const product *p, vm_type sums, bool from_zero) {
    w->time++;
    vm_product errand = {{vm_find_errands()->multiply},
                         sums.element,
                         from_zero,
                         INT64_C(1) << __builtin_popcount(p->batch),
                         INT64_C(1) << __builtin_popcount(p->rows),
                         INT64_C(1) << __builtin_popcount(p->columns),
                         INT64_C(1) << depth_bits(p),
                         lend_matrix(w, p, p->a, p->factors[0]->type),
                         lend_matrix(w, p, p->b, p->factors[1]->type),
                         lend_matrix(w, p, p->sums, sums)};
    tile_put_errand(w, &errand, sizeof errand);
}

/* ---- On a device ---- */

/* An item's block is the sums whose places differ only in `rows` and `columns`. */
typedef struct block {
    tile_sweep sweep;
    tile_mask rows, columns;
    int height, width;
    tile_variable sums[1 << BLOCK_SIDE][2 << BLOCK_SIDE];
} block;

/* The lanes of a fragment; and what else tells its sums apart. */
static tile_mask fragment_lanes(const product *p) {
    return (tile_lowest(p->columns, 3) & ~1U) | tile_lowest(p->rows, 3);
}

static tile_mask fragment_bits(const product *p) {
    return tile_lowest(p->columns, 3) | tile_lowest(p->rows, 4);
}

tile_mask tile_mma_layout(const tile_writer *w, const tile_node *node) {
    product p = product_of(node);
    tile_mask layout =
        node->by_fragments ? fragment_lanes(&p) : tile_lowest(p.columns, ITEMS_IN_A_ROW);
    tile_mask others = (p.rows | p.batch) & ~(node->by_fragments ? fragment_bits(&p) : 0);
    layout |= tile_lowest(others, w->group_bits - __builtin_popcount(layout));
    if (!node->by_fragments)
        layout |= tile_lowest(p.columns & ~layout, w->group_bits - __builtin_popcount(layout));
    return layout;
}

static tile_place place_in(const block *b, int row, int column) {
    tile_place at = tile_deposit(&b->sweep.place, b->rows, tile_fixed((uint32_t)row, BLOCK_SIDE));
    return tile_deposit(&at, b->columns, tile_fixed((uint32_t)column, BLOCK_SIDE + 1));
}

static tile_variable read_factor(tile_writer *w, const product *p, int factor, tile_place sum,
                                 tile_place k) {
    tile_place at = factor_place(p, factor, &sum, k);
    return tile_read(w, factor ? p->b : p->a, &at);
}

static void add_products(tile_writer *w, const product *p, const block *b) {
    tile_variable counter = tile_open_loop(w, depth_bits(p)), across[COUNT_OF(*b->sums)];
    tile_place k = tile_bits_of(counter, depth_bits(p));
    for (int j = 0; j < b->width; j++)
        across[j] = read_factor(w, p, 1, place_in(b, 0, j), k);
    for (int i = 0; i < b->height; i++) {
        tile_variable down = read_factor(w, p, 0, place_in(b, i, 0), k);
        kernel_type type = down.type.element;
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

/* The logarithm of the elements in a word. */
static int packing_of(const tile_node *factor) {
    return 2 - __builtin_ctzl(kernel_type_size(factor->type.element));
}

static uint32_t pack(tile_writer *w, const product *p, int index) {
    tile_node *factor = p->factors[index];
    kernel_type element = factor->type.element;
    int d = p->last - index, packing = packing_of(factor);
    vm_shape shape = factor->type.shape;
    vm_type words = {KERNEL_U32, .shape = vm_list_with(shape, d, vm_list_at(shape, d) - packing)};
    uint32_t buffer = tile_new_buffer(w, words);
    for (tile_sweep s = tile_sweep_over(w, words.shape, factor); tile_next_version(w, &s);) {
        tile_put_bits(w, KERNEL_U32, 0);
        tile_variable word = tile_keep(w, words);
        for (uint32_t i = 0; i < 1U << packing; i++) {
            tile_place at =
                tile_insert(&s.place, vm_shape_bits(shape, d + 1), tile_fixed(i, packing));
            tile_get(w, tile_element(w, factor, &at));
            tile_put_convert(w, element, vm_unsigned(element));
            tile_put_convert(w, vm_unsigned(element), KERNEL_U32);
            tile_put_bits(w, KERNEL_U32, i * 32 >> packing);
            tile_put_op(w, KERNEL_OP_SHL, KERNEL_U32);
            tile_get(w, word);
            tile_put_op(w, KERNEL_OP_OR, KERNEL_U32);
            tile_set(w, word);
        }
        tile_write(w, buffer, &s.place, word);
    }
    return buffer;
}

static kernel_type fragment_type(const tile_node *node) {
    static const kernel_type types[] = {[KERNEL_PRECISION_F16] = KERNEL_F16,
                                        [KERNEL_PRECISION_BF16] = KERNEL_BF16,
                                        [KERNEL_PRECISION_TF32] = KERNEL_F32};
    return node->step.bits ? types[node->step.bits] : node->operands[0]->type.element;
}

/* The block is a row of fragments, which share those of a. */
static void add_fragments(tile_writer *w, const product *p, const block *b) {
    int steps = depth_bits(p) - packing_of(p->factors[0]) - 3;
    tile_variable counter = tile_open_loop(w, steps), a[VM_FRAGMENT_A], down[VM_FRAGMENT_B];
    tile_place lane = tile_pick(&b->sweep.place, fragment_lanes(p)), k[2];
    for (uint32_t half = 0; half < 2; half++) {
        k[half] = tile_pick(&lane, 3);
        k[half] = tile_insert(&k[half], 2, tile_fixed(half, 1));
        k[half] = tile_insert(&k[half], 3, tile_bits_of(counter, steps));
    }
    for (int i = 0; i < VM_FRAGMENT_A; i++)
        a[i] = read_factor(w, p, 0, place_in(b, i % 2, 0), k[i / 2]);
    for (int j = 0; j < b->width; j += 2) {
        tile_place column = place_in(b, 0, j);
        column = tile_deposit(&column, tile_lowest(p->columns, 3), tile_pick(&lane, ~3U));
        for (int i = 0; i < VM_FRAGMENT_B; i++)
            down[i] = read_factor(w, p, 1, column, k[i]);
        for (int i = 0; i < VM_FRAGMENT_A + VM_FRAGMENT_B; i++)
            tile_get(w, i < VM_FRAGMENT_A ? a[i] : down[i - VM_FRAGMENT_A]);
        for (int i = 0; i < VM_FRAGMENT_SUMS; i++)
            tile_get(w, b->sums[i / 2][j + i % 2]);
        tile_put(w, (vm_step){KERNEL_OP_MMA, fragment_type(p->node), .type = b->sums[0][0].type});
        for (int i = VM_FRAGMENT_SUMS; i-- > 0;)
            tile_set(w, b->sums[i / 2][j + i % 2]);
    }
    tile_close_loop(w, counter);
}

static void multiply_in_blocks(tile_writer *w, const product *p) {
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

static uint32_t stage(tile_writer *w, const product *p, int index) {
    return p->node->by_fragments ? pack(w, p, index) : tile_buffer_of(w, p->factors[index]);
}

static bool is_zero(const tile_node *node) {
    return node->step.op == KERNEL_OP_BROADCAST ? is_zero(node->operands[0])
                                                : node->kind == TILE_CONSTANT && !node->step.bits;
}

uint32_t tile_mma(tile_writer *w, tile_node *node) {
    product p = product_of(node);
    p.node = node;
    p.a = stage(w, &p, 0);
    p.b = stage(w, &p, 1);
    bool from_zero = w->g->target == TILE_FOR_POOL && is_zero(node->operands[2]);
    p.sums = from_zero ? tile_new_buffer(w, node->type) : tile_hold(w, node->operands[2]);
    w->line = node->step.line;
    if (w->g->target == TILE_FOR_POOL)
        multiply_natively(w, &p, node->type, from_zero);
    else
        multiply_in_blocks(w, &p);
    return p.sums;
}
