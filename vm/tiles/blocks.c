/* Multiplies a slab on a device, a block of the sums at a time. */
#include "vm/tiles/product.h"

/* As logarithms. A block for tensor cores is two fragments high, and sixteen wide. */
enum {
    ITEMS_IN_A_ROW = 4,
    BLOCK_SIDE = 3,
    FRAGMENTS_HEIGHT = 2,
    FRAGMENTS_WIDTH = 5,
};

/* The sums whose places differ only in `rows` and `columns`. */
typedef struct block {
    tile_sweep sweep;
    tile_mask rows, columns;
    int height, width;
    tile_variable sums[1 << BLOCK_SIDE][1 << FRAGMENTS_WIDTH];
} block;

static tile_place place_in(const block *b, int row, int column) {
    tile_place at = tile_deposit(&b->sweep.place, b->rows, tile_fixed((uint32_t)row, BLOCK_SIDE));
    return tile_deposit(&at, b->columns, tile_fixed((uint32_t)column, FRAGMENTS_WIDTH));
}

/* What a factor's place has in common with that of a sum. */
static tile_place outer_of(const tile_product *p, int which, tile_place sum) {
    tile_mask batch = p->factors[which].is_batched ? p->batch : 0;
    return tile_pick(&sum, batch | (which ? p->columns : p->rows));
}

/* ---- In plain steps ---- */

static tile_variable read_factor(tile_writer *w, const tile_product *p, int which, tile_place sum,
                                 tile_place k) {
    tile_place at = tile_place_in_slab(p, &p->factors[which], outer_of(p, which, sum), k);
    return tile_read(w, p->factors[which].buffer, &at);
}

static void add_products(tile_writer *w, const tile_product *p, const block *b) {
    tile_variable counter = tile_open_loop(w, p->slab_bits), across[1 << BLOCK_SIDE];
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

/* ---- By fragments ---- */

static tile_mask fragment_rows(const tile_product *p) {
    return tile_lowest(p->rows, __builtin_ctz(VM_FRAGMENT_ROWS));
}

/* An item has both values of a fragment's lowest bit of the column, and highest of the row. */
static tile_mask fragment_lanes(const tile_product *p) {
    tile_mask columns = tile_lowest(p->columns, __builtin_ctz(VM_FRAGMENT_COLUMNS));
    return (columns & ~1U) | (fragment_rows(p) & fragment_rows(p) >> 1);
}

/* Reads one fragment of a, or two of b that lie side by side: four patches, which differ in the
 * half of K and in the fourth bit of the outer dimension. Each item names a row of one. */
static void read_patches(tile_writer *w, const tile_product *p, int which, tile_place sum,
                         tile_place step, tile_variable words[VM_PATCHES]) {
    const tile_factor *f = &p->factors[which];
    int pack_bits = vm_pack_bits(f->source->type.element);
    tile_place item = tile_bits_of(w->item, w->group_bits), outer = outer_of(p, which, sum);
    tile_place row = tile_pick(&item, VM_PATCH_ROWS - 1), start = tile_fixed(0, pack_bits);
    tile_place side = tile_pick(&item, VM_PATCH_ROWS << which);
    tile_place half = tile_pick(&item, VM_PATCH_ROWS << !which);
    outer = tile_deposit(&outer, VM_PATCH_ROWS - 1, f->kept_along_k ? row : start);
    outer = tile_deposit(&outer, VM_PATCH_ROWS & tile_run(0, f->outer_bits), side);
    tile_place k = tile_insert(&step, 0, half);
    k = tile_insert(&k, 0, f->kept_along_k ? start : row);
    tile_place at = tile_place_in_slab(p, f, outer, k);
    tile_put_patches(w, f->buffer, &at, f->kept_along_k ? VM_DEAL_ROWS : VM_DEAL_COLUMNS);
    for (int i = VM_PATCHES; i-- > 0;)
        words[i] = tile_keep(w, vm_scalar(KERNEL_U32));
}

static void add_fragment(tile_writer *w, const tile_product *p, const tile_variable *a,
                         const tile_variable *b, const tile_variable *const sums[2]) {
    for (int i = 0; i < VM_FRAGMENT_A; i++)
        tile_get(w, a[i]);
    for (int i = 0; i < VM_FRAGMENT_B; i++)
        tile_get(w, b[i]);
    for (int i = 0; i < VM_FRAGMENT_SUMS; i++)
        tile_get(w, sums[i / 2][i % 2]);
    kernel_type factors = tile_fragment_type(p->node, p->factors[0].source->type.element);
    tile_put(w, (vm_step){KERNEL_OP_MMA, factors, .type = sums[0]->type});
    for (int i = VM_FRAGMENT_SUMS; i-- > 0;)
        tile_set(w, sums[i / 2][i % 2]);
}

static void add_fragments(tile_writer *w, const tile_product *p, const block *b) {
    int steps = p->slab_bits - vm_pack_bits(p->factors[0].source->type.element) - 1;
    tile_variable counter = tile_open_loop(w, steps);
    tile_variable down[1 << (FRAGMENTS_HEIGHT - 1)][VM_PATCHES], across[VM_PATCHES];
    tile_place step = tile_bits_of(counter, steps);
    for (int i = 0; i < b->height; i += 2)
        read_patches(w, p, 0, place_in(b, i, 0), step, down[i / 2]);
    for (int j = 0; j < b->width; j += 2) {
        if (j % VM_PATCHES == 0)
            read_patches(w, p, 1, place_in(b, 0, j), step, across);
        for (int i = 0; i < b->height; i += 2)
            add_fragment(w, p, down[i / 2], &across[j % VM_PATCHES],
                         (const tile_variable *[]){&b->sums[i][j], &b->sums[i + 1][j]});
    }
    tile_close_loop(w, counter);
}

/* ---- By squares ---- */

/* The sum that comes nth in a row of fragments. */
static tile_variable nth_sum(const block *b, int row, int n) {
    return b->sums[row + n / 2 % 2][n / VM_FRAGMENT_SUMS * 2 + n % 2];
}

static void add_squares(tile_writer *w, const tile_product *p, const block *b, int row) {
    vm_squares squares = {.bits = 0};
    squares.factors = tile_fragment_type(p->node, KERNEL_U16);
    squares.sums = (uint8_t)(2 * b->width);
    tile_place zero = tile_fixed(0, VM_SQUARE_BITS);
    vm_type array;
    for (int which = 0; which < 2; which++) {
        tile_place outer = outer_of(p, which, place_in(b, row, 0));
        outer = tile_deposit(&outer, tile_run(0, VM_SQUARE_BITS), zero);
        tile_place at = tile_place_in_slab(p, &p->factors[which], outer, zero);
        array = tile_put_shared(w, p->factors[which].buffer, &at);
        squares.along_k[which] = p->factors[which].kept_along_k;
    }
    for (int n = 0; n < squares.sums; n++)
        tile_get(w, nth_sum(b, row, n));
    tile_put(w, (vm_step){KERNEL_OP_MMA, .type = array, .proven = true, .route = VM_BY_WARPGROUP,
                          .bits = squares.bits});
    for (int n = squares.sums; n-- > 0;)
        tile_set(w, nth_sum(b, row, n));
}

static void add_squares_or_fragments(tile_writer *w, const tile_product *p, const block *b) {
    tile_put(w, (vm_step){KERNEL_OP_CONST, KERNEL_BOOL, .type = vm_scalar(KERNEL_BOOL),
                          .route = VM_BY_WARPGROUP});
    tile_put_control(w, KERNEL_OP_IF);
    for (int row = 0; row < b->height; row += 2)
        add_squares(w, p, b, row);
    tile_put_control(w, KERNEL_OP_ELSE);
    add_fragments(w, p, b);
    tile_put_control(w, KERNEL_OP_END);
}

/* ---- All the blocks ---- */

static tile_mask widened(const tile_writer *w, tile_mask layout, tile_mask from) {
    return layout | tile_lowest(from & ~layout, w->group_bits - __builtin_popcount(layout));
}

tile_mask tile_layout_of_sums(const tile_writer *w, const tile_product *p) {
    if (p->node->by_fragments)
        return widened(w, fragment_lanes(p), (p->rows | p->batch) & ~fragment_rows(p));
    return widened(w, widened(w, tile_lowest(p->columns, ITEMS_IN_A_ROW), p->rows | p->batch),
                   p->columns);
}

void tile_multiply_slab(tile_writer *w, const tile_product *p) {
    bool fragments = p->node->by_fragments;
    tile_mask layout = tile_layout_of_sums(w, p);
    block b = {.rows = tile_lowest(p->rows & ~layout, fragments ? FRAGMENTS_HEIGHT : BLOCK_SIDE),
               .columns =
                   tile_lowest(p->columns & ~layout, fragments ? FRAGMENTS_WIDTH : BLOCK_SIDE)};
    b.height = 1 << __builtin_popcount(b.rows);
    b.width = 1 << __builtin_popcount(b.columns);
    b.sweep = (tile_sweep){p->node->type.shape, layout, .unrolled = b.rows | b.columns};
    while (tile_next_version(w, &b.sweep)) {
        for (int n = 0; n < b.height * b.width; n++) {
            tile_place at = place_in(&b, n / b.width, n % b.width);
            b.sums[n / b.width][n % b.width] = tile_read(w, p->sums, &at);
        }
        (p->in_squares ? add_squares_or_fragments
         : fragments   ? add_fragments
                       : add_products)(w, p, &b);
        for (int n = 0; n < b.height * b.width; n++) {
            tile_place at = place_in(&b, n / b.width, n % b.width);
            tile_write(w, p->sums, &at, b.sums[n / b.width][n % b.width]);
        }
    }
}
