/* The step that `mma` becomes for tensor cores. It multiplies *fragments*, which the 32 items of a
 * subgroup hold between them as PTX's mma.sync.m16n8 has them. It pops four u32 of a, two of b and
 * four sums, and pushes the new sums. Each u32 packs neighbours along K. Item 4g + t has, as [row,
 * column], with K in words:
 *
 *     a      [g, t]   [g + 8, t]   [g, t + 4]    [g + 8, t + 4]
 *     b      [t, g]   [t + 4, g]
 *     sums   [g, 2t]  [g, 2t + 1]  [g + 8, 2t]   [g + 8, 2t + 1]
 *
 * The step's type is that of the sums, and `to` that of the factors, with f32 standing for tf32.
 * No item may miss the step, so nothing that can trap stands between it and the last barrier.
 *
 * Their factors move in *packs* of 16 bytes, by steps that have a vm_route. A *patch* is eight
 * packs, which eight items in a row have each loaded one of.
 *
 * A *square* is 64 rows of 64 16-bit elements in local memory, aligned to eight rows, with pack p
 * of row r in the place of pack p ^ r % 8. Either dimension may be K. A *warpgroup* of four
 * subgroups can multiply squares where they lie. */
#ifndef VM_TILES_FRAGMENT_H
#define VM_TILES_FRAGMENT_H

#include "vm/module.h"

enum { VM_FRAGMENT_ROWS = 16, VM_FRAGMENT_COLUMNS = 8, VM_FRAGMENT_WORDS = 8 };
enum { VM_FRAGMENT_A = 4, VM_FRAGMENT_B = 2, VM_FRAGMENT_SUMS = 4 }; /* values in each item */
enum { VM_FRAGMENT_OPERANDS = VM_FRAGMENT_A + VM_FRAGMENT_B + VM_FRAGMENT_SUMS };
enum { VM_PACK_BYTES = 16, VM_PATCH_ROWS = 8, VM_PATCHES = 4 };

enum { VM_SQUARE_BITS = 6, VM_SQUARES_ALIGNMENT = 1024, VM_MOST_SQUARE_SUMS = 64 };

typedef enum vm_route {
    VM_UNROUTED,
    /* `extent` gives 1 if the array's packs are aligned, and the unit can copy them; or else 0.
     * Only then is the `vstore` reached, which pops a local array and an index, and then that array
     * and its indices. It copies a pack, with zeros for what is outside, by the next barrier.
     * The first is `proven` if the array's rows are those of a parameter that is only read, and
     * the second if the pack is inside. */
    VM_TO_SLAB,
    /* `const` gives whether the unit has warpgroups. Only then is the `mma` reached, which has a
     * vm_squares. It pops the array and index of a square of a, and of one or two of b; and the
     * sums of a row of fragments, each subgroup's below the last's. It pushes the new sums. */
    VM_BY_WARPGROUP,
    /* `vload` gives item 4g + t a u32 from each of the subgroup's four patches: */
    VM_DEAL_ROWS,    /* word t of pack g */
    VM_DEAL_COLUMNS, /* 16-bit element g of packs 2t and 2t + 1 */
} vm_route;

typedef union vm_squares {
    struct {
        uint8_t factors; /* their kernel_type */
        uint8_t sums;    /* in each item */
        bool along_k[2]; /* whether K runs along the rows of a, and of b */
    };
    uint64_t bits;
} vm_squares;

static inline int vm_pack_bits(kernel_type element) {
    return __builtin_ctzl(VM_PACK_BYTES / kernel_type_size(element));
}

/* The type of the local array that holds an array's packs, or squares. */
static inline vm_type vm_slab_type(vm_type array) {
    return (vm_type){vm_stored_as(array.element), 1, .space = KERNEL_LOCAL};
}

static inline bool vm_deals(const vm_step *step) {
    return step->route >= VM_DEAL_ROWS;
}

#endif
