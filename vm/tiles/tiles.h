/* Lowers a kernel with tiles to one that cooperates, so that the back ends need know nothing of
 * tiles. A block becomes a group along axis 0, whose items share out the elements of each tile. */
#ifndef VM_TILES_TILES_H
#define VM_TILES_TILES_H

#include "vm/module.h"

typedef enum tile_target {
    TILE_FOR_POOL,         /* a group is a few vectors, and `mma` is a vm_product */
    TILE_FOR_DEVICE,       /* `mma` is plain steps */
    TILE_FOR_TENSOR_CORES, /* or, where the types and shapes allow, a fragment at a time */
    TILE_FOR_WARPGROUPS,   /* or squares, in the larger local memory of NVIDIA's Hopper */
    TILE_TARGETS,
} tile_target;

enum { TILE_MOST_ITEMS = 256 }; /* in a group */

/* The lowered kernel, in `memory`, or NULL with the error set. It has the same parameters, and then
 * arrays of its own. With `disjoint` it takes for granted that no written array overlaps another.
 */
vm_function *tile_lower(arena *memory, const vm_function *kernel, tile_target target,
                        bool disjoint);

#endif
