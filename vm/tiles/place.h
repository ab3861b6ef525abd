/* A *place* says which element of a tile is meant, by where each bit of its number comes from. So
 * views only shuffle a place's bits, and no arithmetic is written until an index is needed. */
#ifndef VM_TILES_PLACE_H
#define VM_TILES_PLACE_H

#include "vm/tiles/graph.h"

/* A bit of an i64 variable that is below 2^width; or, if the width is 0, the constant `bit`. */
typedef struct tile_bit {
    uint32_t slot;
    uint16_t bit, width;
} tile_bit;

typedef struct tile_place {
    int count;
    tile_bit at[VM_MAX_TILE_BITS]; /* from the lowest */
} tile_place;

/* A set of the positions in a place. */
typedef uint32_t tile_mask;

static inline tile_mask tile_run(int first, int count) {
    return ((1U << count) - 1) << first;
}

/* The positions that belong to one dimension. */
static inline tile_mask tile_dimension(vm_shape shape, int d) {
    return tile_run(vm_shape_bits(shape, d + 1), vm_list_at(shape, d));
}

/* The lowest `count` members of a set, or all if it has fewer. */
tile_mask tile_lowest(tile_mask mask, int count);

tile_place tile_bits_of(tile_variable variable, int width);
tile_place tile_fixed(uint32_t number, int width);

/* The bits at some positions; and the place with those replaced. */
tile_place tile_pick(const tile_place *place, tile_mask mask);
tile_place tile_deposit(const tile_place *place, tile_mask mask, tile_place bits);

/* The place with more bits, of which the lowest comes to be at `position`. */
tile_place tile_insert(const tile_place *place, int position, tile_place bits);

bool tile_same_place(const tile_place *a, const tile_place *b);

#endif
