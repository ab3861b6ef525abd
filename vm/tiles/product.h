/* What the parts that write a matrix product share.
 *
 * On a device the factors pass through local memory, a *slab* of K at a time. Each item keeps a
 * small *block* of the sums in variables while it runs through a slab, so that what it reads there
 * is used several times. */
#ifndef VM_TILES_PRODUCT_H
#define VM_TILES_PRODUCT_H

#include "vm/tiles/writer.h"

/* Its *outer* dimension is the rows of a, or the columns of b. */
typedef struct tile_factor {
    tile_node *source;
    int outer_bits;
    bool is_batched;
    bool given_along_k, kept_along_k; /* whether K is the last dimension of each of those two: */
    uint32_t buffer;
} tile_factor;

typedef struct tile_product {
    const tile_node *node;
    int last;                       /* the dimension of the columns */
    tile_mask batch, rows, columns; /* in a place of the sums */
    int depth_bits;
    tile_factor factors[2];
    uint32_t sums; /* a buffer */

    int slab_bits;   /* of K within a slab */
    bool overlaps;   /* the buffers hold two slabs: one is filled while the other is multiplied */
    bool in_squares; /* as in fragment.h */
    tile_place slab; /* the rest of K, for the one that is multiplied */
} tile_product;

/* ---- slabs.c ---- */

void tile_multiply_in_slabs(tile_writer *w, tile_product *p);

/* The place in a factor's buffer, for a K within the slab. `outer` has the batch above it. */
tile_place tile_place_in_slab(const tile_product *p, const tile_factor *f, tile_place outer,
                              tile_place k);

/* ---- blocks.c ---- */

tile_mask tile_layout_of_sums(const tile_writer *w, const tile_product *p);
void tile_multiply_slab(tile_writer *w, const tile_product *p);

#endif
